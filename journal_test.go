package atoll_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

func TestRecoveryGoesOnAsIfNothingHadHappened(t *testing.T) {
	t.Parallel()
	straight := bankEngine(t, atoll.JournalConfig{})
	trade(t, straight, 40)

	dir := t.TempDir()
	first, recovery := openBank(t, atoll.JournalConfig{Dir: dir, ChecksumTicks: 4})
	if recovery.Found {
		t.Error("found a world in an empty directory")
	}
	trade(t, first, 10)
	check(t, first.Checkpoint(t.Context()))
	trade(t, first, 15)

	second, recovery := openBank(t, atoll.JournalConfig{Dir: crashImage(t, dir)})
	want := atoll.Replayed{Tick: 25, Ticks: 15, Inputs: 15, Checksums: 4}
	if !recovery.Found || recovery.Snapshot != 10 || recovery.Replayed != want || second.SafeTick() != 25 {
		t.Errorf("recovered %+v", recovery)
	}
	trade(t, second, 15)
	if stateSum(t, second) != stateSum(t, straight) {
		t.Error("the recovered run differs from one that never stopped")
	}
}

func TestCloseAppliesLastInputsAndLeavesNothingToReplay(t *testing.T) {
	t.Parallel()
	journal := atoll.JournalConfig{Dir: t.TempDir()}
	engine, _ := openBank(t, journal)
	receipt, err := atoll.SubmitAsync(engine, deposit{ID: 7})
	check(t, err)
	_, err = bankEngine(t, journal).Recover(t.Context())
	expect(t, err, atoll.CodeLocked, journal.Dir)
	check(t, engine.Close(t.Context()))
	if tick, err := receipt.Wait(t.Context()); tick != 1 || err != nil {
		t.Errorf("the receipt has tick %d and %v", tick, err)
	}
	expect(t, engine.AwaitSafe(t.Context(), 2), atoll.CodeClosed)

	again, recovery := openBank(t, journal)
	if recovery.Snapshot != 1 || recovery.Ticks != 0 || accountsOf(t, again)[7] != 1 {
		t.Errorf("recovered %+v", recovery)
	}
}

func TestJournalRulesOutWhatItCouldNotRepeat(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{Dir: t.TempDir()})
	expect(t, engine.Step(t.Context()), atoll.CodeJournal, "call Recover")
	expect(t, engine.Checkpoint(t.Context()), atoll.CodeJournal, "call Recover")
	_, err := engine.Recover(t.Context())
	check(t, err)
	_, err = engine.Recover(t.Context())
	expect(t, err, atoll.CodeJournal, "already")

	var state ecs.State
	check(t, engine.Capture(t.Context(), &state))
	expect(t, engine.Restore(t.Context(), &state), atoll.CodeJournal, "Fork")
	fork, err := engine.Fork(t.Context(), func(e *atoll.Engine) error { return e.Add(bankSystems()...) })
	check(t, err)
	check(t, errors.Join(fork.Step(t.Context()), fork.Restore(t.Context(), &state), fork.Close(t.Context())))
	check(t, engine.World().Step(t.Context(), 1))
	expect(t, engine.Step(t.Context()), atoll.CodeJournal, "without its engine")

	pointed := bankEngine(t, atoll.JournalConfig{Dir: t.TempDir()}, ecs.OnInput("x", func(*ecs.Tick, *ecs.World, oneWay) {}))
	_, err = pointed.Recover(t.Context())
	expect(t, err, ecs.CodeComponent, "oneWay")

	_, err = atoll.New(atoll.Config{Journal: atoll.JournalConfig{Durable: true}})
	if err == nil || !strings.Contains(err.Error(), "needs a dir") {
		t.Errorf("durable without a store gave %v", err)
	}
}

func TestAnEditSurvivesRestartsAndCrashes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	engine, _ := openBank(t, atoll.JournalConfig{Dir: dir})
	trade(t, engine, 3)
	check(t, engine.Edit(t.Context(), func(w *ecs.World) error {
		_, err := ecs.Spawn(w, account{ID: -1, Opened: 3})
		return err
	}))
	trade(t, engine, 1)
	image := crashImage(t, dir)
	check(t, atoll.Send(engine, deposit{Poison: true}))
	trade(t, engine, 2)
	recovered, _ := openBank(t, atoll.JournalConfig{Dir: crashImage(t, dir)})
	if accountsOf(t, engine)[-1] != 3 || stateSum(t, recovered) != stateSum(t, engine) {
		t.Error("the edit is lost")
	}

	alterFile(t, filesIn(t, image, "*.snapshot")[1], flipMiddle)
	_, err := bankEngine(t, atoll.JournalConfig{Dir: image}).Recover(t.Context())
	expect(t, err, atoll.CodeDiverged, "after tick 4")
}

type oneWay struct{ n *int }

func (o oneWay) MarshalBinary() ([]byte, error) { return []byte{byte(*o.n)}, nil }

// edits alters files by their place in a list. A nil function removes one.
type edits map[int]func([]byte) []byte

func (all edits) apply(t *testing.T, files []string) {
	for i, alter := range all {
		if alter == nil {
			check(t, os.Remove(files[i]))
		} else {
			alterFile(t, files[i], alter)
		}
	}
}

func TestRecoveryFromDamage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	engine, _ := openBank(t, atoll.JournalConfig{Dir: dir})
	trade(t, engine, 5)
	check(t, engine.Checkpoint(t.Context()))
	trade(t, engine, 5)
	cut := func(data []byte) []byte { return data[:len(data)-3] }
	zeros := func(data []byte) []byte { return append(data, make([]byte, 4096)...) }
	flipLast := func(data []byte) []byte { data[len(data)-6] ^= 1; return data }

	for name, test := range map[string]struct {
		snapshots, logs edits
		tick            uint64
		err             error
	}{
		"torn tail":                     {logs: edits{1: cut}, tick: 9},
		"tail of zeros":                 {logs: edits{1: zeros}, tick: 10},
		"torn header":                   {logs: edits{1: func(data []byte) []byte { return data[:5] }}, tick: 5},
		"damage in the middle":          {logs: edits{1: flipMiddle}, err: atoll.CodeLog},
		"damage in the last record":     {logs: edits{1: flipLast}, err: atoll.CodeLog},
		"damage in a log not needed":    {logs: edits{0: flipMiddle}, tick: 10},
		"newest snapshot damaged":       {snapshots: edits{1: flipMiddle}, tick: 10},
		"newest snapshot gone":          {snapshots: edits{1: nil}, tick: 10},
		"and the log before it cut":     {snapshots: edits{1: flipMiddle}, logs: edits{0: cut}, err: atoll.CodeLog},
		"and the log before it gone":    {snapshots: edits{1: flipMiddle}, logs: edits{0: nil}, err: atoll.CodeLog},
		"and the log stops short of it": {snapshots: edits{1: flipMiddle}, logs: edits{0: cut, 1: nil}, err: atoll.CodeLog},
		"both snapshots damaged":        {snapshots: edits{0: cut, 1: flipMiddle}, err: ecs.CodeSnapshot},
		"a log and no snapshot":         {snapshots: edits{0: nil, 1: nil}, err: atoll.CodeLog},
	} {
		t.Run(name, func(t *testing.T) {
			image := crashImage(t, dir)
			test.snapshots.apply(t, filesIn(t, image, "*.snapshot"))
			test.logs.apply(t, filesIn(t, image, "*.log"))
			before := filesIn(t, image, "*")
			engine := bankEngine(t, atoll.JournalConfig{Dir: image})
			recovery, err := engine.Recover(t.Context())
			if test.err != nil {
				expect(t, err, test.err)
				if len(filesIn(t, image, "*")) != len(before) || len(accountsOf(t, engine)) > 0 || engine.Step(t.Context()) == nil {
					t.Error("a recovery that failed has changed the store or the world, or lets the world run")
				}
				return
			}
			check(t, err)
			if recovery.Tick != test.tick || len(accountsOf(t, engine)) != int(test.tick) {
				t.Errorf("recovered %+v", recovery)
			}
			trade(t, engine, 2)
			if _, next := openBank(t, atoll.JournalConfig{Dir: crashImage(t, image)}); next.Tick != test.tick+2 || next.Damaged != nil {
				t.Errorf("the next recovery gave %+v", next)
			}
			if warned := len(reportsOf(t, engine, ecs.CodeSnapshot)); warned != len(recovery.Damaged) || (warned == 1) != (test.snapshots[1] != nil) {
				t.Errorf("%d warnings for %v", warned, recovery.Damaged)
			}
		})
	}
}

func TestCheckpointsRunOffTheTickOneAtATimeAndArePruned(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var gate sync.RWMutex
	var puts atomic.Int32
	store := newHookedStore(t, dir, func(name string, _ bool) error {
		if !isLog(name) {
			puts.Add(1)
			gate.RLock()
			defer gate.RUnlock()
		}
		return nil
	})
	engine, _ := openBank(t, atoll.JournalConfig{Store: store, CheckpointTicks: 3})
	gate.Lock()
	trade(t, engine, 30)
	begun := puts.Load()
	gate.Unlock()
	if begun > 2 {
		t.Errorf("%d checkpoints began while one was stuck", begun-2)
	}
	for range 3 {
		trade(t, engine, 1)
		check(t, engine.Checkpoint(t.Context()))
	}
	if snapshots, logs := filesIn(t, dir, "*.snapshot"), filesIn(t, dir, "*.log"); len(snapshots) != 2 || len(logs) > 1 || puts.Load() < 5 {
		t.Errorf("after %d checkpoints the store has %v and %v", puts.Load(), snapshots, logs)
	}
}

func TestDurableAcknowledgesAfterOneSyncForManyTicks(t *testing.T) {
	t.Parallel()
	entered, leave := make(chan bool, 100), make(chan struct{})
	store := newHookedStore(t, t.TempDir(), func(name string, sync bool) error {
		if isLog(name) {
			entered <- sync
			<-leave
		}
		return nil
	})
	engine, _ := openBank(t, atoll.JournalConfig{Store: store, Durable: true, Linger: time.Hour})
	var receipts []*atoll.Receipt
	for id := range 20 {
		receipt, err := atoll.SubmitAsync(engine, deposit{ID: id})
		check(t, errors.Join(err, engine.Step(t.Context())))
		if receipts = append(receipts, receipt); id == 0 && !<-entered {
			t.Error("a durable write was not synced")
		}
	}
	select {
	case <-receipts[0].Done():
		t.Error("acknowledged before the sync")
	default:
	}
	if engine.SafeTick() != 0 {
		t.Errorf("tick %d is safe before the sync", engine.SafeTick())
	}
	close(leave)
	for i, receipt := range receipts {
		if tick, err := receipt.Wait(t.Context()); tick != uint64(i+1) || err != nil {
			t.Errorf("input %d has tick %d and %v", i, tick, err)
		}
	}
	if len(entered) != 1 {
		t.Errorf("19 ticks took %d writes", len(entered))
	}
	check(t, engine.Step(t.Context()))
	check(t, engine.AwaitSafe(t.Context(), 21)) // An empty tick does not linger when it is awaited.
}

func TestAFullBacklogHoldsTicksBack(t *testing.T) {
	t.Parallel()
	leave := make(chan struct{})
	store := newHookedStore(t, t.TempDir(), func(name string, _ bool) error {
		if isLog(name) {
			<-leave
		}
		return nil
	})
	engine, _ := openBank(t, atoll.JournalConfig{Store: store, BacklogBytes: 100})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	var err error
	for err == nil {
		err = engine.Step(ctx)
	}
	ran := engine.World().Tick()
	close(leave)
	expect(t, err, context.DeadlineExceeded)
	if ran > 20 {
		t.Errorf("%d ticks ran ahead of the store", ran)
	}
	trade(t, engine, 3)
}

var errDiskFull = errors.New("no space left")

func TestAWriteThatFailsHaltsAndLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	for failing := range int32(12) {
		dir := t.TempDir()
		var writes atomic.Int32
		store := newHookedStore(t, dir, func(string, bool) error {
			if writes.Add(1) > failing+1 {
				return errDiskFull
			}
			return nil
		})
		engine, _ := openBank(t, atoll.JournalConfig{Store: store, CheckpointTicks: 2})
		acknowledged := map[int]uint64{}
		var err error
		for id := 0; err == nil; id++ {
			var receipt *atoll.Receipt
			if receipt, err = atoll.SubmitAsync(engine, deposit{ID: id}); err == nil {
				_ = engine.Step(t.Context()) // The receipt must tell.
				acknowledged[id], err = receipt.Wait(t.Context())
			}
		}
		expect(t, err, errDiskFull, "could not write")
		expect(t, engine.Step(t.Context()), ecs.CodeHalted, "no space left")
		expect(t, atoll.Send(engine, deposit{}), errDiskFull)
		expect(t, engine.AwaitSafe(t.Context(), 1000), errDiskFull)
		expect(t, engine.Close(t.Context()), errDiskFull)
		checkSurvivors(t, dir, acknowledged)
	}
}

// checkSurvivors recovers a copy of a directory, which must have every input at
// the tick that acknowledged it, and no damaged snapshot.
func checkSurvivors(t *testing.T, dir string, acknowledged map[int]uint64) atoll.Recovery {
	t.Helper()
	for _, path := range filesIn(t, dir, "[^.]*.snapshot") {
		data, err := os.ReadFile(path)
		check(t, err)
		_, err = ecs.ReadSnapshot(bytes.NewReader(data))
		check(t, err)
	}
	image := crashImage(t, dir)
	engine, recovery := openBank(t, atoll.JournalConfig{Dir: image})
	accounts := accountsOf(t, engine)
	for id, tick := range acknowledged {
		if tick != 0 && accounts[id] != tick {
			t.Fatalf("deposit %d was acknowledged at tick %d, and recovered at %d", id, tick, accounts[id])
		}
	}
	if left := filesIn(t, image, ".*"); len(left) > 0 {
		t.Errorf("recovery left %v", left)
	}
	check(t, errors.Join(engine.Close(t.Context()), os.RemoveAll(image)))
	return recovery
}

func TestSubmitWithoutAJournal(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{})
	result := start(t.Context(), engine)
	tick, err := atoll.Submit(t.Context(), engine, deposit{ID: 1})
	check(t, err)
	if accountsOf(t, engine)[1] != tick || engine.SafeTick() < tick {
		t.Errorf("acknowledged tick %d, but the accounts are %v", tick, accountsOf(t, engine))
	}
	_, err = atoll.Submit(t.Context(), engine, "of no system")
	expect(t, err, ecs.CodeSchedule)
	_, err = atoll.Submit(t.Context(), engine, deposit{Poison: true})
	expect(t, err, ecs.CodeHalted, "poisoned")
	expect(t, <-result, ecs.CodeHalted)
	expect(t, engine.AwaitSafe(t.Context(), engine.SafeTick()+1), ecs.CodeHalted)
}

func TestSubmitFromAViewIsRefused(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{})
	expect(t, engine.View(t.Context(), func(*ecs.World) error {
		_, err := atoll.Submit(t.Context(), engine, deposit{})
		return err
	}), atoll.CodeNested)
}

func TestALoggedTickAllocatesNothing(t *testing.T) {
	type nudge struct {
		By   float64
		Note string
	}
	engine, _ := openBank(t, atoll.JournalConfig{Dir: t.TempDir(), ChecksumTicks: -1, CheckpointTicks: 1 << 30},
		ecs.OnInput("nudge", func(*ecs.Tick, *ecs.World, nudge) {}))
	trade(t, engine, 10)
	tick := func() {
		if err := errors.Join(atoll.Send(engine, nudge{1, "up"}), engine.Step(context.Background())); err != nil {
			t.Fatal(err)
		}
	}
	for range 1000 {
		tick()
	}
	if allocations := testing.AllocsPerRun(2000, tick); allocations != 0 {
		t.Errorf("%v allocations a tick", allocations)
	}
}

func TestDirKeepsToItself(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{".gitignore", "notes.txt"} {
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	store := newHookedStore(t, dir, func(string, bool) error { return nil })
	expect(t, store.Append(t.Context(), "../outside", nil, false), os.ErrInvalid)
	check(t, store.Delete(t.Context(), "absent"))
	engine, _ := openBank(t, atoll.JournalConfig{Store: store, Keep: 1})
	check(t, engine.Close(t.Context()))
	if files := filesIn(t, dir, "*"); len(files) != 4 {
		t.Errorf("want both files, the lock and a snapshot; got %v", files)
	}
}
