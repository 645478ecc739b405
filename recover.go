package atoll

import (
	"context"
	"errors"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/ticklog"
)

// Recovery is what [Engine.Recover] found.
type Recovery struct {
	// Found is false if the store was empty, and the world is as it was set up.
	Found bool
	// Snapshot is the tick of the snapshot that was loaded.
	Snapshot uint64
	// Damaged names the newer snapshots that could not be read.
	Damaged []string
	// Replayed is what the log added to the snapshot.
	Replayed
}

// Recover opens the store of [Config.Journal] and, if that holds a world, loads
// its newest snapshot and replays the log after it. Then it takes a checkpoint.
// From there on every tick is logged, and one that fails is tried again.
//
// Call it once, after the systems have been added and before the first tick,
// which an engine with a store refuses until then. With no store it does nothing.
// If it fails, the world and the store hold what they held, and it may be called again.
func (e *Engine) Recover(ctx context.Context) (Recovery, error) {
	if !e.logging.hasStore() {
		return Recovery{}, nil
	}
	if err := e.acquire(ctx); err != nil {
		return Recovery{}, err
	}
	defer e.turn.release()
	if e.tape != nil {
		return Recovery{}, e.failure(CodeJournal, `engine "$engine$" is already logging; call Recover once, and before Record`)
	}
	e.control.WarnOfUnsavable()
	var fresh ecs.State
	if err := e.world.Capture(ctx, &fresh); err != nil {
		return Recovery{}, err
	}
	j := &journal{
		engine: e, config: e.logging, store: e.logging.Store,
		idle: make(chan *ecs.State, 1), damaged: map[string]bool{},
	}
	if j.store == nil {
		dir, err := OpenDir(j.config.Dir)
		if err != nil {
			return Recovery{}, e.failure(CodeJournal, `engine "$engine$" cannot open its journal`).CausedBy(err)
		}
		j.store, j.dir = dir, dir
	}
	j.idle <- new(ecs.State)

	recovery, err := j.rebuild(ctx)
	if err == nil && recovery.Found && !j.repaired && e.config.Migration.Repair != nil {
		err, j.edited = e.control.Repair(e.config.Migration), true
	}
	if err == nil {
		// The log that was read may not be synced, so nothing is built on it alone.
		var stored <-chan error
		stored, err = j.checkpoint(ctx)
		err = await(ctx, stored, err)
	}
	if err == nil {
		err = e.startTape()
	}
	if err != nil {
		_ = j.close(false) // It can only repeat err.
		return recovery, errors.Join(err, e.world.Restore(context.WithoutCancel(ctx), &fresh))
	}
	e.tape.Supervise(j.config.MaxRestarts > 0)
	e.journal.Store(j)
	e.acks.ran(e.world.Tick(), 0, true)
	return recovery, nil
}

// rebuild brings the world to the last tick that the store holds, if it holds any.
func (j *journal) rebuild(ctx context.Context) (recovery Recovery, err error) {
	e := j.engine
	files, err := listFiles(ctx, j.store)
	if err != nil {
		return recovery, e.failure(CodeJournal, `engine "$engine$" cannot list its journal`).CausedBy(err)
	}
	for _, sort := range files {
		for _, file := range sort {
			j.serial = max(j.serial, file.Serial)
		}
	}
	snapshots, segments := files[ticklog.SnapshotFile], files[ticklog.LogFile]
	if recovery.Found = len(snapshots)+len(segments) > 0; !recovery.Found {
		return recovery, nil
	}

	var damage error
	for _, file := range slices.Backward(snapshots) {
		snapshot, err := j.readSnapshot(ctx, file.Name())
		if errors.Is(err, ecs.CodeSnapshot) {
			damage = errors.Join(damage, e.inFile(ecs.CodeSnapshot, file.Name(), err))
			recovery.Damaged = append(recovery.Damaged, file.Name())
			continue
		}
		if err != nil {
			return recovery, e.inFile(CodeJournal, file.Name(), err)
		}
		migration := e.migrationBeforeLog(snapshot)
		if err := e.load(ctx, snapshot, migration); err != nil {
			return recovery, e.inFile(CodeJournal, file.Name(), err)
		}
		j.repaired = migration.Repair != nil
		recovery.Snapshot, recovery.Tick = e.world.Tick(), e.world.Tick()
		if err := j.replaySegments(ctx, segments, &recovery.Replayed); err != nil {
			return recovery, errors.Join(damage, err)
		}
		if recovery.Tick < snapshots[len(snapshots)-1].Tick {
			break
		}
		j.warn(recovery, damage)
		return recovery, nil
	}
	return recovery, e.failure(CodeLog,
		`the journal of engine "$engine$" has no sound snapshot with a log that leads from it to the newest`).CausedBy(damage)
}

func (j *journal) warn(recovery Recovery, damage error) {
	e := j.engine
	for _, name := range recovery.Damaged {
		j.damaged[name] = true
	}
	if damage != nil {
		e.system.Report(e.warning(ecs.CodeSnapshot, `engine "$engine$" fell back to the snapshot of tick $tick$, and lost nothing`,
			diagnostics.With("tick", recovery.Snapshot)).CausedBy(damage))
	}
	if recovery.Torn {
		e.system.Report(e.warning(CodeLog, `the log of engine "$engine$" stops short after tick $tick$, as it does after a crash`,
			diagnostics.With("tick", recovery.Tick)))
	}
}

func (e *Engine) inFile(code diagnostics.Code, name string, cause error) error {
	return e.failure(code, `engine "$engine$" cannot recover from "$file$"`, diagnostics.With("file", name)).CausedBy(cause)
}

func (j *journal) readSnapshot(ctx context.Context, name string) (*ecs.Snapshot, error) {
	file, err := j.store.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ecs.ReadSnapshot(file)
}

// replaySegments replays the log from the world's tick. Each checkpoint starts a
// segment, so the first that is needed starts there.
func (j *journal) replaySegments(ctx context.Context, segments []ticklog.File, done *Replayed) error {
	from := done.Tick
	for _, segment := range segments {
		if segment.Tick < from {
			continue
		}
		if segment.Tick != done.Tick {
			return j.engine.failure(CodeLog, `the log of engine "$engine$" reaches tick $tick$, but "$file$" follows tick $after$`,
				diagnostics.With("tick", done.Tick), diagnostics.With("file", segment.Name()), diagnostics.With("after", segment.Tick))
		}
		if err := j.replaySegment(ctx, segment.Name(), done); err != nil {
			return j.engine.inFile(CodeJournal, segment.Name(), err)
		}
	}
	return nil
}

func (j *journal) replaySegment(ctx context.Context, name string, done *Replayed) error {
	file, err := j.store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := ticklog.NewReader(file)
	if done.Torn = errors.Is(err, ticklog.ErrTorn); done.Torn {
		return nil
	}
	if err == nil && (reader.Header.After != done.Tick || reader.Header.Model != j.engine.config.Model) {
		err = errors.New("its header is that of another model or tick")
	}
	if err != nil {
		return badLog(err)
	}
	_, err = j.engine.play(ctx, reader, j.config.ChecksumTicks > 0, done)
	return err
}
