package atoll

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/ticklog"
)

// A journal keeps an engine's log and checkpoints in a store. Its fields belong
// to whoever holds the turn, unless they say otherwise.
type journal struct {
	engine *Engine
	config JournalConfig
	store  Store
	dir    *Dir // the store, if the engine opened it
	serial uint64

	// segment writes the log's newest file. Any goroutine may hurry it.
	segment atomic.Pointer[ticklog.Writer]
	// failure is the first write that failed. Any goroutine may use it.
	failure atomic.Pointer[diagnostics.Record]
	// captured is the tick of the last checkpoint begun.
	captured uint64
	// edited is set from an Edit to the next tick. That gets a checksum, so a
	// fall back to a snapshot without the change does not go unnoticed.
	edited bool
	// repaired is set if the last rebuild has run the migration's Repair.
	repaired bool
	// restarted is set from a restart until its tick is logged. A checkpoint
	// follows, so that a row of bad inputs does not replay one log again and again.
	restarted bool

	// idle holds the memory for a checkpoint while none is under way. Who takes
	// it is alone in reading and pruning the store, and may use damaged.
	idle    chan *ecs.State
	damaged map[string]bool // snapshots that could not be read
}

// Checkpoint stores a snapshot now, and returns once it is safe. Ticks wait only
// while the state is copied, and for an earlier checkpoint that is under way.
// If ctx ends after the copy, the checkpoint is still finished.
func (e *Engine) Checkpoint(ctx context.Context) error {
	if err := e.acquire(ctx); err != nil {
		return err
	}
	j := e.journal.Load()
	if j == nil {
		e.turn.release()
		return e.failure(CodeJournal, `engine "$engine$" has no journal; set journal.dir and call Recover`)
	}
	stored, err := j.checkpoint(ctx)
	e.turn.release()
	return await(ctx, stored, err)
}

// saveEdit waits for a checkpoint, since no tick may be logged on top of a
// change that the store lacks.
func (j *journal) saveEdit() error {
	j.edited = true
	j.engine.tape.Edited()
	j.engine.control.WarnOfUndeclared()
	return j.checkpointAndWait()
}

func (j *journal) checkpointAndWait() error {
	stored, err := j.checkpoint(j.engine.overdue)
	return await(j.engine.overdue, stored, err)
}

// await returns err or, if that is nil, what result brings.
func await(ctx context.Context, result <-chan error, err error) error {
	if err != nil {
		return err
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (j *journal) takeIdle(ctx context.Context) (*ecs.State, error) {
	select {
	case state := <-j.idle:
		return state, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// checkpoint copies the state, and leaves the rest to a goroutine.
func (j *journal) checkpoint(ctx context.Context) (stored <-chan error, err error) {
	e := j.engine
	if e.tape != nil && e.world.Tick() != e.logged {
		return nil, errUnlogged
	}
	state, err := j.takeIdle(ctx)
	if err != nil {
		return nil, err
	}
	if err := e.world.Capture(ctx, state); err != nil {
		j.idle <- state
		return nil, err
	}
	j.captured = state.Tick()
	name, label := j.newName(j.captured, ticklog.SnapshotFile), e.label()
	before := j.cut(j.captured)
	result := make(chan error, 1)
	go func() {
		err := j.save(name, before, func(out io.Writer) error { return state.Write(out, label) })
		j.idle <- state
		result <- err
	}()
	return result, nil
}

// save stores a snapshot once the log that leads to it is safe, so that the
// snapshot before can stand in for it.
func (j *journal) save(name string, before *ticklog.Writer, write func(io.Writer) error) error {
	e := j.engine
	if err := finish(before); err != nil {
		return err
	}
	if err := j.store.Put(e.overdue, name, write); err != nil {
		return j.fail(name, err)
	}
	if err := j.prune(e.overdue); err != nil {
		e.system.Report(e.warning(CodeJournal, `engine "$engine$" could not remove old snapshots and logs`).CausedBy(err))
	}
	return nil
}

// finish waits for a closed segment, if there is one. The store's context bounds that.
func finish(segment *ticklog.Writer) error {
	if segment == nil {
		return nil
	}
	return segment.Wait(context.Background())
}

// cut starts a segment for the ticks after the given one. It closes and returns
// the one before, which is synced before the new one gets its first byte.
func (j *journal) cut(after uint64) (before *ticklog.Writer) {
	e := j.engine
	segment := ticklog.NewWriter(after, j.config.BacklogBytes)
	if before = j.segment.Swap(segment); before != nil {
		before.Close()
	}
	name, label := j.newName(after, ticklog.LogFile), e.label()
	earlier, exists := before, false
	write := func(data []byte, sync bool) error {
		if !exists {
			header, err := ticklog.AppendHeader(nil, ticklog.Header{Model: label.Model, Notes: label.Notes, After: after})
			if err != nil {
				return err
			}
			data, exists = append(header, data...), true
		}
		return j.store.Append(e.overdue, name, data, sync)
	}
	go segment.Run(j.config.Linger, func(data []byte, tick uint64, final bool) error {
		if err := finish(earlier); err != nil {
			return err
		}
		earlier = nil
		if unsynced := final && exists && !j.config.Durable; len(data) > 0 || unsynced {
			if err := write(data, final || j.config.Durable); err != nil {
				return j.fail(name, err)
			}
			e.acks.secure(tick)
		}
		return nil
	})
	return before
}

// fail notes a write that failed. The world halts when its turn is next taken.
func (j *journal) fail(name string, cause error) error {
	e := j.engine
	failure := e.failure(CodeJournal, `engine "$engine$" could not write "$file$"`, diagnostics.With("file", name)).CausedBy(cause)
	if j.failure.CompareAndSwap(nil, failure) && e.journal.Load() == j {
		e.system.Report(failure)
		e.acks.abort(failure)
	}
	return j.err()
}

// err returns the first write that failed. A nil journal has none.
func (j *journal) err() error {
	if j != nil {
		if failure := j.failure.Load(); failure != nil {
			return failure
		}
	}
	return nil
}

// add logs a tick that has succeeded, and begins a checkpoint if one is due and
// the last has ended.
func (j *journal) add(ctx context.Context, record *ticklog.Record) error {
	j.edited = false
	segment := j.segment.Load()
	if err := segment.Add(record); err != nil {
		return err
	}
	if len(record.Arrivals) > 0 || j.engine.acks.awaited() {
		segment.Hurry()
	}
	if j.restarted {
		j.restarted = false
		return j.checkpointAndWait()
	}
	if record.Tick-j.captured < uint64(j.config.CheckpointTicks) || len(j.idle) == 0 {
		return nil
	}
	_, err := j.checkpoint(context.WithoutCancel(ctx))
	return err
}

// close writes what is left, with a last checkpoint if asked, and lets go of the store.
func (j *journal) close(checkpoint bool) (err error) {
	if checkpoint {
		_, err = j.checkpoint(j.engine.overdue)
	}
	<-j.idle
	if segment := j.segment.Load(); segment != nil {
		segment.Close()
		_ = finish(segment) // j.err has it.
	}
	if j.dir != nil {
		err = errors.Join(err, j.dir.Close())
	}
	return errors.Join(j.err(), err)
}
