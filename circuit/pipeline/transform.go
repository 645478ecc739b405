package pipeline

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// Map turns each message into another. f should compute and not wait, since
// its outputs are passed on in batches, and it may share an actor with its
// neighbours. Work that waits belongs in [Call].
func Map[In, Out any](stream Stream[In], name string, f func(In) (Out, error)) *Stage[Out, func(In) (Out, error)] {
	var current atomic.Pointer[func(In) (Out, error)]
	out := newStage(stream, name, traits{cheap: true}, func(w *worker[In, Out]) operator {
		return operator{process: func() error { return mapAll(w, *current.Load()) }}
	})
	return &Stage[Out, func(In) (Out, error)]{out, swappable(out.stage, &current, f)}
}

// mapAll keeps its slices in locals, and squares up with the worker on its way out.
func mapAll[In, Out any](w *worker[In, Out], f func(In) (Out, error)) error {
	in, done := w.in[w.next:], 0
	w.out = slices.Grow(w.out, len(in))
	out := w.out[len(w.out):][:len(in)]
	defer func() { w.next, w.out = w.next+done, w.out[:len(w.out)+done] }()
	for i := range in {
		value, err := f(in[i].value)
		if err != nil {
			return err
		}
		out[i].value, out[i].ticket = value, in[i].ticket
		done = i + 1
	}
	return nil
}

// Call is [Map] for a function that waits, such as a request to a service. Each
// output is passed on at once. The context ends on an abort, or at
// [StageConfig.Timeout].
func Call[In, Out any](stream Stream[In], name string, f func(context.Context, In) (Out, error)) *Stage[Out, func(context.Context, In) (Out, error)] {
	var current atomic.Pointer[func(context.Context, In) (Out, error)]
	out := newStage(stream, name, traits{waits: true}, func(w *worker[In, Out]) operator {
		return operator{process: func() error {
			ctx, cancel := w.stage.attemptContext()
			defer cancel()
			m := &w.in[w.next]
			value, err := (*current.Load())(ctx, m.value)
			if err != nil {
				return err
			}
			w.out = append(w.out, message[Out]{value, m.ticket})
			w.next++
			w.flush()
			return nil
		}}
	})
	return &Stage[Out, func(context.Context, In) (Out, error)]{out, swappable(out.stage, &current, f)}
}

// Filter passes on the messages that keep accepts. It should not wait.
func Filter[T any](stream Stream[T], name string, keep func(T) bool) *Stage[T, func(T) bool] {
	var current atomic.Pointer[func(T) bool]
	out := newStage(stream, name, traits{cheap: true}, func(w *worker[T, T]) operator {
		return operator{process: func() error {
			for keep := *current.Load(); w.next < len(w.in); w.next++ {
				if m := &w.in[w.next]; keep(m.value) {
					w.out = append(w.out, *m)
				} else {
					m.ticket.release()
				}
			}
			return nil
		}}
	})
	return &Stage[T, func(T) bool]{out, swappable(out.stage, &current, keep)}
}

// FlatMap turns each message into those that f emits: all of them, or none if
// it fails. f should not wait, nor keep emit.
func FlatMap[In, Out any](stream Stream[In], name string, f func(value In, emit func(Out)) error) *Stage[Out, func(In, func(Out)) error] {
	var current atomic.Pointer[func(In, func(Out)) error]
	out := newStage(stream, name, traits{cheap: true}, func(w *worker[In, Out]) operator {
		var emitted []Out
		emit := func(value Out) {
			if len(emitted) == w.stage.config.MaxHeld {
				panic(w.stage.overLimit()) // Nothing else would stop an endless f.
			}
			emitted = append(emitted, value)
		}
		return operator{process: func() error {
			for ; w.next < len(w.in); w.next++ {
				m := &w.in[w.next]
				clear(emitted)
				emitted = emitted[:0]
				if err := (*current.Load())(m.value, emit); err != nil {
					return err
				}
				m.ticket.retain(len(emitted))
				m.ticket.release()
				for _, value := range emitted {
					w.send(message[Out]{value, m.ticket})
				}
			}
			return nil
		}}
	})
	return &Stage[Out, func(In, func(Out)) error]{out, swappable(out.stage, &current, f)}
}

// Batch gathers messages into slices of the given size, which their readers may
// keep. A shorter one is sent when its first message has waited that long, if
// wait is not 0, and at the end of the stream.
func Batch[T any](stream Stream[T], name string, size int, wait time.Duration) Stream[[]T] {
	out := newStage(stream, name, traits{serial: true}, func(w *worker[T, []T]) operator {
		var values []T
		var tickets []*ticket
		send := func() {
			if len(values) > 0 {
				w.stopTimer()
				batch := message[[]T]{slices.Clone(values), combine(tickets)}
				clear(values)
				values, tickets = values[:0], nil
				w.stage.held.Store(0)
				w.send(batch)
			}
		}
		settle := func() {
			if w.stage.held.Store(int64(len(values))); len(values) > 0 && wait > 0 {
				w.after(wait)
			}
		}
		return operator{settle: settle, expire: send, finish: send, process: func() error {
			for ; w.next < len(w.in); w.next++ {
				m := &w.in[w.next]
				if m.ticket != nil {
					tickets = append(tickets, m.ticket)
				}
				if values = append(values, m.value); len(values) == size {
					send()
				}
			}
			return nil
		}}
	})
	if s := out.stage; size < 1 || size > s.config.MaxHeld || wait < 0 {
		s.pipeline.note(s.problem(CodeMisuse, "needs a size from 1 to its max_held of $limit$, and a wait of 0 or more",
			diagnostics.With("limit", s.config.MaxHeld)))
	}
	return out
}
