package pipeline

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// operator is what one kind of stage does on one worker. Only process is
// required, and only process may panic.
type operator struct {
	// process works on the worker's in, from next on. It keeps next at the
	// message in hand, which an error or a panic is blamed on, and leaves no
	// trace of that message then. It may return nil before the end.
	process func() error
	// settle follows each batch.
	settle func()
	// expire runs when the time given to after has passed.
	expire func()
	// inputEnded is told the index of each feed that ends.
	inputEnded func(index int)
	// finish follows the last message.
	finish func()
}

// worker takes batches through an operator, and deals with its failures.
type worker[In, Out any] struct {
	operator
	stage *stage
	in    []message[In]
	next  int
	// shared says that a failure may be that of a message after next, and that
	// process will narrow it down.
	shared bool
	out    []message[Out]
	plain  bool // outputs hold no memory, so out needs no clearing

	push  func([]message[Out])
	close func()
	host  *host[message[In]] // nil if fused, or fed with jobs
	timer *actors.Timer
	activity
}

func newWorker[In, Out any](s *stage, operate func(*worker[In, Out]) operator, push func([]message[Out]), closeOut func()) *worker[In, Out] {
	w := &worker[In, Out]{stage: s, push: push, close: closeOut, plain: layout.Of[Out]().Plain()}
	w.operator = operate(w)
	s.workers = append(s.workers, &w.activity)
	return w
}

func (w *worker[In, Out]) spawn(name string, feeds []feed[In]) error {
	w.host = &host[message[In]]{stage: w.stage, handle: w.handle, finish: w.finish}
	if w.inputEnded != nil {
		w.host.inputEnded = func(index int) {
			w.inputEnded(index)
			w.flush()
		}
	}
	return listen(w.host, name, feeds)
}

func (w *worker[In, Out]) handle(in []message[In]) {
	w.stage.in.Add(uint64(len(in)))
	w.turn.Add(1)
	w.run(in)
	if w.settle != nil {
		w.settle()
	}
	w.in = nil
	w.turn.Add(1)
	w.deliver()
}

// run takes each message through the operator, or to the dead letters.
func (w *worker[In, Out]) run(in []message[In]) {
	w.in, w.next = in, 0
	failed, attempts := -1, 0
	for first := true; w.next < len(in); first = false {
		if w.stage.pipeline.aborted.Load() {
			abandon(w.stage, in[w.next:], nil)
			break
		}
		if !first {
			w.turn.Add(2) // Each attempt takes up the latest function.
		}
		err := w.attempt()
		if err == nil || w.shared {
			continue
		}
		if failed != w.next {
			failed, attempts = w.next, 0
		}
		attempts++
		w.failed(err, attempts)
	}
}

func (w *worker[In, Out]) attempt() (err error) {
	defer catch(&err)
	return w.process()
}

// failed waits for another attempt at the message in hand, or gives it up.
func (w *worker[In, Out]) failed(err error, attempts int) {
	s := w.stage
	_, permanent := errors.AsType[permanentError](err)
	switch {
	case s.pipeline.life.Err() != nil:
		abandon(s, w.in[w.next:][:1], err)
	case !permanent && attempts <= s.config.Retries:
		s.retries.Add(1)
		w.flush()
		w.backOff(attempts)
		return
	case attempts > 1:
		bury(s, w.in[w.next], s.problem(CodeFailed, "failed $attempts$ times", diagnostics.With("attempts", attempts)).CausedBy(err))
	default:
		bury(s, w.in[w.next], s.problem(CodeFailed, "failed").CausedBy(err))
	}
	w.next++
}

func (w *worker[In, Out]) backOff(attempts int) {
	config := &w.stage.config
	longest := config.MaxBackoff
	if doublings := attempts - 1; config.Backoff <= longest>>doublings {
		longest = config.Backoff << doublings
	}
	timer := time.NewTimer(longest - rand.N(longest/2+1))
	defer timer.Stop()
	w.resting.Store(true)
	defer w.resting.Store(false)
	select {
	case <-timer.C:
	case <-w.stage.pipeline.life.Done():
	}
}

// send adds an output that can no longer be taken back.
func (w *worker[In, Out]) send(m message[Out]) {
	if w.out = append(w.out, m); len(w.out) >= batchSize {
		w.flush()
	}
}

// flush passes the outputs on from within the operator.
func (w *worker[In, Out]) flush() {
	w.sending.Store(true)
	w.deliver()
	w.sending.Store(false)
}

func (w *worker[In, Out]) deliver() {
	if out := w.out; len(out) > 0 {
		w.out = out[:0] // First, since finish follows if a fused stage calls runtime.Goexit.
		w.push(out)
		if !w.plain {
			clear(out)
		}
	}
}

func (w *worker[In, Out]) finish() {
	if w.operator.finish != nil {
		w.operator.finish()
	}
	w.deliver()
	w.close()
}

// after sets the worker's one timer, unless it is set. It is for serial stages
// that are not cheap, since those have a host.
func (w *worker[In, Out]) after(delay time.Duration) {
	if w.timer == nil {
		// Only a stopping actor refuses its first timer, and finish follows then.
		w.timer, _ = w.host.context.After(delay, func(*actors.Context) {
			w.timer = nil
			w.expire()
			w.deliver()
		})
	}
}

func (w *worker[In, Out]) stopTimer() {
	w.timer.Stop()
	w.timer = nil
}

// activity is what other goroutines see of a worker.
type activity struct {
	turn    atomic.Uint64 // odd while the operator runs
	sending atomic.Bool   // the operator waits for the next stage
	resting atomic.Bool   // the operator waits to try again
}

func (a *activity) working() bool { return a.turn.Load()%2 == 1 && !a.sending.Load() }

// awaitTurn waits until the worker has left the operator, or is sending or
// resting, after which it takes up the latest function. It polls, which keeps
// the cost of a rare swap away from every batch.
func (a *activity) awaitTurn(ctx context.Context, ended <-chan struct{}) bool {
	turn := a.turn.Load()
	running := func() bool { return turn%2 == 1 && a.turn.Load() == turn && !a.sending.Load() && !a.resting.Load() }
	for pause := 10 * time.Microsecond; running(); pause = min(2*pause, 10*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ended: // A runtime.Goexit never ends its turn.
			return true
		case <-ctx.Done():
			return false
		}
	}
	return true
}
