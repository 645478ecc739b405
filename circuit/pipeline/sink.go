package pipeline

import (
	"context"
	"io"
	"iter"
	"sync"
	"sync/atomic"
)

// To ends a stream in a function, which may wait. Its context ends on an abort,
// or at [StageConfig.Timeout]. With several workers, calls keep an order only
// within a key of [ByKey].
func To[T any](stream Stream[T], name string, take func(context.Context, T) error) *Sink[func(context.Context, T) error] {
	var current atomic.Pointer[func(context.Context, T) error]
	out := newStage(stream, name, traits{sink: true, waits: true}, func(w *worker[T, struct{}]) operator {
		return operator{process: func() error { return consume(w, &current) }}
	})
	return &Sink[func(context.Context, T) error]{swappable(out.stage, &current, take)}
}

// consume leaves off at a swap or an abort, since each message may take long.
func consume[T any](w *worker[T, struct{}], current *atomic.Pointer[func(context.Context, T) error]) error {
	s, first, version := w.stage, w.next, current.Load()
	take := *version
	defer func() { s.out.Add(uint64(w.next - first)) }()
	if s.config.Timeout > 0 {
		untimed := take
		take = func(_ context.Context, value T) error {
			ctx, cancel := s.attemptContext()
			defer cancel()
			return untimed(ctx, value)
		}
	}
	for p := s.pipeline; w.next < len(w.in) && !p.aborted.Load() && current.Load() == version; w.next++ {
		m := &w.in[w.next]
		if err := take(p.life, m.value); err != nil {
			return err
		}
		m.ticket.release()
	}
	return nil
}

// ToChannel ends a stream in a channel, and closes it after the last message,
// or when the pipeline fails to start.
func ToChannel[T any](stream Stream[T], name string, values chan<- T) {
	send := func(ctx context.Context, value T) error {
		select {
		case values <- value:
			return nil
		default:
		}
		select {
		case values <- value:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var current atomic.Pointer[func(context.Context, T) error]
	current.Store(&send)
	var once sync.Once
	finish := func() { once.Do(func() { close(values) }) }
	p := newStage(stream, name, traits{sink: true, serial: true}, func(w *worker[T, struct{}]) operator {
		return operator{process: func() error { return consume(w, &current) }, finish: finish}
	}).stage.pipeline
	p.unused = append(p.unused, finish)
}

// ToSeq ends a stream in an iterator, to be used once, after [Pipeline.Start].
// A message counts as handled when the loop receives it. Leaving the loop
// early aborts the pipeline.
func ToSeq[T any](stream Stream[T], name string) iter.Seq[T] {
	values := make(chan T)
	ToChannel(stream, name, values)
	p := stream.wires().feeds[0].from.pipeline
	return func(yield func(T) bool) {
		left := true
		defer func() {
			if left {
				p.abort(p.problem(CodeAborted, "lost the loop that read it"))
			}
		}()
		for left {
			select {
			case value, ok := <-values:
				if left = ok; ok && !yield(value) {
					return
				}
			case <-p.done:
				left = false
			}
		}
	}
}

// ToWriter ends a stream in a writer. encode appends one message to a buffer,
// which is written once for each batch, before its messages count as handled.
// A failed Write aborts the pipeline; part of that batch may have been written.
func ToWriter[T any](stream Stream[T], name string, to io.Writer, encode func(buffer []byte, value T) ([]byte, error)) {
	newStage(stream, name, traits{sink: true, serial: true}, func(w *worker[T, struct{}]) operator {
		var buffer []byte
		var encoded []message[T]
		write := func() {
			if len(encoded) == 0 {
				return
			}
			if err := protect(func() error { _, err := to.Write(buffer); return err }); err != nil {
				w.stage.pipeline.abort(w.stage.problem(CodeAborted, "cannot write").CausedBy(err))
				abandon(w.stage, encoded, nil)
			} else {
				w.stage.out.Add(uint64(len(encoded)))
				for i := range encoded {
					encoded[i].ticket.release()
				}
			}
			clear(encoded)
			buffer, encoded = buffer[:0], encoded[:0]
		}
		return operator{settle: write, process: func() error {
			for ; w.next < len(w.in); w.next++ {
				longer, err := encode(buffer, w.in[w.next].value)
				if err != nil {
					return err
				}
				buffer, encoded = longer, append(encoded, w.in[w.next])
			}
			return nil
		}}
	})
}
