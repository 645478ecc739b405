package atoll

import (
	"context"
	"io"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/ticklog"
)

// Record writes the world's state to out, and then the inputs of each tick, with
// a checksum every [JournalConfig.ChecksumTicks]. [Engine.Replay] repeats the run
// from that alone. Ticks are written on another goroutine, and wait only if out
// falls [JournalConfig.BacklogBytes] behind.
//
// stop adds a last checksum, and returns once out has had all; [Engine.Close]
// does the same. If a write fails, the recording ends, the world goes on, and
// stop returns the error. One recording runs at a time, with a journal or without.
func (e *Engine) Record(ctx context.Context, out io.Writer) (stop func(context.Context) error, err error) {
	var state ecs.State
	writer, label, err := e.startRecording(ctx, &state)
	if err != nil {
		return nil, err
	}
	stop = func(ctx context.Context) error {
		if err := e.acquireHalted(ctx); err == nil {
			if e.recording == writer {
				e.endRecording()
			}
			e.turn.release()
		} else if e.closing.Err() == nil {
			return err
		}
		return writer.Wait(ctx)
	}

	// The writer also writes the start, so that Close waits for all use of out.
	started, first := make(chan error, 1), &state
	go writer.Run(e.logging.Linger, func(data []byte, _ uint64, _ bool) (err error) {
		if first != nil {
			err = e.recordingFailed(writePreface(out, first, label))
			first = nil
			if started <- err; err != nil {
				return err
			}
		}
		if len(data) > 0 {
			_, err = out.Write(data)
		}
		return e.recordingFailed(err)
	})
	writer.Flush()
	if err := <-started; err != nil {
		_ = stop(context.WithoutCancel(ctx)) // It can only repeat err.
		return nil, err
	}
	return stop, nil
}

func (e *Engine) startRecording(ctx context.Context, state *ecs.State) (_ *ticklog.Writer, label ecs.Label, _ error) {
	if err := e.acquire(ctx); err != nil {
		return nil, label, err
	}
	defer e.turn.release()
	if e.recording != nil {
		return nil, label, e.failure(CodeBusy, `engine "$engine$" is already recording`)
	}
	e.control.WarnOfUndeclared()
	if err := e.world.Capture(ctx, state); err != nil {
		return nil, label, err
	}
	if err := e.startTape(); err != nil {
		return nil, label, err
	}
	e.recording = ticklog.NewWriter(state.Tick(), e.logging.BacklogBytes)
	return e.recording, e.label(), nil
}

func writePreface(out io.Writer, state *ecs.State, label ecs.Label) error {
	header, err := ticklog.AppendHeader(nil, ticklog.Header{Model: label.Model, After: state.Tick(), Snapshot: true})
	if err != nil {
		return err
	}
	if _, err := out.Write(header); err != nil {
		return err
	}
	return state.Write(out, label)
}

func (e *Engine) recordingFailed(cause error) error {
	if cause == nil {
		return nil
	}
	failure := e.failure(CodeJournal, `engine "$engine$" could not write its recording`).CausedBy(cause)
	e.system.Report(failure)
	return failure
}

// endRecording adds the end record, which has no checksum if the world has none.
func (e *Engine) endRecording() {
	end := ticklog.Record{End: true, Tick: e.logged}
	if sum, err := e.world.Checksum(); err == nil {
		end.Arrivals, end.Summed, end.Sum = e.tape.Drained(), true, sum
	}
	_ = e.recording.Add(&end) // Drained arrivals are names, which always encode.
	e.recording.Close()
	if e.recording = nil; e.journal.Load() == nil {
		e.tape.Close()
		e.tape = nil
	}
}
