package ticklog

import (
	"context"
	"sync"
	"time"
)

// A Sink takes the bytes of all records up to a tick that it has not had yet,
// which may be none. final is set in the last call.
type Sink func(data []byte, tick uint64, final bool) error

// A Writer gathers records while its sink is busy, and then hands them over in
// one call. One goroutine at a time adds records, and another calls [Writer.Run].
type Writer struct {
	backlog int
	encoder Encoder

	mutex   sync.Mutex
	pending []byte
	tick    uint64
	closed  bool

	begun, urgent, room chan struct{} // each holds one signal
	done                chan struct{}
	err                 error // set before done is closed
}

// NewWriter returns a writer for the ticks after the given one, which is full
// when backlog bytes wait for the sink.
func NewWriter(after uint64, backlog int) *Writer {
	return &Writer{
		backlog: backlog, tick: after,
		begun: make(chan struct{}, 1), urgent: make(chan struct{}, 1), room: make(chan struct{}, 1),
		done: make(chan struct{}),
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// AwaitRoom waits while the writer is full. One that has failed is never full.
func (w *Writer) AwaitRoom(ctx context.Context) error {
	for {
		w.mutex.Lock()
		full := len(w.pending) >= w.backlog
		w.mutex.Unlock()
		if !full {
			return nil
		}
		w.Hurry()
		select {
		case <-w.room:
		case <-w.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Add encodes a record, and does not wait. After an error, only Close may follow.
func (w *Writer) Add(r *Record) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.closed {
		return nil
	}
	pending, err := w.encoder.Append(w.pending, r)
	if err != nil {
		return err
	}
	if len(w.pending) == 0 {
		signal(w.begun)
	}
	w.pending, w.tick = pending, r.Tick
	return nil
}

// Hurry has what has been added written without lingering. Any goroutine may call it.
func (w *Writer) Hurry() { signal(w.urgent) }

// Close has Run end once all is written. Later records are dropped.
func (w *Writer) Close() {
	w.mutex.Lock()
	w.closed = true
	w.mutex.Unlock()
	w.Flush()
}

// Flush has the sink called soon, even if nothing has been added.
func (w *Writer) Flush() {
	signal(w.begun)
	w.Hurry()
}

// Wait waits for Run to end, and returns the error of the sink. Any goroutine may call it.
func (w *Writer) Wait(ctx context.Context) error {
	select {
	case <-w.done:
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Run feeds the sink until that fails or the writer is closed. Records that
// nobody hurries wait for others as long as linger.
func (w *Writer) Run(linger time.Duration, sink Sink) {
	defer close(w.done)
	timer := time.NewTimer(linger)
	defer timer.Stop()
	var batch []byte
	for {
		<-w.begun
		timer.Reset(linger)
		select {
		case <-w.urgent:
		case <-timer.C:
		}
		if len(batch) < cap(batch)/16 && cap(batch) > 1<<20 {
			batch = nil // A burst has passed.
		}
		w.mutex.Lock()
		batch, w.pending = w.pending, batch[:0]
		tick, final := w.tick, w.closed
		w.mutex.Unlock()
		signal(w.room)

		if w.err = sink(batch, tick, final); w.err != nil || final {
			w.Close()
			return
		}
	}
}
