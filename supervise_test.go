package atoll_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

func TestAPassingFailureCostsNothing(t *testing.T) {
	t.Parallel()
	straight := bankEngine(t, atoll.JournalConfig{})
	trade(t, straight, 10)

	var live int
	engine, _ := openBank(t, atoll.JournalConfig{Dir: t.TempDir()}, ecs.Serial("flaky", func(_ *ecs.Tick, w *ecs.World) {
		if !w.Replaying() {
			if live++; live == 6 {
				panic("once")
			}
		}
	}))
	trade(t, engine, 10)
	if stateSum(t, engine) != stateSum(t, straight) || live != 11 {
		t.Errorf("the restarted run differs, or its %d live ticks are not 11", live)
	}
	if restarts := reportsOf(t, engine, atoll.CodeRestarted); len(restarts) != 1 {
		t.Errorf("restarts: %v", restarts)
	}
}

func TestCulpritsAreSetAsideAndTheRestApplyOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	engine, _ := openBank(t, atoll.JournalConfig{Dir: dir, ChecksumTicks: 1})
	var recording bytes.Buffer
	stop, err := engine.Record(t.Context(), &recording)
	check(t, err)
	straight := bankEngine(t, atoll.JournalConfig{})
	trade(t, engine, 3)
	trade(t, straight, 3)

	poisoned := map[int]bool{100: true, 117: true, 118: true, 139: true}
	receipts := map[int]*atoll.Receipt{}
	for id := 100; id < 140; id++ {
		receipts[id], err = atoll.SubmitAsync(engine, deposit{ID: id, Memo: []byte{9}, Poison: poisoned[id]})
		if check(t, err); !poisoned[id] {
			check(t, atoll.Send(straight, deposit{ID: id, Memo: []byte{9}}))
		}
	}
	check(t, errors.Join(engine.Step(t.Context()), straight.Step(t.Context())))
	for id, receipt := range receipts {
		if tick, err := receipt.Wait(t.Context()); poisoned[id] {
			expect(t, err, atoll.CodeSetAside, "tick 4", "poisoned deposit", "deposit")
		} else if tick != 4 || err != nil {
			t.Errorf("deposit %d has tick %d and %v", id, tick, err)
		}
	}

	recovered, _ := openBank(t, atoll.JournalConfig{Dir: crashImage(t, dir)})
	check(t, stop(t.Context()))
	replayed, _, err := replayBank(t, recording.Bytes())
	check(t, err)
	for _, other := range []*atoll.Engine{engine, recovered, replayed} {
		if stateSum(t, other) != stateSum(t, straight) {
			t.Error("the world differs from one that never had the culprits")
		}
	}

	text, err := os.ReadFile(filesIn(t, dir, "*.aside.json")[0])
	check(t, err)
	var kept []struct {
		Tick, Sequence int
		Fields         map[string]string
	}
	check(t, json.Unmarshal(text, &kept))
	if len(kept) != 4 || kept[1].Tick != 4 || kept[1].Sequence != 18 || kept[1].Fields[".ID"] != "117" {
		t.Errorf("the store keeps %+v", kept)
	}
	if reports := reportsOf(t, engine, atoll.CodeSetAside); len(reports) != 4 {
		t.Errorf("reports: %v", reports)
	}
}

func TestOfTwoInputsThatClashTheLaterIsSetAside(t *testing.T) {
	t.Parallel()
	type claim struct{ Seat int }
	engine, _ := openBank(t, atoll.JournalConfig{Dir: t.TempDir()}, ecs.OnInput("claim", func(t *ecs.Tick, w *ecs.World, c claim) {
		if held, _ := ecs.GetResource[claim](w); held == c {
			panic("taken")
		}
		t.Check(ecs.SetResource(w, c))
	}))
	first, err := atoll.SubmitAsync(engine, claim{1})
	check(t, err)
	second, err := atoll.SubmitAsync(engine, claim{1})
	check(t, errors.Join(err, engine.Step(t.Context())))
	_, err = first.Wait(t.Context())
	check(t, err)
	_, err = second.Wait(t.Context())
	expect(t, err, atoll.CodeSetAside, "taken")
}

func TestATickThatNoInputFailsHaltsAfterItsRestarts(t *testing.T) {
	t.Parallel()
	for restarts, want := range map[int]int{-1: 1, 2: 3, 0: 4} {
		dir, runs := t.TempDir(), 0
		engine, _ := openBank(t, atoll.JournalConfig{Dir: dir, MaxRestarts: restarts}, ecs.Serial("broken", func(_ *ecs.Tick, w *ecs.World) {
			if w.Tick() == 3 {
				if !w.Replaying() {
					runs++
				}
				panic("always")
			}
		}))
		trade(t, engine, 3)
		receipt, err := atoll.SubmitAsync(engine, deposit{ID: 9})
		check(t, err)
		expect(t, engine.Run(t.Context()), ecs.CodeHalted, "broken", "always")
		_, err = receipt.Wait(t.Context())
		expect(t, err, ecs.CodeHalted)
		expect(t, atoll.Send(engine, deposit{}), ecs.CodeHalted)
		check(t, engine.Close(t.Context()))
		if _, recovery := openBank(t, atoll.JournalConfig{Dir: dir}); runs != want || recovery.Tick != 3 {
			t.Errorf("restarts = %d: the tick ran %d times, and the store is at tick %d", restarts, runs, recovery.Tick)
		}
	}
}

func TestRunAndSubmitGoOnThroughRestarts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	engine, _ := openBank(t, atoll.JournalConfig{Dir: dir, CheckpointTicks: 200, ChecksumTicks: 50})
	ctx, cancel := context.WithCancel(t.Context())
	result := start(ctx, engine)
	const senders, each = 4, 25
	ticks := make([]uint64, senders*each)
	var group sync.WaitGroup
	for sender := range senders {
		group.Go(func() {
			for id := sender * each; id < (sender+1)*each; id++ {
				var err error
				poison := id%10 == 3
				if ticks[id], err = atoll.Submit(ctx, engine, deposit{ID: id, Poison: poison}); poison != errors.Is(err, atoll.CodeSetAside) || !poison && err != nil {
					t.Errorf("deposit %d: %v", id, err)
				}
			}
		})
	}
	group.Wait()
	cancel()
	check(t, <-result)
	accounts := accountsOf(t, engine)
	for id, tick := range ticks {
		if accounts[id] != tick {
			t.Errorf("deposit %d was acknowledged at tick %d, and applied at %d", id, tick, accounts[id])
		}
	}
}

func TestDrainedEventsAreNotADivergenceAndDoNotComeTwiceInARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	engine, _ := openBank(t, atoll.JournalConfig{Dir: dir, ChecksumTicks: 1})
	var recording bytes.Buffer
	stop, err := engine.Record(t.Context(), &recording)
	check(t, err)
	var seen []opened
	for id := range 6 {
		check(t, atoll.Send(engine, deposit{ID: -1, Poison: true}))
		trade(t, engine, 1)
		if id%3 != 0 {
			seen = ecs.Drain(engine.World(), seen)
		}
	}
	for i, event := range seen {
		if event.ID != i+1 || len(seen) != 6 {
			t.Fatalf("drained %v", seen)
		}
	}
	check(t, stop(t.Context()))
	replayed, _, err := replayBank(t, recording.Bytes())
	if check(t, err); stateSum(t, replayed) != stateSum(t, engine) {
		t.Error("the replay lacks the last drain")
	}

	// The last drain had no tick after it to be logged with.
	recovered, _ := openBank(t, atoll.JournalConfig{Dir: crashImage(t, dir)})
	if again := ecs.Peek[opened](recovered.World()); len(again) != 1 || again[0].ID != 6 {
		t.Errorf("after a crash the events are %v", again)
	}
}

func TestWhatASystemSendsIsNotSentAgainInAReplay(t *testing.T) {
	t.Parallel()
	var engine *atoll.Engine
	echo := ecs.OnInput("echo", func(t *ecs.Tick, _ *ecs.World, in deposit) {
		if in.ID > 0 {
			t.Check(atoll.Send(engine, deposit{ID: -in.ID}))
		}
	})
	engine, _ = openBank(t, atoll.JournalConfig{Dir: t.TempDir()}, echo)
	trade(t, engine, 3)
	check(t, atoll.Send(engine, deposit{Poison: true}))
	for range 3 {
		check(t, engine.Step(t.Context()))
	}
	if accounts := accountsOf(t, engine); len(accounts) != 6 {
		t.Errorf("the accounts are %v", accounts)
	}
}
