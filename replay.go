package atoll

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/internal/ticklog"
)

// A Recording is what [Engine.Record] wrote. It can be replayed once.
type Recording struct {
	snapshot *ecs.Snapshot
	reader   *ticklog.Reader
}

// OpenRecording reads the start of a recording, and leaves the ticks in the reader
// for [Engine.Replay]. Its errors have [CodeLog].
func OpenRecording(in io.Reader) (*Recording, error) {
	// A reader would take zeros for a segment that was never written, and read them all.
	buffered := bufio.NewReader(in)
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0] == 0 {
		return nil, badLog(errors.New("it does not start as a log does"))
	}
	reader, err := ticklog.NewReader(buffered)
	if err != nil {
		return nil, badLog(err)
	}
	if !reader.Header.Snapshot {
		return nil, badLog(errors.New("it is a segment of a journal, not a recording; recover from its directory"))
	}
	snapshot, err := ecs.ReadSnapshot(reader)
	if err != nil {
		return nil, badLog(err)
	}
	if snapshot.Summary().Tick != reader.Header.After {
		return nil, badLog(errors.New("its snapshot is not of the tick that it follows"))
	}
	return &Recording{snapshot, reader}, nil
}

// Label returns the model and the notes of the engine that was recorded.
func (r *Recording) Label() ecs.Label { return r.snapshot.Label() }

func badLog(cause error) error {
	return diagnostics.Error(CodeLog, "the log cannot be read").CausedBy(cause)
}

// Replayed is how far a replay came.
type Replayed struct {
	// Tick is the world's tick at the end.
	Tick uint64
	// Ticks, Inputs and Checksums count the ticks run, the inputs and results of
	// loads given to them, and the checksums that matched.
	Ticks, Inputs, Checksums uint64
	// Torn is set if the log stops short, as it does when its writer is killed.
	Torn bool
}

// Replay loads the first state of a recording, runs its ticks with their inputs,
// and compares the checksums. The engine must have the systems of the recorded
// one. Afterwards it can run on from where the recording ended.
//
// An error has [CodeDiverged] if a checksum differs, and [CodeLog] if the log is
// damaged or has an input that does not fit. The world stays where it had come to.
func (e *Engine) Replay(ctx context.Context, r *Recording) (done Replayed, err error) {
	if !e.driver.TryLock() {
		return done, e.errBusy()
	}
	defer e.driver.Unlock()
	if err := e.acquireHalted(ctx); err != nil {
		return done, err
	}
	defer e.turn.release()
	if err := e.mayRewind(); err != nil {
		return done, err
	}
	if r.reader == nil {
		return done, badLog(errors.New("it has been replayed; open it again"))
	}
	defer e.followWorld()
	if err := e.load(ctx, r.snapshot, e.migrationBeforeLog(r.snapshot)); err != nil {
		return done, err
	}
	reader := r.reader
	r.reader, done.Tick = nil, e.world.Tick()
	ended, err := e.play(ctx, reader, true, &done)
	done.Torn = err == nil && !ended
	return done, err
}

// migrationBeforeLog is for a snapshot that a log follows. If this version wrote
// it, those ticks ran on it unrepaired, and so must their replay.
func (e *Engine) migrationBeforeLog(snapshot *ecs.Snapshot) ecs.Migration {
	m := e.config.Migration
	if snapshot.Label().Version == m.Version {
		m.Repair = nil
	}
	return m
}

// play runs the ticks of a log, and reports whether it had an end record.
func (e *Engine) play(ctx context.Context, reader *ticklog.Reader, compare bool, done *Replayed) (ended bool, err error) {
	agreed := done.Tick
	for {
		record, err := reader.Next()
		if done.Torn = errors.Is(err, ticklog.ErrTorn); done.Torn || errors.Is(err, io.EOF) {
			return ended, nil
		}
		if err != nil {
			return ended, badLog(err)
		}
		if ended = record.End; ended {
			e.control.Redrain(record.Arrivals)
		} else if err := e.replayTick(ctx, record, done); err != nil {
			return ended, err
		}
		if record.Summed && compare {
			if err := e.compare(record, agreed); err != nil {
				return ended, err
			}
			agreed = record.Tick
			done.Checksums++
		}
	}
}

func (e *Engine) replayTick(ctx context.Context, record *ticklog.Record, done *Replayed) error {
	if err := e.overdue.Err(); err != nil {
		return e.errClosed()
	}
	err := e.control.Replay(ctx, e.seconds, record.Arrivals)
	if e.world.Err() == nil && errors.Is(err, ecs.CodeComponent) {
		return badLog(err)
	}
	if err != nil {
		return err
	}
	done.Tick = record.Tick
	done.Ticks++
	for _, a := range record.Arrivals {
		if a.Kind != control.Drained {
			done.Inputs++
		}
	}
	return nil
}

func (e *Engine) compare(record *ticklog.Record, agreed uint64) error {
	sum, err := e.world.Checksum()
	if err != nil || sum == record.Sum {
		return err
	}
	return e.failure(CodeDiverged,
		"after tick $tick$ the checksum is $got$, but the log has $want$; they agreed at tick $agreed$. "+
			"A system has changed or is not repeatable, or a View changed the world",
		diagnostics.With("tick", record.Tick), diagnostics.With("got", sum.String()),
		diagnostics.With("want", record.Sum.String()), diagnostics.With("agreed", agreed)).At(record.Tick)
}
