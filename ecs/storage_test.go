package ecs_test

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

type Cargo struct {
	Name    string
	Items   []int
	Counts  map[string]int
	Pointer *[64]int `atoll:"transient"`
	Boxed   any      `atoll:"transient"`
}

func newCargo(i int) Cargo {
	return Cargo{fmt.Sprint("cargo ", i), []int{i}, map[string]int{"n": i}, &[64]int{i}, fmt.Sprint(i)}
}

func TestPointersSurviveMovesAndCollections(t *testing.T) {
	for _, sparse := range []bool{false, true} {
		w := newWorld(t, ecs.Config{RangeSize: 64})
		check(t, ecs.Declare(w, ecs.Component[Cargo]{Sparse: sparse}))
		var entities []ecs.Entity
		for i := range 300 {
			entities = append(entities, must(ecs.Spawn(w, newCargo(i))))
		}
		for i, e := range entities {
			check(t, ecs.Set(w, e, Health(i)))
			if i%3 == 0 {
				w.Despawn(e)
			}
			if i%50 == 0 {
				runtime.GC()
			}
		}
		check(t, ecs.SetAll(w, Frozen{}))
		check(t, w.Shrink())
		runtime.GC()
		for i, e := range entities {
			if got, want := get[Cargo](w, e), newCargo(i); i%3 != 0 && !reflect.DeepEqual(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	}
}

func TestRemovedComponentsAreReleased(t *testing.T) {
	ways := map[string]func(*ecs.World, ecs.Entity){
		"Remove":     func(w *ecs.World, e ecs.Entity) { ecs.Remove[Cargo](w, e) },
		"Despawn":    func(w *ecs.World, e ecs.Entity) { w.Despawn(e) },
		"RemoveAll":  func(w *ecs.World, _ ecs.Entity) { check(t, ecs.RemoveAll[Cargo](w)) },
		"DespawnAll": func(w *ecs.World, _ ecs.Entity) { check(t, w.DespawnAll()) },
		"Set":        func(w *ecs.World, e ecs.Entity) { check(t, ecs.Set(w, e, Cargo{})) },
	}
	for name, remove := range ways {
		var pointer weak.Pointer[[64]int]
		w := newWorld(t, ecs.Config{}, ecs.Once("spawn", func(_ *ecs.Tick, s *ecs.Spawner[Cargo]) {
			cargo := newCargo(1)
			pointer = weak.Make(cargo.Pointer)
			s.Spawn(cargo)
		}))
		step(t, w, 1)
		e := slices.Collect(w.Entities())[0]
		check(t, ecs.Set(w, e, Frozen{}))
		runtime.GC()
		equal(t, name+": held before", pointer.Value() != nil, true)
		remove(w, e)
		runtime.GC()
		equal(t, name+": held after", pointer.Value() != nil, false)
	}
}

func TestStaleHandlesStayDead(t *testing.T) {
	for _, neighbours := range []int{0, 1} {
		w := newWorld(t, ecs.Config{})
		check(t, ecs.SpawnN(w, neighbours, Health(0)))
		healths := must(ecs.NewLookup[Health](w))
		stale := must(ecs.Spawn(w, Health(1)))
		w.Despawn(stale)
		for range 70_000 {
			e := must(ecs.Spawn(w, Health(2)))
			_, found := healths.Get(stale)
			if e.Index() != stale.Index() || w.Alive(stale) || found {
				t.Fatalf("%v is alive, or its slot was not reused by %v", stale, e)
			}
			w.Despawn(e)
		}
		for _, e := range []ecs.Entity{0, stale, stale + 1<<32, 1<<32 | 5000, ^ecs.Entity(0)} {
			_, found := healths.Get(e)
			equal(t, fmt.Sprint(e, " exists"), w.Alive(e) || found || ecs.Has[Health](w, e) || w.Despawn(e) || ecs.Remove[Health](w, e), false)
			refused(t, ecs.Set(w, e, Health(1)), ecs.CodeNotAlive, e.String())
		}
	}
}

func TestHandlesStayDeadAfterTheirMemoryIsGone(t *testing.T) {
	w := newWorld(t, ecs.Config{RangeSize: 16})
	old := must(ecs.SpawnAll(w, make([]Health, 200)))
	check(t, w.DespawnAll())
	check(t, w.Shrink())
	fresh := must(ecs.SpawnAll(w, make([]Health, 200)))
	for i, e := range old {
		equal(t, "index", fresh[i].Index(), e.Index())
		equal(t, "alive", w.Alive(e), false)
	}
}

func TestIndicesAreReusedLowestRangeFirst(t *testing.T) {
	w := newWorld(t, ecs.Config{RangeSize: 4})
	entities := must(ecs.SpawnAll(w, make([]Health, 16)))
	for _, i := range []int{13, 2, 9} {
		w.Despawn(entities[i])
	}
	for _, want := range []uint32{2, 9, 13, 16} {
		equal(t, "index", must(ecs.Spawn(w, Health(0))).Index(), want)
	}
}

func TestLikeEntitiesFillTheSameRanges(t *testing.T) {
	w := newWorld(t, ecs.Config{RangeSize: 64})
	for range 1000 {
		must(ecs.Spawn(w, Health(0)))
		must(ecs.Spawn(w, Position{}))
	}
	spans := 0
	for range must(ecs.NewQuery[ecs.Read[Health]](w)).Spans() {
		spans++
	}
	// Range 0 is shared; the other 968 entities need 16 ranges.
	equal(t, "spans", spans, 17)
}

func TestManyComponentsDefinedAtRunTime(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	e := must(ecs.Spawn(w, Health(0)))
	matrix := must(layout.Array(layout.Of[float32](), 16))
	var defined []ecs.Dynamic
	for i := range 400 {
		c := must(w.Define(fmt.Sprint("weights", i), matrix))
		value := c.Default()
		value.Float32s()[15] = float32(i)
		check(t, c.Set(e, value))
		defined = append(defined, c)
	}
	last := must(w.Component("weights399"))
	check(t, w.Add(ecs.Each("add", func(t *ecs.Tick, _ *struct{}) {
		t.Column(last).Float32s()[0] = t.Column(defined[7]).Float32s()[15]
	}, last.Write(), defined[7].Read(), defined[8].Without())))
	equal(t, "removed", defined[8].Remove(e), true)
	step(t, w, 1)
	value, _ := last.Get(e)
	equal(t, "values", [2]float32{value.Float32s()[0], value.Float32s()[15]}, [2]float32{7, 399})

	_, err := w.Define("weights1", matrix)
	refused(t, err, ecs.CodeComponent, "weights1")
	_, err = w.Component("wieghts399")
	refused(t, err, ecs.CodeComponent, `nearest is "weights399"`)
	refused(t, last.Set(e, layout.ColumnOf([]int{1})), ecs.CodeComponent, "[16]float32")
}

func TestDefaultsAndBatchesShareNothing(t *testing.T) {
	type Bag struct{ Items []int }
	w := newWorld(t, ecs.Config{})
	check(t, ecs.Declare(w, ecs.Component[Bag]{Default: Bag{[]int{7}}}))
	for _, e := range must(ecs.SpawnAll(w, make([]Health, 2))) {
		check(t, ecs.Add[Bag](w, e))
	}
	check(t, ecs.SpawnN(w, 2, Bag{[]int{7}}))
	check(t, ecs.SpawnN(w, 2, Frozen{}))
	check(t, ecs.SetAll(w, Bag{[]int{7}}, ecs.With[Frozen]{}))
	for e := range w.Entities() {
		get[Bag](w, e).Items[0]++
		check(t, ecs.Add[Bag](w, e))
	}
	for e := range w.Entities() {
		equal(t, "item", get[Bag](w, e).Items[0], 8)
	}
	equal(t, "default", ecs.Default[Bag](w).Items[0], 7)
}

func TestBadComponents(t *testing.T) {
	type twice struct {
		ecs.Bundle
		A, B Health
	}
	w := newWorld(t, ecs.Config{})
	e := must(ecs.Spawn(w, Health(0)))
	_, err := ecs.Spawn(w, twice{})
	refused(t, err, ecs.CodeComponent, "Health twice")
	refused(t, ecs.Set(w, e, [1 << 17]byte{}), ecs.CodeLimit, "slice")
	check(t, ecs.Declare(w, ecs.Component[Health]{}))
	refused(t, ecs.Declare(w, ecs.Component[Health]{Default: 1}), ecs.CodeComponent, "before its first use")
	refused(t, ecs.Declare(w, ecs.Component[Score]{Cascade: true}), ecs.CodeComponent, "Relation")
	refused(t, ecs.Declare(w, ecs.Component[body]{}), ecs.CodeComponent, "bundle")

	type Health float32
	refused(t, ecs.Set(w, e, Health(1)), ecs.CodeComponent, "ecs_test.Health", "Declare")
	check(t, ecs.Declare(w, ecs.Component[Health]{Name: "stamina", Within: ecs.With[Position]{}}))
	refused(t, ecs.Set(w, e, Health(1)), ecs.CodeComponent, "stamina exists only within ecs_test.Position")
	_, err = ecs.Spawn(w, Health(1))
	refused(t, err, ecs.CodeComponent, "only within")
}

func TestLimitsRefuseAndLoseNothing(t *testing.T) {
	w := newWorld(t, ecs.Config{MaxEntities: 10, MaxEvents: 2})
	check(t, ecs.SpawnN(w, 9, Health(0)))
	refused(t, ecs.SpawnN(w, 2, Health(0)), ecs.CodeLimit, "max_entities")
	refused(t, ecs.SpawnN(w, -1, Health(0)), ecs.CodeMisuse, "-1")
	must(ecs.Spawn(w, Health(0)))
	_, err := ecs.Spawn(w, Health(0))
	refused(t, err, ecs.CodeLimit)
	equal(t, "entities", w.Len(), 10)

	check(t, ecs.Push(w, Score(1)))
	check(t, ecs.Push(w, Score(2)))
	refused(t, ecs.Push(w, Score(3)), ecs.CodeLimit, "max_events", "Score")
	equal(t, "peeked", fmt.Sprint(ecs.Peek[Score](w)), "[1 2]")
	equal(t, "drained", fmt.Sprint(ecs.Drain(w, []Score{0})), "[0 1 2]")
	check(t, ecs.Push(w, Score(3)))

	for key, config := range map[string]ecs.Config{"shards": {Shards: -1}, "range_size": {RangeSize: 100}, "max_inputs": {MaxInputs: -5}} {
		_, err := ecs.NewWorld(config)
		refused(t, err, diagnostics.CodeBadSetting, key)
	}
}

func TestJoinIsDrivenByTheSmallest(t *testing.T) {
	type (
		Common struct{}
		Rare   struct{}
	)
	w := newWorld(t, ecs.Config{})
	check(t, ecs.Declare(w, ecs.Component[Common]{Sparse: true}))
	check(t, ecs.Declare(w, ecs.Component[Rare]{Sparse: true}))
	entities := must(ecs.SpawnAll(w, make([]Health, 100)))
	check(t, ecs.SetAll(w, Common{}))
	// Only the smallest set lists them in this order.
	rare := []ecs.Entity{entities[70], entities[3], entities[41]}
	for _, e := range rare {
		check(t, ecs.Set(w, e, Rare{}))
	}
	var visited []ecs.Entity
	for e := range must(ecs.NewQuery[ecs.Read[Health]](w, ecs.With[Common]{}, ecs.With[Rare]{})).Rows() {
		visited = append(visited, e)
	}
	equal(t, "order", fmt.Sprint(visited), fmt.Sprint(rare))
}

func TestChecksum(t *testing.T) {
	sum := func(change func(*ecs.World, ecs.Entity)) ecs.Checksum {
		w := newWorld(t, ecs.Config{}, ecs.Each1("read", func(*ecs.Tick, ecs.Inbox[Score]) {}))
		change(w, must(ecs.Spawn(w, newCargo(1))))
		return must(w.Checksum())
	}
	changes := map[string]func(*ecs.World, ecs.Entity){
		"none":      func(*ecs.World, ecs.Entity) {},
		"slice":     func(w *ecs.World, e ecs.Entity) { get[Cargo](w, e).Items[0]++ },
		"map":       func(w *ecs.World, e ecs.Entity) { get[Cargo](w, e).Counts["n"]++ },
		"tag":       func(w *ecs.World, e ecs.Entity) { check(t, ecs.Set(w, e, Frozen{})) },
		"free slot": func(w *ecs.World, _ ecs.Entity) { w.Despawn(must(ecs.Spawn(w, Frozen{}))) },
		"resource":  func(w *ecs.World, _ ecs.Entity) { check(t, ecs.SetResource(w, Score(0))) },
		"event":     func(w *ecs.World, _ ecs.Entity) { check(t, ecs.Push(w, Score(0))) },
		"message":   func(w *ecs.World, e ecs.Entity) { check(t, ecs.SendTo(w, e, Score(0))) },
		"tick":      func(w *ecs.World, _ ecs.Entity) { step(t, w, 1) },
	}
	seen := map[ecs.Checksum]string{}
	for name, change := range changes {
		equal(t, name+" repeats", sum(change), sum(change))
		equal(t, name+" equals", seen[sum(change)], "")
		seen[sum(change)] = name
	}
	equal(t, "with unused types, in another order", sum(func(w *ecs.World, e ecs.Entity) {
		check(t, ecs.Set(w, e, Position{}))
		check(t, ecs.Set(w, e, Frozen{}))
		ecs.Remove[Position](w, e)
	}), sum(changes["tag"]))

	type Leaky struct{ Inner struct{ Next *int } }
	w := newWorld(t, ecs.Config{})
	must(ecs.Spawn(w, Leaky{}))
	_, err := w.Checksum()
	refused(t, err, ecs.CodeComponent, "Leaky.Inner.Next", "transient")
}

func TestAClosedWorldCanOnlyBeRead(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	e := must(ecs.Spawn(w, Health(3)))
	check(t, w.Close(t.Context()))
	_, err := ecs.Spawn(w, Health(1))
	for _, err := range []error{err, ecs.Set(w, e, Health(1)), w.DespawnAll(), w.Step(t.Context(), 1), ecs.Send(w, 1), ecs.SetResource(w, 1)} {
		refused(t, err, ecs.CodeClosed)
	}
	equal(t, "despawned", w.Despawn(e) || ecs.Remove[Health](w, e), false)
	equal(t, "health", get[Health](w, e), 3)
	equal(t, "checksum", len(strings.Trim(must(w.Checksum()).String(), "0123456789abcdef")), 0)
}

func TestBundlesAndRelationsEmbedAtAnyDepth(t *testing.T) {
	type escorts struct {
		Distance float64
		Follows
	}
	type escort struct {
		body
		Duty escorts
	}
	w := newWorld(t, ecs.Config{})
	leader := must(ecs.Spawn(w, Health(1)))
	e := must(ecs.Spawn(w, escort{body{}, escorts{2, Follows{ecs.Relation{Target: leader}}}}))
	equal(t, "has a part of the inner bundle", ecs.Has[Position](w, e), true)
	equal(t, "distance", get[escorts](w, e).Distance, 2)
	w.Despawn(leader)
	equal(t, "has the relation after its target died", ecs.Has[escorts](w, e), false)
}
