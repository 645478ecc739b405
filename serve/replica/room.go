package replica

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

const (
	// heartbeat is how often a room looks for silent clients and a dead engine,
	// and sends a frame if its clock is paused.
	heartbeat = 250 * time.Millisecond
	// sourceTimeout bounds each call of a Source.
	sourceTimeout = 30 * time.Second
)

// A room ties an engine to its connections. Its goroutine publishes each tick.
type room struct {
	handler *Handler
	name    string
	ticked  chan struct{}
	opened  chan struct{} // closed once engine and model are set, or refusal is
	gone    chan struct{} // closed once the name is free again
	engine  *atoll.Engine
	model   *model
	refusal *wire.Goodbye

	// These belong to whoever has the engine's turn.
	joined   []uint64 // connections whose join a tick has taken since the last publish
	restored bool
	news     news
	publisher
	sweeper sweeper

	mu    sync.Mutex
	conns map[uint64]*conn // nil once the room has ended
}

func newRoom(h *Handler, name string) *room {
	return &room{
		handler: h, name: name, conns: map[uint64]*conn{},
		ticked: make(chan struct{}, 1), opened: make(chan struct{}), gone: make(chan struct{}),
	}
}

func (r *room) wake() {
	select {
	case r.ticked <- struct{}{}:
	default:
	}
}

// run is the room's whole life. It returns the error of its release.
func (r *room) run() error {
	h := r.handler
	err := guard(r.open)
	if err != nil {
		r.refusal = &wire.Goodbye{Advice: wire.Retry, Text: "the room cannot be opened now"}
		if moved, ok := errors.AsType[*Moved](err); ok {
			r.refusal = &wire.Goodbye{Advice: wire.Move, Text: moved.URL}
		}
	}
	close(r.opened)
	if r.engine == nil {
		return nil
	}
	if err == nil {
		err = guard(r.serve)
	}
	if err != nil && h.closing.Err() == nil && !errors.Is(err, atoll.CodeClosed) {
		r.engine.Actors().Report(failure(CodeUnavailable, "room %q has ended", r.name).CausedBy(err).From(r.name))
	}
	r.mu.Lock()
	r.dismissAll("the room has ended")
	r.conns = nil
	r.mu.Unlock()

	ctx, cancel := context.WithTimeout(h.overdue, sourceTimeout)
	defer cancel()
	if r.model != nil {
		r.model.room.Store(nil)
	}
	return guard(func() error { return h.source.Release(ctx, r.name, r.engine) })
}

func (r *room) open() error {
	ctx, cancel := context.WithTimeout(r.handler.closing, sourceTimeout)
	defer cancel()
	engine, err := r.handler.source.Open(ctx, r.name)
	if err != nil {
		return err
	}
	r.engine = engine
	return engine.View(ctx, func(w *ecs.World) error {
		m := modelOf(w)
		switch {
		case m == nil:
			return failure(CodeModel, "the setup function shares nothing and takes no input; call replica.Share")
		case !m.room.CompareAndSwap(nil, r):
			return failure(CodeModel, "the engine already serves another room or handler")
		}
		r.model = m
		new(news).collect(m.feeds, w) // Whoever served it before has sent these.
		return nil
	})
}

// serve publishes until the room is empty, its engine fails or the handler closes.
func (r *room) serve() error {
	ctx := r.handler.closing
	beats := time.NewTicker(heartbeat)
	defer beats.Stop()
	r.sweeper.due = time.NewTimer(time.Hour)
	defer r.sweeper.due.Stop()
	publish := r.publish
	for vacant, ticking := time.Duration(0), false; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-r.sweeper.due.C:
			r.sweep()
			continue
		case <-r.ticked:
			ticking = true
		case <-beats.C:
			if r.inspect(&vacant) {
				return nil
			}
			if ticking {
				ticking = false
				continue
			}
		}
		if err := r.engine.View(ctx, publish); err != nil {
			return err
		}
		r.deliver()
		r.planSweep()
		// Sweeps can keep every core busy, and Go then all but starves the goroutines
		// that sockets wake, such as those of clients who join. Wait behind them.
		runtime.Gosched()
	}
}

// inspect drops silent clients, and ends the room if nobody can come back to it.
func (r *room) inspect(vacant *time.Duration) (ended bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.conns {
		if seen := c.seen.Load(); seen != c.seenBefore {
			c.seenBefore, c.silence = seen, 0
		} else if c.silence += heartbeat; c.silence > r.handler.config.Timeout {
			r.handler.timeouts.Add(1)
			r.dismiss(c, wire.Retry, "no frame was confirmed in time")
		}
	}
	if len(r.conns) > 0 {
		*vacant = 0
		return false
	}
	// A paused clock never ends anyone's grace, so real time does.
	if *vacant += heartbeat; r.members == 0 || *vacant > r.handler.config.Grace+2*heartbeat {
		r.conns = nil
	}
	return r.conns == nil
}

// admit adds a connection and has it join the world, or dismisses it. It
// returns false if the room has ended.
func (r *room) admit(c *conn) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conns == nil {
		return false
	}
	// Two clients that share a session would take each other's receipts, so one
	// must stop. That is the one accepted first: its hello may be the late word
	// of an attempt that a client has given up.
	const resumed = "another connection has resumed the session"
	for _, other := range r.conns {
		switch {
		case other.key != c.key:
		case other.serial < c.serial:
			r.dismiss(other, wire.Stop, resumed)
		default:
			c.dismiss(wire.Stop, resumed)
			return true
		}
	}
	limit := r.handler.config.MaxMembers
	join := command{Kind: joinCommand, Link: c.link, ID: c.id, Key: c.key, Acked: c.acked.Load(), Limit: uint64(limit)}
	switch {
	case len(r.conns) >= limit:
		c.dismiss(wire.Retry, "the room is full")
	case post(r, c, join.numbered()) != nil:
		c.dismiss(wire.Retry, "the room takes no inputs now")
	default:
		r.conns[c.link] = c
	}
	return true
}

func (r *room) send(c command) error { return atoll.Send(r.engine, c.numbered()) }

// forget takes a connection out. The next publish finds its member without one.
func (r *room) forget(c *conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.conns, c.link)
}

// The functions below are called with mu held.

func post[T any](r *room, c *conn, input T) error {
	receipt, err := atoll.SubmitAsync(r.engine, input)
	if err == nil {
		c.posted = append(c.posted, receipt)
	}
	return err
}

// failedTick reports whether something that the connection posted was set aside.
func (c *conn) failedTick() (failed bool) {
	c.posted = slices.DeleteFunc(c.posted, func(receipt *atoll.Receipt) bool {
		select {
		case <-receipt.Done():
			_, err := receipt.Wait(context.Background())
			failed = failed || errors.Is(err, atoll.CodeSetAside)
			return true
		default:
			return false
		}
	})
	return failed
}

func (r *room) dismiss(c *conn, advice wire.Advice, text string) {
	c.dismiss(advice, text)
	delete(r.conns, c.link)
}

func (r *room) dismissAll(text string) {
	for _, c := range r.conns {
		r.dismiss(c, wire.Retry, text)
	}
}
