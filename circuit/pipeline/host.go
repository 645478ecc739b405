package pipeline

import (
	"context"
	"slices"

	"github.com/atoll/atoll/actors"
)

// receiver is where a wire leads: a link, or a fused stage.
type receiver[T any] struct {
	// push takes over the messages, and leaves the slice as it is.
	push  func([]message[T])
	close func()
	link  *actors.Link[message[T]] // nil unless push goes straight to a link
}

// host is the actor that runs a worker, or deals messages to several.
type host[M any] struct {
	stage      *stage
	handle     func([]M)
	finish     func()
	inputEnded func(index int) // may be nil

	ref      *actors.Ref[*host[M]]
	context  *actors.Context
	unwatch  func() bool
	links    []uint64 // their IDs
	drained  int
	finished bool
}

func (h *host[M]) spawn(name string) (err error) {
	p := h.stage.pipeline
	// Workers recover from panics themselves. Only runtime.Goexit gets this far.
	h.ref, err = actors.Spawn(p.system, p.name+"/"+name, func() *host[M] { return h },
		actors.Supervise(actors.Supervision{OnPanic: actors.End}), actors.KeepGoroutine())
	if err != nil {
		return err
	}
	p.actors = append(p.actors, h.ref)
	return h.ref.Ready(context.Background())
}

func (h *host[M]) connect(name string, capacity int) (*actors.Link[M], error) {
	link, err := actors.ConnectBatch(h.ref, (*host[M]).receive, actors.LinkConfig{Name: name, Capacity: capacity})
	if err == nil {
		h.links = append(h.links, link.Stats().ID)
	}
	return link, err
}

// listen spawns the host, with a link from each feed.
func listen[T any](h *host[message[T]], name string, feeds []feed[T]) error {
	s := h.stage
	if err := h.spawn(name); err != nil {
		return err
	}
	for _, f := range feeds {
		link, err := h.connect(f.from.name, s.config.Capacity)
		if err != nil {
			return err
		}
		s.links = append(s.links, link.Stats)
		f.attach(receiver[T]{link: link, close: link.Close, push: func(messages []message[T]) {
			if sent, err := link.SendBatch(s.pipeline.life, messages); err != nil {
				abandon(s, messages[sent:], err)
			}
		}})
	}
	return nil
}

func (h *host[M]) receive(_ *actors.Context, batch *actors.Batch[M]) {
	h.handle(batch.Take(batch.Len()))
}

func (h *host[M]) Start(c *actors.Context) error {
	h.context = c
	h.unwatch = context.AfterFunc(c, h.abort)
	return nil
}

func (h *host[M]) Drained(c *actors.Context, link actors.LinkStats) {
	// A closing system may drain links while Start still makes others.
	p := h.stage.pipeline
	p.mu.Lock()
	links := h.links
	p.mu.Unlock()
	if h.inputEnded != nil {
		h.inputEnded(slices.Index(links, link.ID))
	}
	if h.drained++; h.drained == len(links) {
		h.finish()
		h.finished = true // Only now: after a runtime.Goexit in there, Stop closes the links.
		c.Close()
	}
}

func (h *host[M]) Stop(c *actors.Context) {
	h.unwatch()
	if !h.finished || c.Err() != nil {
		h.abort()
	}
	if !h.finished {
		h.finish()
	}
}

// abort ends the pipeline, whose actor was ended from outside.
func (h *host[M]) abort() {
	h.stage.pipeline.abort(h.stage.problem(CodeAborted, "lost its actor").CausedBy(context.Cause(h.context)))
}
