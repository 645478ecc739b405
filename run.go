package atoll

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/timing"
)

// Run has the clock actor run ticks until ctx is done or the engine is closed.
// Then it lets the tick under way finish, and returns nil. It may be called
// again. If the world halts, Run returns why; a tick that fails and is restarted
// from the journal does not end it.
//
// A tick that outlasts [Config.StuckAfter] is reported, with the names of its
// running systems, and goes on: nothing can stop a Go function from outside. A
// Run that has been told to stop waits [Config.StopTimeout] for such a tick,
// and then returns an error with [CodeStuck].
func (e *Engine) Run(ctx context.Context) error {
	if !e.driver.TryLock() {
		return e.errBusy()
	}
	// A paused clock would never find out that the world is halted or closed.
	if err := e.acquire(ctx); err != nil {
		e.driver.Unlock()
		if errors.Is(err, ctx.Err()) {
			return nil
		}
		return err
	}
	e.turn.release()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.closing, cancel)()

	result := make(chan error, 1)
	go func() {
		err := e.drive(ctx)
		e.driver.Unlock()
		result <- err
	}()
	return e.watch(ctx, result)
}

// drive runs the clock, and keeps only the errors that are not a way to stop.
func (e *Engine) drive(ctx context.Context) error {
	var failed error
	err := e.clock.Run(ctx, func(context.Context) error {
		if err := e.acquire(ctx); err != nil {
			return timing.Refuse(err)
		}
		defer e.turn.release()
		failed = e.tick(e.overdue)
		return failed
	})
	if stopped := e.admit(ctx) != nil; stopped {
		return failed
	}
	return err
}

// watch waits for the result of a run, and looks out for a tick or a View that
// is stuck. It samples, so that a tick need not read the time.
func (e *Engine) watch(ctx context.Context, result <-chan error) error {
	const samples = 4 // in StuckAfter
	sample := time.NewTicker(e.config.StuckAfter / samples)
	defer sample.Stop()

	var (
		stop     = ctx.Done()
		overdue  = e.overdue.Done()
		timeout  <-chan time.Time
		lastEdge uint64
		age      int
	)
	for {
		select {
		case err := <-result:
			return err
		case <-stop:
			stop, timeout = nil, time.After(e.config.StopTimeout)
		case <-timeout:
			return e.errStuck()
		case <-overdue:
			if e.ticking() {
				return e.errStuck()
			}
			overdue = nil
		case <-sample.C:
			if edge := e.tickEdges.Load() + e.viewEdges.Load(); edge != lastEdge || edge%2 == 0 {
				lastEdge, age = edge, 0
			} else if age++; age == samples {
				e.system.Report(e.errStuck())
			}
		}
	}
}

func (e *Engine) ticking() bool { return e.tickEdges.Load()%2 == 1 }

// errStuck names what holds the world up right now.
func (e *Engine) errStuck() *diagnostics.Record {
	running := e.world.Monitor().Running()
	where := "a View"
	switch {
	case len(running) > 0:
		quoted := make([]string, len(running))
		for i, name := range running {
			quoted[i] = "system " + strconv.Quote(name)
		}
		where = strings.Join(quoted, " and ")
	case e.ticking():
		where = "a tick"
	case e.viewEdges.Load()%2 == 0 && e.journal.Load() != nil:
		where = "a write to its journal"
	}
	return e.failure(CodeStuck, `engine "$engine$" is still in $where$`,
		diagnostics.With("where", where), diagnostics.With("systems", running))
}
