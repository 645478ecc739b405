package pipeline

import (
	"context"
	"errors"
	"iter"

	"github.com/atoll/atoll/actors"
)

// Source is a first stage. It is a [Stream].
type Source[T any] struct {
	out      *outlet[T]
	receipts *receipts[T]
	// A source has one link, so a message is accepted for all readers or none.
	link *actors.Link[message[T]]
}

func (s *Source[T]) wires() wires[T] { return s.out.wires() }

// Ack sets what is told of each message of the source, once, when all that
// stems from it has reached a sink, was filtered out or became a dead letter.
// Call it before Start.
//
// The error is nil, or a dead letter's cause. One with [CodeAborted] says
// nothing against the message, which is worth sending again. Calls come from
// any goroutine, may overlap, and need not be in order.
func (s *Source[T]) Ack(ack func(value T, err error)) *Source[T] {
	s.receipts = &receipts[T]{stage: s.out.stage, ack: ack}
	return s
}

// errExited stands for the result of a function until it has returned.
var errExited = errors.New("runtime.Goexit was called")

// newSource adds a source whose link stays open while run runs.
func newSource[T any](p *Pipeline, name string, run func(*Source[T]) error) *Source[T] {
	s := p.addStage(name, traits{source: true, serial: true}, nil)
	source := &Source[T]{out: &outlet[T]{stage: s}}
	s.build = func() error {
		if err := source.connect(); err != nil {
			return err
		}
		s.sent = func() uint64 { return source.link.Stats().Sent }
		s.produce = func() {
			defer source.link.Close()
			defer s.ended.Store(true)
			err := errExited
			defer func() {
				if stopped := p.feeding.Err(); err != nil && (stopped == nil || !errors.Is(err, stopped)) {
					p.fail(s.problem(CodeSourceFailed, "cannot go on").CausedBy(err))
				}
			}()
			err = protect(func() error { return run(source) })
		}
		return nil
	}
	return source
}

// connect takes the link of the only reader, or else spawns an actor to fan out.
func (s *Source[T]) connect() error {
	if len(s.out.receivers) == 1 && s.out.receivers[0].link != nil {
		s.link = s.out.receivers[0].link
		return nil
	}
	if config := &s.out.stage.config; config.Capacity == 0 {
		config.Capacity = s.out.leastCapacity()
	}
	relay := &host[message[T]]{stage: s.out.stage, handle: s.out.push, finish: s.out.close}
	return listen(relay, s.out.stage.name, []feed[T]{{s.out.stage, func(r receiver[T]) { s.link = r.link }}})
}

// yielder returns a function that takes a value for good, and reports whether
// the pipeline wants more.
func (s *Source[T]) yielder() func(T) bool {
	p, link, receipts := s.out.stage.pipeline, s.link, s.receipts
	return func(value T) bool {
		var t *ticket
		if receipts != nil {
			t = receipts.take(value)
		}
		if err := link.Send(p.life, message[T]{value, t}); err != nil {
			abandon(s.out.stage, []message[T]{{value, t}}, err)
			return false
		}
		return !p.stopping.Load()
	}
}

// From adds a source that runs produce on a goroutine of its own. yield waits
// while the pipeline is full, and always takes its value. When it returns false
// or ctx ends, produce should return. An error from it drains the pipeline.
func From[T any](p *Pipeline, name string, produce func(ctx context.Context, yield func(T) bool) error) *Source[T] {
	return newSource(p, name, func(s *Source[T]) error { return produce(p.feeding, s.yielder()) })
}

// FromSeq adds a source of an iterator's values. A drain waits for the next
// value, so an iterator that can block for long needs [From].
func FromSeq[T any](p *Pipeline, name string, values iter.Seq[T]) *Source[T] {
	return From(p, name, func(_ context.Context, yield func(T) bool) error {
		values(yield)
		return nil
	})
}

// FromChannel adds a source that ends when the channel is closed. A drain
// leaves in the channel what the source has not yet received.
func FromChannel[T any](p *Pipeline, name string, values <-chan T) *Source[T] {
	return From(p, name, func(ctx context.Context, yield func(T) bool) error {
		for {
			select {
			case value, ok := <-values:
				if !ok || !yield(value) {
					return nil
				}
			case <-ctx.Done():
				return nil
			}
		}
	})
}
