package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/serve/internal/naming"
)

type purpose uint8

const (
	toSubmit purpose = iota
	toAsk
	toOpen
	toResume // open, unless it has been stopped
	toStop
	toServe // open for a room, which stops it again
)

type request struct {
	ID           uint64 // of this try, on its line
	Purpose      purpose
	World, Door  string
	Lane, Number uint64
	Body         []byte
	// Referred is set if another node sent the caller here, so that the world may
	// be this node's although its home is elsewhere.
	Referred bool
}

type reply struct {
	ID, Tick uint64
	Body     []byte
	// These are the call's error, if Text is set.
	Code, Text string
	Later      bool
	Elsewhere  uint64
}

// later is an error that may pass.
type later struct{ error }

func (l later) Unwrap() error { return l.error }

// elsewhere is the error of a node that knows a better one to ask.
type elsewhere struct{ node uint64 }

func (elsewhere) Error() string { return "the world is on another node" }

func (r *reply) setError(err error) {
	_, r.Later = errors.AsType[later](err)
	if other, ok := errors.AsType[elsewhere](err); ok {
		r.Elsewhere = other.node
	}
	if record, ok := errors.AsType[*diagnostics.Record](err); ok {
		r.Code = string(record.Code)
	}
	r.Text = err.Error()
}

func (r *reply) err() error {
	switch {
	case r.Text == "":
		return nil
	case r.Elsewhere != 0:
		return elsewhere{r.Elsewhere}
	case r.Later:
		return later{failure(diagnostics.Code(r.Code), "%s", r.Text)}
	}
	return failure(diagnostics.Code(r.Code), "%s", r.Text)
}

// call tries a request until some node settles it.
func (w *Worlds) call(ctx context.Context, r request) (result reply, by Member, err error) {
	if !naming.Valid(r.World) {
		return result, by, failure(CodeModel, "a world's name is %s, not %q", naming.Rule, r.World)
	}
	l, err := w.takeLane()
	if err != nil {
		return result, by, err
	}
	defer w.returnLane(l)
	r.Lane, r.Number = l.id, l.number
	err = w.persist(ctx, r.World, func() (err error) {
		var ok bool
		if by, ok = w.home(r.World); !ok {
			return later{failure(CodeUnreachable, "no node hosts the kind %q", w.kind)}
		}
		r.Referred = false
		result, err = w.try(ctx, by, r)
		if other, moved := errors.AsType[elsewhere](err); moved {
			if by, r.Referred = w.hostWith(other.node); r.Referred {
				result, err = w.try(ctx, by, r)
			}
		}
		if _, moved := errors.AsType[elsewhere](err); moved {
			return later{err}
		}
		return err
	})
	return result, by, err
}

// persist repeats try while it says later, at once if the members have changed.
func (w *Worlds) persist(ctx context.Context, name string, try func() error) error {
	var last error
	for pause := 2 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, w.node.config.Timeout/15) {
		if err := w.node.Err(); err != nil {
			return err
		}
		_, changed := w.node.view()
		err := try()
		if _, passing := errors.AsType[later](err); !passing {
			return err
		}
		if !errors.Is(err, ctx.Err()) {
			last = err
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	return failure(CodeUnreachable, "world %q of kind %q has not answered", name, w.kind).CausedBy(errors.Join(ctx.Err(), last))
}

func (w *Worlds) try(ctx context.Context, to Member, r request) (reply, error) {
	if to.ID == w.node.id && w.host != nil {
		return w.host.handle(ctx, r)
	}
	if to.ID == w.node.id {
		return reply{}, failure(CodeModel, "this node hosts the kind %q; use what Host returned, not Reach", w.kind)
	}
	l, err := w.lineTo(to)
	if err != nil {
		return reply{}, later{err}
	}
	return l.call(ctx, r)
}

// A line is the channel to one host, which all calls share.
type line struct {
	channel *channel
	broken  chan struct{} // closed once err is set
	err     error

	mu      sync.Mutex
	last    uint64
	waiting map[uint64]chan reply
}

func (w *Worlds) lineTo(to Member) (*line, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if l := w.lines[to.ID]; l != nil {
		return l, nil
	}
	c, err := w.node.dial(to, w.topic())
	if err != nil {
		return nil, err
	}
	l := &line{channel: c, broken: make(chan struct{}), waiting: map[uint64]chan reply{}}
	w.lines[to.ID] = l
	go func() {
		l.err = l.readReplies(w.node.ctx)
		c.close()
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.lines, to.ID)
		close(l.broken)
	}()
	return l, nil
}

func (l *line) readReplies(ctx context.Context) error {
	for {
		r, err := receiveValue[reply](ctx, l.channel)
		if err != nil {
			return err
		}
		l.mu.Lock()
		if caller := l.waiting[r.ID]; caller != nil {
			delete(l.waiting, r.ID)
			caller <- r
		}
		l.mu.Unlock()
	}
}

func (l *line) call(ctx context.Context, r request) (reply, error) {
	replied := make(chan reply, 1)
	l.mu.Lock()
	l.last++
	r.ID, l.waiting[l.last] = l.last, replied
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.waiting, r.ID)
	}()
	if err := sendValue(ctx, l.channel, r); err != nil {
		return reply{}, later{err}
	}
	select {
	case result := <-replied:
		return result, result.err()
	case <-l.broken:
		return reply{}, later{l.err}
	case <-ctx.Done():
		return reply{}, later{ctx.Err()}
	}
}

func sendValue[T any](ctx context.Context, c *channel, value T) error {
	data, err := layout.Encode(nil, &value)
	if err != nil {
		return err
	}
	return c.send(ctx, data)
}

func receiveValue[T any](ctx context.Context, c *channel) (value T, err error) {
	data, err := c.receive(ctx)
	if err != nil {
		return value, err
	}
	return decodeBody[T](data)
}
