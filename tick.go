package atoll

import (
	"context"
	"errors"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/internal/ticklog"
	"github.com/atoll/atoll/timing"
)

// tick is the one place where the world advances. The caller holds the turn, as
// for everything in this file.
func (e *Engine) tick(ctx context.Context) error {
	e.tickEdges.Add(1)
	defer e.tickEdges.Add(1)
	err := e.advance(ctx)
	if err == nil {
		return nil
	}
	if halted := e.halted(); halted != nil {
		return halted
	}
	return timing.Refuse(err)
}

func (e *Engine) advance(ctx context.Context) error {
	j := e.journal.Load()
	if j == nil && e.logging.hasStore() {
		return e.failure(CodeJournal, `engine "$engine$" has a journal; call Recover before the first tick`)
	}
	if e.tape != nil {
		return e.advanceLogged(ctx, j)
	}
	err := e.world.Step(ctx, e.seconds)
	if err == nil {
		e.acks.ran(e.world.Tick(), e.control.Taken(), true)
	}
	return err
}

func (e *Engine) advanceLogged(ctx context.Context, j *journal) error {
	if err := e.awaitRoom(ctx, j); err != nil {
		return err
	}
	arrivals, err := e.tape.Step(ctx, e.seconds)
	if e.world.Err() != nil && j != nil && j.config.MaxRestarts > 0 && ctx.Err() == nil {
		if arrivals, err = j.restart(ctx, arrivals); err != nil {
			e.halt(err)
		}
	}
	if err != nil {
		return err
	}
	if err = e.log(ctx, j, arrivals); err != nil {
		e.halt(e.failure(CodeJournal, `engine "$engine$" could not log tick $tick$`, diagnostics.With("tick", e.world.Tick())).CausedBy(err))
	}
	return err
}

// awaitRoom holds a tick back while too much of the log waits to be written.
func (e *Engine) awaitRoom(ctx context.Context, j *journal) error {
	if e.recording != nil {
		if err := e.recording.AwaitRoom(ctx); err != nil {
			return err
		}
	}
	if j == nil {
		return nil
	}
	if err := j.segment.Load().AwaitRoom(ctx); err != nil {
		return err
	}
	return j.err()
}

var errUnlogged = errors.New("the world was stepped or restored without its engine")

// log adds a tick that has succeeded to the recording and the journal.
func (e *Engine) log(ctx context.Context, j *journal, arrivals []control.Arrival) (err error) {
	record := ticklog.Record{Tick: e.world.Tick(), Arrivals: arrivals}
	if record.Tick != e.logged+1 {
		return errUnlogged
	}
	if every := e.logging.ChecksumTicks; every > 0 && (record.Tick%uint64(every) == 0 || j != nil && j.edited) {
		if record.Sum, err = e.world.Checksum(); err != nil {
			return err
		}
		record.Summed = true
	}
	if e.recording != nil {
		if err := e.recording.Add(&record); err != nil {
			return err
		}
	}
	e.logged++
	e.acks.ran(record.Tick, e.control.Taken(), j == nil)
	if j == nil {
		return nil
	}
	e.control.WarnOfUndeclared()
	return j.add(ctx, &record)
}

func (e *Engine) startTape() (err error) {
	if e.tape == nil {
		e.logged = e.world.Tick()
		e.tape, err = e.control.NewTape()
	}
	return err
}

// mayRewind refuses to put the world in a state that its log does not lead to.
func (e *Engine) mayRewind() error {
	if e.tape != nil {
		return e.failure(CodeJournal,
			`engine "$engine$" is logging its ticks, so its world cannot be replaced; do that before Recover or Record, or in a Fork`)
	}
	return nil
}

// halt stops the world for a reason that may go beyond the world's own.
func (e *Engine) halt(cause error) {
	if e.world.Err() != nil && !errors.Is(e.world.Err(), cause) {
		e.verdict = e.failure(ecs.CodeHalted, `engine "$engine$" has halted`).CausedBy(cause)
		e.system.Report(e.verdict)
	}
	e.control.Halt(cause)
}

// halted returns why the world has halted, if it has, and sees to it that those
// who send and wait know. A write that has failed takes effect here.
func (e *Engine) halted() error {
	if failure := e.journal.Load().err(); failure != nil && e.world.Err() == nil {
		e.control.Halt(failure)
	}
	err := e.world.Err()
	if err == nil {
		e.verdict = nil
		return nil
	}
	if e.verdict != nil {
		err = e.verdict
	}
	if e.tape != nil {
		e.tape.Supervise(false)
	}
	e.acks.stop(err)
	return err
}

// followWorld tells those who wait that the world has halted, or has been put at
// another tick, by something other than a tick.
func (e *Engine) followWorld() {
	if e.halted() == nil && e.tape == nil {
		e.acks.ran(e.world.Tick(), 0, true)
	}
}

// closeLogs writes what is left of the recording and the journal.
func (e *Engine) closeLogs() (err error) {
	if recording := e.recording; recording != nil {
		e.endRecording()
		err = finish(recording)
	}
	if j := e.journal.Load(); j != nil {
		err = errors.Join(err, j.close(e.halted() == nil))
	}
	e.acks.abort(e.errClosed())
	return err
}
