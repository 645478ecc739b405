package atoll_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

func TestATypeThatTheSetUpLacksIsReportedInTheFirstRun(t *testing.T) {
	t.Parallel()
	type (
		won    struct{}
		trophy struct{}
		absent struct{}
	)
	award := ecs.Serial("award", func(t *ecs.Tick, w *ecs.World) {
		ecs.GetResource[absent](w)
		_, err := ecs.Spawn(w, trophy{})
		t.Check(errors.Join(err, ecs.Push(w, won{})))
	})
	calls := []string{"ecs.Declare(world, ecs.Component[atoll_test.trophy]{})", "ecs.DeclareEvent[atoll_test.won](world)"}
	expectWarnings := func(engine *atoll.Engine, calls ...string) {
		t.Helper()
		check(t, engine.Close(t.Context()))
		warnings := reportsOf(t, engine, ecs.CodeUndeclared)
		if len(warnings) != len(calls) {
			t.Fatalf("got the warnings %v, want %q", warnings, calls)
		}
		for i, call := range calls {
			expect(t, warnings[i], ecs.CodeUndeclared, call)
		}
	}

	journal := atoll.JournalConfig{Dir: t.TempDir()}
	first, _ := openBank(t, journal, award)
	trade(t, first, 3)
	expectWarnings(first, calls...)

	second := bankEngine(t, journal, award)
	_, err := second.Recover(t.Context())
	expect(t, err, ecs.CodeSnapshot, calls...)
	check(t, errors.Join(ecs.Declare(second.World(), ecs.Component[trophy]{}), ecs.DeclareEvent[won](second.World())))
	_, err = second.Recover(t.Context())
	check(t, err)
	trade(t, second, 3)
	expectWarnings(second)

	unsaved, saved := bankEngine(t, atoll.JournalConfig{}, award), bankEngine(t, atoll.JournalConfig{}, award)
	trade(t, unsaved, 3)
	expectWarnings(unsaved)
	trade(t, saved, 3)
	check(t, saved.Save(t.Context(), io.Discard))
	expectWarnings(saved, calls...)

	edit := func(w *ecs.World) error { return ecs.Push(w, won{}) }
	logged, _ := openBank(t, atoll.JournalConfig{Dir: t.TempDir()})
	check(t, logged.Edit(t.Context(), edit))
	expectWarnings(logged, calls[1])
	edited := bankEngine(t, atoll.JournalConfig{})
	trade(t, edited, 1)
	check(t, edited.Edit(t.Context(), edit))
	check(t, edited.Save(t.Context(), io.Discard))
	expectWarnings(edited, calls[1])
}

func TestAJournalWarnsOfAComponentThatCannotBeSaved(t *testing.T) {
	t.Parallel()
	type pointing struct{ At *int }
	engine, _ := openBank(t, atoll.JournalConfig{Dir: t.TempDir()}, ecs.Each1("point", func(*ecs.Tick, ecs.Read[pointing]) {}))
	warnings := reportsOf(t, engine, ecs.CodeComponent)
	if len(warnings) != 1 {
		t.Fatalf("got the warnings %v, want one", warnings)
	}
	expect(t, warnings[0], ecs.CodeComponent, "atoll_test.pointing", "At")
}

func TestARepairNeverComesBetweenASnapshotAndItsLog(t *testing.T) {
	t.Parallel()
	var repairedAt []uint64
	build := func(journal atoll.JournalConfig, version int) *atoll.Engine {
		config := bankConfig(journal)
		config.Migration = ecs.Migration{Version: version, Repair: func(w *ecs.World, _ func(ecs.Entity, string)) error {
			repairedAt = append(repairedAt, w.Tick())
			return ecs.Push(w, opened{-1})
		}}
		engine := newEngine(t, config, bankSystems()...)
		check(t, ecs.DeclareEvent[opened](engine.World()))
		return engine
	}
	dir := t.TempDir()
	engine := build(atoll.JournalConfig{Dir: dir, ChecksumTicks: 1}, 0)
	_, err := engine.Recover(t.Context())
	check(t, err)
	var recording bytes.Buffer
	stop, err := engine.Record(t.Context(), &recording)
	check(t, err)
	trade(t, engine, 3)
	same, newer := crashImage(t, dir), crashImage(t, dir)

	check(t, atoll.Send(engine, deposit{Poison: true}))
	check(t, engine.Step(t.Context()))
	check(t, stop(t.Context()))
	log, err := atoll.OpenRecording(&recording)
	check(t, err)
	_, err = build(atoll.JournalConfig{}, 0).Replay(t.Context(), log)
	if check(t, err); len(repairedAt) > 0 {
		t.Errorf("a restart or a replay repaired at ticks %v", repairedAt)
	}

	_, err = build(atoll.JournalConfig{Dir: same}, 0).Recover(t.Context())
	check(t, err)
	_, err = build(atoll.JournalConfig{Dir: newer, ChecksumTicks: -1}, 1).Recover(t.Context())
	if check(t, err); len(repairedAt) != 2 || repairedAt[0] != 3 || repairedAt[1] != 0 {
		t.Errorf("repairs were at ticks %v; want one after the log, and for a new version one before it", repairedAt)
	}
}

func TestADrainOfWhatAnEditPushedIsLogged(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	engine, _ := openBank(t, atoll.JournalConfig{Dir: dir})
	check(t, engine.Edit(t.Context(), func(w *ecs.World) error { return ecs.Push(w, opened{}) }))
	check(t, engine.View(t.Context(), func(w *ecs.World) error { ecs.Drain[opened](w, nil); return nil }))
	trade(t, engine, 1)
	if recovered, _ := openBank(t, atoll.JournalConfig{Dir: crashImage(t, dir)}); stateSum(t, recovered) != stateSum(t, engine) {
		t.Error("the recovered world differs")
	}
}

func TestAnEditCannotRollAJournalBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	engine, _ := openBank(t, atoll.JournalConfig{Dir: dir})
	var early ecs.State
	trade(t, engine, 1)
	check(t, engine.Capture(t.Context(), &early))
	trade(t, engine, 5)
	expect(t, engine.Edit(t.Context(), func(w *ecs.World) error { return w.Restore(context.Background(), &early) }), ecs.CodeHalted, "restored")
	if _, recovery := openBank(t, atoll.JournalConfig{Dir: crashImage(t, dir)}); recovery.Tick != 6 {
		t.Errorf("6 ticks were acknowledged, and %d came back", recovery.Tick)
	}
}

func TestARowOfBadInputsReplaysTheLogOnce(t *testing.T) {
	t.Parallel()
	const logged, bad = 200, 5
	var runs int
	engine, _ := openBank(t, atoll.JournalConfig{Dir: t.TempDir()}, ecs.Serial("count", func(*ecs.Tick, *ecs.World) { runs++ }))
	trade(t, engine, logged)
	runs = 0
	for range bad {
		check(t, atoll.Send(engine, deposit{Poison: true}))
		check(t, engine.Step(t.Context()))
	}
	if runs >= 2*logged {
		t.Errorf("%d bad inputs cost %d ticks", bad, runs)
	}
}
