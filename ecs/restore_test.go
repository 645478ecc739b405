package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/internal/debug"
)

func TestARunGoesOnAsIfItHadNotStopped(t *testing.T) {
	const ticks = 24
	straight, moved := newColony(t, sharded(1)).found(t), newColony(t, sharded(3)).found(t)
	for tick := range ticks {
		next := newColony(t, sharded(2+tick%4))
		if tick%2 == 0 {
			check(t, loadInto(t, next.World, save(t, moved.World), ecs.Migration{}))
		} else {
			check(t, next.Restore(t.Context(), capture(t, moved.World)))
		}
		step(t, moved.World, 2) // The copy must share nothing with it.
		moved = next
		step(t, moved.World, 1)
		step(t, straight.World, 1)
		sameState(t, fmt.Sprint("tick ", tick), moved.World, straight.World)
	}
	if moved.Len() < 20 || len(moved.outside) != ticks {
		t.Fatalf("%d ants lived through %d ticks", moved.Len(), len(moved.outside))
	}
	equal(t, "next handle", must(ecs.Spawn(moved.World, Health(2))), must(ecs.Spawn(straight.World, Health(2))))
	sameState(t, "after a spawn of a type that only one had met", moved.World, straight.World)
}

func TestRollbackRepeatsItself(t *testing.T) {
	c, straight := newColony(t, sharded(3)).found(t), newColony(t, sharded(1)).found(t)
	var state ecs.State
	for range 70 { // More than a stamp has bits.
		check(t, c.Capture(t.Context(), &state))
		check(t, c.Restore(t.Context(), &state))
	}
	for range 10 {
		check(t, c.Capture(t.Context(), &state))
		step(t, c.World, 8)
		ahead := slices.Collect(c.Entities())
		for range 2 {
			check(t, c.Restore(t.Context(), &state))
			equal(t, "tick", c.Tick(), state.Tick())
			step(t, c.World, 8)
			equal(t, "handles", fmt.Sprint(slices.Collect(c.Entities())), fmt.Sprint(ahead))
		}
		check(t, c.Restore(t.Context(), &state))
		step(t, c.World, 2)
		step(t, straight.World, 2)
		sameState(t, "after rollbacks", c.World, straight.World)
	}
}

func TestLookingDoesNotShowInASnapshot(t *testing.T) {
	watched, alone := newColony(t, sharded(2)).found(t), newColony(t, sharded(2)).found(t)
	query := must(ecs.NewQuery[ecs.Changed[Queen]](watched.World))
	changed := func() (n int) {
		for range query.Rows() {
			n++
		}
		return n
	}
	for range 6 {
		changed()
		step(t, watched.World, 1)
		step(t, alone.World, 1)
	}
	sameState(t, "watched", watched.World, alone.World)
	equal(t, "changed before a restore", changed(), 0)
	check(t, watched.Restore(t.Context(), capture(t, watched.World)))
	equal(t, "changed after it", changed(), 3)
	equal(t, "and then", changed(), 0)
}

func TestRestoreRevivesAHaltedWorld(t *testing.T) {
	for name, failing := range map[string]func(*bool) ecs.System{
		"in a stage": func(broken *bool) ecs.System {
			return ecs.Each2("fail", func(t *ecs.Tick, _ ecs.Read[Ant], lay ecs.Spawner[Position]) {
				if lay.Spawn(Position{}); *broken && t.Entity(0).Index() > 4 {
					panic("broken")
				}
			})
		},
		"in a loop": func(broken *bool) ecs.System {
			return ecs.Serial("fail", func(_ *ecs.Tick, w *ecs.World) {
				for e := range w.Entities() {
					if *broken {
						must(ecs.Spawn(w, Position{}))
						w.Despawn(e)
						panic("broken")
					}
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, straight := newColony(t, sharded(3)).found(t), newColony(t, sharded(1)).found(t)
			broken := false
			check(t, c.Add(failing(&broken)))
			check(t, straight.Add(failing(new(false))))
			step(t, c.World, 5)
			state := capture(t, c.World)
			broken = true
			refused(t, c.Step(t.Context(), 1), ecs.CodeHalted, "broken")
			refused(t, c.Capture(t.Context(), new(ecs.State)), ecs.CodeHalted)
			broken = false
			check(t, c.Restore(t.Context(), state))
			step(t, c.World, 5)
			step(t, straight.World, 10)
			sameState(t, "revived", c.World, straight.World)
		})
	}
}

func TestColumnsOnADeviceAreSavedAndRestored(t *testing.T) {
	w := newWorld(t, sharded(2), ecs.OnKernel("heal", &device{}))
	e := must(ecs.Spawn(w, scored{Score: 2}))
	step(t, w, 3)
	file := save(t, w)
	step(t, w, 5)
	check(t, loadInto(t, w, file, ecs.Migration{}))
	step(t, w, 1)
	equal(t, "health", get[Health](w, e), 8)
}

type (
	Wired  struct{ Inner struct{ Port *int } }
	Linked struct {
		Home  *url.URL
		Cache *int `atoll:"transient"`
	}
)

func TestWhatCannotBeSavedIsNamed(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	e := must(ecs.Spawn(w, Wired{}))
	var state ecs.State
	refused(t, w.Capture(t.Context(), &state), ecs.CodeComponent, "ecs_test.Wired", ".Inner.Port")
	refused(t, w.Restore(t.Context(), &state), ecs.CodeMisuse, "empty")
	w.Despawn(e)
	check(t, ecs.SetResource(w, Wired{}))
	refused(t, w.Capture(t.Context(), &state), ecs.CodeComponent, "resource ecs_test.Wired", ".Inner.Port")
}

func TestCodecsAndTransientFields(t *testing.T) {
	w, cache := newWorld(t, ecs.Config{}), new(7)
	e := must(ecs.Spawn(w, Linked{must(url.Parse("atoll://a/b")), cache}))
	check(t, ecs.SetResource(w, Linked{Cache: cache}))
	state, file := capture(t, w), save(t, w)
	get[Linked](w, e).Home.Host = "changed"
	check(t, w.Restore(t.Context(), state))
	equal(t, "after a rollback", fmt.Sprint(get[Linked](w, e).Home, get[Linked](w, e).Cache == cache), "atoll://a/b true")
	check(t, loadInto(t, w, file, ecs.Migration{}))
	equal(t, "after a load", fmt.Sprint(get[Linked](w, e).Home, get[Linked](w, e).Cache), "atoll://a/b <nil>")
	resource, _ := ecs.GetResource[Linked](w)
	equal(t, "a resource keeps what its set-up gave it", resource.Cache, cache)
}

type fragile struct{ n *uint8 }

func (f *fragile) MarshalBinary() ([]byte, error) { return []byte{*f.n}, nil }

func (f *fragile) UnmarshalBinary(data []byte) error {
	f.n = new(data[0])
	return nil
}

func TestAPanicWhileCopyingIsAnError(t *testing.T) {
	w, calm := newWorld(t, ecs.Config{}), true
	check(t, ecs.Keep(w, "nervous", func(context.Context) (int, error) {
		if !calm {
			panic("in get")
		}
		return 0, nil
	}, func(context.Context, int) error { panic("in set") }))
	refused(t, w.Restore(t.Context(), capture(t, w)), ecs.CodeSnapshot, "nervous", "in set")
	check(t, ecs.SetResource(w, fragile{}))
	if err := w.Capture(t.Context(), new(ecs.State)); err == nil {
		t.Error("a codec that panics went unnoticed")
	}
	calm = false
	refused(t, w.Capture(t.Context(), new(ecs.State)), ecs.CodeComponent, "nervous", "in get")
}

func TestResourcesThatAStateLacks(t *testing.T) {
	w, other := newWorld(t, ecs.Config{}), newWorld(t, ecs.Config{})
	state := capture(t, w)
	for world, stays := range map[*ecs.World]bool{w: false, other: true} {
		check(t, ecs.SetResource(world, Score(1)))
		check(t, ecs.Push(world, Hatched{}))
		check(t, world.Restore(t.Context(), state))
		_, ok := ecs.GetResource[Score](world)
		equal(t, "the resource stays", ok, stays)
		equal(t, "events", len(ecs.Peek[Hatched](world)), 0)
	}
}

func TestARefusedRestoreChangesNothing(t *testing.T) {
	c, refuse := newColony(t, sharded(2)).found(t), false
	check(t, ecs.Keep(c.World, "picky", func(context.Context) (int, error) { return 0, nil }, func(context.Context, int) error {
		if refuse {
			return errors.New("not now")
		}
		return nil
	}))
	state := capture(t, c.World)
	step(t, c.World, 4)
	before := save(t, c.World)
	refuse = true
	refused(t, c.Restore(t.Context(), state), ecs.CodeSnapshot, "picky", "not now")
	refused(t, c.Restore(t.Context(), capture(t, newWorld(t, ecs.Config{}))), ecs.CodeSnapshot, "range_size")
	equal(t, "snapshot", string(save(t, c.World)), string(before))
	refused(t, newWorld(t, sharded(1)).Restore(t.Context(), capture(t, c.World)), ecs.CodeSnapshot, "lacks")

	config := sharded(1)
	config.MaxEntities = 5
	refused(t, loadInto(t, newColony(t, config).World, before, ecs.Migration{}), ecs.CodeLimit, "max_entities")
}

type diarist struct{ pages []string }

func TestAnActorsStateIsKept(t *testing.T) {
	system := must(actors.NewSystem(actors.Config{}))
	defer func() { check(t, system.Close(t.Context())) }()
	ref := must(actors.Spawn(system, "diarist", func() *diarist { return &diarist{} }))
	write := func(page string) string {
		return must(actors.Ask(t.Context(), ref, func(d *diarist, _ *actors.Context, page string) (string, error) {
			d.pages = append(d.pages, page)
			return fmt.Sprint(d.pages), nil
		}, page))
	}
	w := newWorld(t, ecs.Config{})
	check(t, ecs.KeepActor(w, "diary", ref, func(d *diarist) *[]string { return &d.pages }))
	write("one")
	file := save(t, w)
	write("two")
	check(t, loadInto(t, w, file, ecs.Migration{}))
	equal(t, "pages", write("three"), "[one three]")
}

func TestCaptureAndRestoreAllocateNothing(t *testing.T) {
	if debug.Enabled {
		t.Skip("a debug build allocates")
	}
	w := newWorld(t, ecs.Config{Shards: 2, RangeSize: 256, Inline: -1},
		ecs.Each2("see", func(*ecs.Tick, ecs.Changed[Position], ecs.Reduce[Score]) {}))
	must(ecs.SpawnAll(w, make([]body, 1000)))
	step(t, w, 1)
	state := capture(t, w)
	equal(t, "allocations", testing.AllocsPerRun(20, func() {
		check(t, w.Capture(t.Context(), state))
		check(t, w.Restore(t.Context(), state))
	}), 0)
}

func TestAuditNamesTheSystemThatDiffers(t *testing.T) {
	audit := func(config ecs.Config, order []ecs.Entity) (sums []string, w *ecs.World) {
		c := newColony(t, config).found(t)
		check(t, c.Add(ecs.Once("feed", func(_ *ecs.Tick, feed *ecs.Adder[Health]) {
			for _, e := range order {
				feed.Add(e, 1)
			}
		})))
		check(t, control.Of[ecs.Migration](c.World).Audit(t.Context(), 1, func(system string, sum [16]byte) {
			sums = append(sums, system+" "+ecs.Checksum(sum).String())
		}))
		return sums, c.World
	}
	a, b := ecs.Entity(1<<32|1), ecs.Entity(1<<32|2)
	one, w := audit(sharded(1), []ecs.Entity{a, b})
	many, _ := audit(sharded(4), []ecs.Entity{a, b})
	swapped, _ := audit(sharded(4), []ecs.Entity{b, a})
	equal(t, "on other shards", fmt.Sprint(many), fmt.Sprint(one))
	equal(t, "before the system", fmt.Sprint(swapped[:2]), fmt.Sprint(one[:2]))
	if len(one) != 3 || swapped[2] == one[2] || one[2][:4] != "feed" {
		t.Fatalf("got %v and %v", one, swapped)
	}
	plain := newColony(t, sharded(1)).found(t)
	step(t, plain.World, 1)
	check(t, errors.Join(ecs.Set(plain.World, a, Health(1)), ecs.Set(plain.World, b, Health(1))))
	equal(t, "result", must(w.Checksum()), must(plain.Checksum()))
}
