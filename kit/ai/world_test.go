package ai

import (
	"context"
	"errors"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/atolltest"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// The town is a world that uses the whole package. Its walkers run errands, go
// home, and shy from crowds, while a gate opens and shuts.
const townSide = 24

type tally struct{ Errands, Homecomings, Frights int }

type town struct {
	Agents   ecs.Write[Agent]
	Paths    ecs.Write[Path]
	Memories ecs.Write[Memory]
	Tallies  ecs.Write[tally]
	Senses   ecs.Read[Senses]
	Others   spatial.Near[Agent, float32]
	Terrain  ecs.Resource[Terrain]
	Home     ecs.Resource[FlowField]
	Luck     ecs.Resource[random.Purpose]
}

type walker struct {
	*town
	tick *ecs.Tick
	row  int
}

func (w walker) luck() random.Stream {
	return w.Luck.Value.Stream(uint64(w.tick.Entity(w.row)), w.tick.Number)
}

func (w walker) tile() Tile { return w.Terrain.Value.TileAt(w.Agents[w.row].Position) }

func (w walker) move(steering vec, done bool, count *int) Status {
	if w.Agents[w.row].Move(steering, float32(w.tick.Step)); !done {
		return Running
	}
	*count++
	return Success
}

func (w walker) shy() Status {
	me, others, flock := &w.Agents[w.row], w.Others.Value, Flock{Spacing: 0.7}
	var last *Agent
	for hit := range w.Senses[w.row].Scan(&others.Grid, me.Position, me.Velocity, w.Terrain.Value.Hides) {
		flock.Add(hit.Offset, others.Values[hit.Index].Velocity)
		last = &others.Values[hit.Index]
	}
	if flock.count < 4 {
		return Failure
	}
	luck, fountain := w.luck(), [1]linalg.Sphere{{Center: vec{X: 9, Y: 9}, Radius: 2}}
	steering := me.Separate(&flock).Plus(me.Align(&flock)).Plus(me.Cohere(&flock)).Plus(me.Evade(last.Position, last.Velocity)).
		Plus(me.Avoid(fountain[:], 0.3, 1)).PlusScaled(me.Wander(&luck, float32(w.tick.Step)), 0.2)
	return w.move(steering, true, &w.Tallies[w.row].Frights)
}

func setUpTown(e *atoll.Engine) error {
	var finder Finder
	plan := Do(func(w walker) Status {
		luck, from := w.luck(), w.tile()
		to := Tile{from.X + int32(luck.IntN(9)) - 4, from.Y + int32(luck.IntN(9)) - 4}
		return successIf(finder.Find(&w.Terrain.Value, from, to, &w.Paths[w.row]) == nil)
	})
	errand := Do(func(w walker) Status {
		path := &w.Paths[w.row]
		return w.move(w.Agents[w.row].Follow(&w.Terrain.Value, path), path.Next == len(path.Tiles)-1, &w.Tallies[w.row].Errands)
	})
	home := Do(func(w walker) Status {
		cost, ok := w.Home.Value.Cost(w.tile())
		return w.move(w.Agents[w.row].Flow(&w.Home.Value), ok && cost < 6, &w.Tallies[w.row].Homecomings)
	})
	tree, err := NewTree(Priority(Do(walker.shy), Selector(Sequence(Repeat(2, Sequence(plan, errand)), Wait[walker](2)), Timeout(9, home))))
	if err != nil {
		return err
	}
	homes := []Tile{{3, 3}, {20, 19}}
	return errors.Join(
		ecs.SetResource(e.World(), e.Seed().Simulation().Purpose("town")),
		ecs.SetResource(e.World(), FlowField{}),
		ecs.DeclareResource[Terrain](e.World()),
		e.Add(ecs.Serial("gate", func(t *ecs.Tick, w *ecs.World) {
			terrain, _ := ecs.GetResource[Terrain](w)
			field, _ := ecs.GetResource[FlowField](w)
			terrain.Set(Tile{12, 12}, uint8(t.Number/7%2))
			t.Check(finder.Flood(&terrain, homes, &field))
			t.Check(ecs.SetResource(w, terrain))
			t.Check(ecs.SetResource(w, field))
		}, ecs.Every(7)), ecs.Each("walk", func(t *ecs.Tick, q *town) {
			for row := range q.Agents {
				tree.Tick(walker{q, t, row}, &q.Memories[row])
			}
		}, spatial.Over(spatial.Config[float32]{Cell: 2}, func(a *Agent) vec { return a.Position }))))
}

func populateTown(e *atoll.Engine) error {
	luck := random.New(e.Seed().Generation())
	terrain, err := NewTerrain(TerrainConfig{Width: townSide, Height: townSide, TileSize: 0.9})
	tile := func() Tile { return Tile{int32(luck.IntN(townSide)), int32(luck.IntN(townSide))} }
	for range 150 {
		terrain.Set(tile(), uint8(luck.IntN(3)))
	}
	terrain.Set(Tile{3, 3}, 1)
	walkers := make([]struct {
		ecs.Bundle
		Agent
		Path
		Memory
		Senses
		Tally tally
	}, 96)
	for i := range walkers {
		walkers[i].Agent = Agent{Position: terrain.Center(tile()), MaxSpeed: 9.1, MaxAcceleration: 170}
		walkers[i].Senses = Senses{Hearing: 0.6, Sight: 2.5, FieldOfView: 2.1}
		walkers[i].Path = Path{Tiles: make([]Tile, 0, 64)}
	}
	_, spawning := ecs.SpawnAll(e.World(), walkers)
	return errors.Join(err, spawning, ecs.SetResource(e.World(), terrain))
}

func newTown(t *testing.T, shards int) (e *atoll.Engine, run func(ticks int)) {
	e, err := atoll.New(atoll.Config{ECS: ecs.Config{Shards: shards, RangeSize: 16, Inline: -1}})
	must(t, err)
	t.Cleanup(func() { must(t, e.Close(context.Background())) })
	must(t, setUpTown(e))
	must(t, populateTown(e))
	return e, func(ticks int) {
		for range ticks {
			must(t, e.Step(t.Context()))
		}
	}
}

func TestOneResultOnAnyShardsAndAcrossSnapshots(t *testing.T) {
	trial := atoll.Trial{Setup: setUpTown, Populate: populateTown, Ticks: 60}
	if testing.Short() {
		trial.Ticks = 8
	}
	atolltest.SameResult(t, trial)
}

func TestOneResultOnEveryCPUAndAfterARollback(t *testing.T) {
	e, run := newTown(t, 3)
	var earlier ecs.State
	run(100)
	must(t, e.Capture(t.Context(), &earlier))
	run(33)
	must(t, e.Restore(t.Context(), &earlier))
	run(100)
	straight, runStraight := newTown(t, 1)
	runStraight(200)
	for _, w := range []*ecs.World{e.World(), straight.World()} {
		sum, err := w.Checksum()
		must(t, err)
		if want := "c0befd9949ec9c5bb1eae01f2fc906a7"; sum.String() != want {
			t.Errorf("the checksum is %v, want %s", sum, want)
		}
	}
	var all tally
	for entity := range e.World().Entities() {
		own, _ := ecs.Get[tally](e.World(), entity)
		all = tally{all.Errands + own.Errands, all.Homecomings + own.Homecomings, all.Frights + own.Frights}
	}
	if min(all.Errands, all.Homecomings, all.Frights) < 20 {
		t.Errorf("a branch of the tree hardly ran: %+v", all)
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	if debug.Enabled {
		t.Skip("the checks of this build allocate")
	}
	_, run := newTown(t, 2)
	run(200)
	if n := testing.AllocsPerRun(20, func() { run(7) }); n != 0 {
		t.Errorf("seven ticks make %v allocations", n)
	}
}
