package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
)

func TestDerive(t *testing.T) {
	type (
		Weak      struct{ Missing Health }
		Shivering struct{}
	)
	changes := 0
	w := newWorld(t, sharded(2),
		ecs.Derive("weak", func(h Health) (Weak, bool) { return Weak{10 - h}, h < 10 }),
		ecs.Derive2("shiver", func(Weak, Frozen) (Shivering, bool) { return Shivering{}, true }),
		ecs.Each1("count", func(t *ecs.Tick, _ ecs.Changed[Weak]) { changes += t.Len() }))
	e := must(ecs.Spawn(w, Health(10)))
	for _, c := range []struct {
		change func()
		want   string
	}{
		{func() {}, "false 0 false 0"},
		{func() { check(t, ecs.Set(w, e, Health(4))) }, "true 6 false 1"},
		{func() { check(t, ecs.Set(w, e, Frozen{})) }, "true 6 true 1"},
		{func() { check(t, ecs.Set(w, e, Health(3))) }, "true 7 true 2"},
		{func() { check(t, ecs.Set(w, e, Health(12))) }, "false 0 false 2"},
		{func() { check(t, ecs.Set(w, e, Health(1))) }, "true 9 true 3"},
		{func() { ecs.Remove[Health](w, e) }, "false 0 false 3"},
	} {
		c.change()
		step(t, w, 1)
		equal(t, "weak, missing, shivering, changes",
			fmt.Sprint(ecs.Has[Weak](w, e), get[Weak](w, e).Missing, ecs.Has[Shivering](w, e), changes), c.want)
	}
}

func TestEachFinalizerRunsOnceDespitePanics(t *testing.T) {
	var finalized []Health
	w := must(ecs.NewWorld(sharded(2)))
	check(t, ecs.Declare(w, ecs.Component[Health]{Finalize: func(_ ecs.Entity, h Health) {
		if finalized = append(finalized, h); h%4 == 1 {
			panic("jammed")
		}
	}}))
	must(ecs.SpawnAll(w, []Health{0, 1, 2, 3, 4, 5, 6, 7}))
	check(t, w.Add(ecs.Each2("cull", func(t *ecs.Tick, healths ecs.Read[Health], d ecs.Despawner) {
		for i, h := range healths {
			if h < 5 {
				d.Despawn(t.Entity(i))
			}
		}
	})))
	refused(t, w.Step(t.Context(), 1), ecs.CodeHalted, "jammed")
	refused(t, w.Close(t.Context()), ecs.CodeComponent, "finalizer of ecs_test.Health", "jammed")
	check(t, w.Close(t.Context()))
	slices.Sort(finalized)
	equal(t, "finalized", fmt.Sprint(finalized), "[0 1 2 3 4 5 6 7]")
}

func TestLongChainsAndCyclesFallTogether(t *testing.T) {
	w := newWorld(t, ecs.Config{RangeSize: 64})
	root := must(ecs.Spawn(w, Frozen{}))
	last := root
	for range 50_000 {
		last = must(ecs.Spawn(w, ecs.Parent(last)))
	}
	check(t, ecs.Set(w, root, ecs.Parent(last)))
	fan := must(ecs.Spawn(w, Follows{ecs.Relation{Target: last}}))
	w.Despawn(root)
	equal(t, "survivors", fmt.Sprint(slices.Collect(w.Entities())), fmt.Sprint([]ecs.Entity{fan}))
	equal(t, "still follows", ecs.Has[Follows](w, fan), false)
}

func TestSubscriptions(t *testing.T) {
	type Bag struct{ Items []int }
	w := newWorld(t, ecs.Config{})
	e := must(ecs.Spawn(w, Bag{[]int{1}}))
	score, bag := ecs.WatchResource[Score](w), ecs.WatchEntity[Bag](w, e)
	frozen, count := ecs.WatchSelection(w, ecs.With[Frozen]{}), ecs.WatchCount(w)
	updates := func() string {
		step(t, w, 1)
		return poll(score) + poll(bag) + poll(frozen) + poll(count)
	}
	equal(t, "first", updates(), "{1 0 false}{1 {[1]} true}{1 [] true}{1 1 true}")
	equal(t, "unchanged", updates(), "----")
	check(t, ecs.SetResource(w, Score(0)))
	check(t, ecs.Set(w, e, Frozen{}))
	equal(t, "set", updates(), "{3 0 true}-{3 [0v1] true}-")

	// An update that nobody took is replaced, and shares nothing with the world.
	for range 2 {
		get[Bag](w, e).Items[0]++
		step(t, w, 1)
	}
	get[Bag](w, e).Items[0]++
	equal(t, "latest", poll(bag), "{5 {[3]} true}")
	w.Despawn(e)
	equal(t, "despawned", updates(), "-{6 {[]} false}{6 [] true}{6 0 true}")

	bad := ecs.WatchCount(w, ecs.With[body]{})
	score.Close()
	step(t, w, 1)
	refused(t, bad.Err(), ecs.CodeComponent, "bundle")
	check(t, w.Close(t.Context()))
	equal(t, "closed", poll(score)+poll(count)+poll(ecs.WatchCount(w)), "closedclosedclosed")
	check(t, score.Err())
	refused(t, count.Err(), ecs.CodeClosed)
}

func poll[T any](s *ecs.Subscription[T]) string {
	select {
	case update, open := <-s.Updates():
		if !open {
			return "closed"
		}
		return fmt.Sprint(update)
	default:
		return "-"
	}
}

func TestSubscriptionsFromOtherGoroutines(t *testing.T) {
	w := newWorld(t, sharded(2), ecs.Once("grow", func(_ *ecs.Tick, s *ecs.Spawner[Health]) { s.Spawn(1) }))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 50 {
			s := ecs.WatchCount(w, withHealth)
			if update := <-s.Updates(); update.Value != int(update.Tick) {
				t.Errorf("got %v, want one entity for each tick", update)
			}
			s.Close()
		}
	}()
	for {
		select {
		case <-done:
			return
		default:
			step(t, w, 1)
		}
	}
}

func TestLoads(t *testing.T) {
	type Mesh string
	var released []Mesh
	w := newWorld(t, ecs.Config{})
	check(t, ecs.Declare(w, ecs.Component[Mesh]{Finalize: func(_ ecs.Entity, m Mesh) { released = append(released, m) }}))
	e := must(ecs.SpawnAll(w, make([]Health, 7)))
	gate := make(chan struct{})
	load := func(e ecs.Entity, mesh Mesh, err error) {
		check(t, ecs.LoadAsync(w, e, func(context.Context) (Mesh, error) {
			<-gate
			return mesh, err
		}))
	}
	check(t, ecs.Set(w, e[0], Mesh("placeholder")))
	load(e[0], "wanted", nil)
	load(e[1], "despawned", nil)
	load(e[2], "superseded", nil)
	load(e[2], "newer", nil)
	load(e[3], "withdrawn", nil)
	load(e[4], "", errors.New("no such file"))
	check(t, ecs.LoadAsync(w, e[5], func(context.Context) (Mesh, error) { panic("corrupt") }))
	check(t, ecs.LoadAsync(w, e[6], func(ctx context.Context) (Mesh, error) {
		<-ctx.Done()
		return "late", nil
	}))
	w.Despawn(e[1])
	ecs.Remove[ecs.Loading[Mesh]](w, e[3])
	refused(t, ecs.LoadAsync(w, e[1], func(context.Context) (Mesh, error) { return "", nil }), ecs.CodeNotAlive)
	step(t, w, 1)
	equal(t, "mesh while loading", get[Mesh](w, e[0]), "placeholder")

	close(gate)
	for len(released) < 4 || must(w.Count(ecs.With[ecs.Loading[Mesh]]{})) > 1 {
		step(t, w, 1)
	}
	equal(t, "meshes", get[Mesh](w, e[0])+" "+get[Mesh](w, e[2])+get[Mesh](w, e[3]), "wanted newer")
	equal(t, "error", get[ecs.LoadFailed[Mesh]](w, e[4]).Reason, "no such file")
	equal(t, "panic", get[ecs.LoadFailed[Mesh]](w, e[5]).Reason, "panic: corrupt")
	check(t, w.Close(t.Context()))
	slices.Sort(released)
	equal(t, "released", fmt.Sprint(released), "[despawned late newer placeholder superseded wanted withdrawn]")
}

func TestASetThatIsDroppedAfterALoopIsFinalized(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	var gone []Score
	check(t, ecs.Declare(w, ecs.Component[Score]{
		Within: ecs.With[Health]{}, Finalize: func(_ ecs.Entity, s Score) { gone = append(gone, s) },
	}))
	doomed, ownerless := must(ecs.Spawn(w, Health(1))), must(ecs.Spawn(w, Frozen{}))
	for range w.Entities() {
		w.Despawn(doomed)
		check(t, ecs.Set(w, doomed, Score(1)))
		check(t, ecs.Set(w, ownerless, Score(2)))
		break
	}
	// A caller that is told of the refusal keeps its value.
	refused(t, ecs.Set(w, doomed, Score(3)), ecs.CodeNotAlive)
	equal(t, "finalized", fmt.Sprint(gone), "[1 2]")
}

func TestCloseFinalizesTheCommandsOfAFailedTick(t *testing.T) {
	for cause, fail := range map[string]bool{"panic": true, "max_entities": false} {
		w := newWorld(t, ecs.Config{MaxEntities: 1})
		var gone []string
		check(t, ecs.Declare(w, ecs.Component[Score]{Finalize: func(e ecs.Entity, s Score) { gone = append(gone, fmt.Sprint(e, s)) }}))
		e := must(ecs.Spawn(w, Health(1)))
		check(t, w.Add(ecs.Each2("open", func(_ *ecs.Tick, spawner ecs.Spawner[Score], adder ecs.Adder[Score]) {
			adder.Add(spawner.Spawn(1), 2)
			adder.Add(e, 3)
			if fail {
				panic("no more")
			}
		}, ecs.With[Health]{})))
		refused(t, w.Step(t.Context(), 1), ecs.CodeHalted, cause)
		check(t, w.Close(t.Context()))
		equal(t, "finalized", fmt.Sprint(gone), "[0v0 1 0v0 2 0v1 3]")
	}
}

func TestALaterSystemMissesWhatWentWithItsOwner(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	check(t, ecs.Declare(w, ecs.Component[Frozen]{Within: ecs.With[Health]{}}))
	check(t, ecs.Set(w, must(ecs.Spawn(w, Health(1))), Frozen{}))
	seen := 0
	check(t, w.Add(
		ecs.Each1("strip", func(t *ecs.Tick, r ecs.Remover[Health]) { r.Remove(t.Entity(0)) }, ecs.With[Health]{}),
		ecs.Each1("count", func(t *ecs.Tick, _ ecs.With[Frozen]) { seen += t.Len() })))
	step(t, w, 1)
	equal(t, "rows", seen, 0)
}
