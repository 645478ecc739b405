package circles

import (
	"slices"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

// Radius is the distance under which two agents are neighbours.
const Radius = 2

// ID numbers the agents from 0.
type ID uint32

// Position is where an agent is.
type Position struct{ linalg.Vec3 }

// Tally is what an agent saw in the last step.
type Tally struct {
	// Candidates counts the agents that it examined. That depends on the search,
	// and so on the backend.
	Candidates uint32
	Neighbors  uint32
}

// Systems returns one step. The index is built before any agent moves, so it is
// what they have published.
func Systems() []ecs.System {
	return []ecs.System{ecs.Each3("move", move, ecs.Configure((*forces).setUp))}
}

func move(t *ecs.Tick, positions ecs.Write[Position], tallies ecs.Write[Tally], index ecs.Index[Position, *forces]) {
	for i := range positions {
		force := &index.Value.byEntity[t.Entity(i).Index()]
		positions[i].Add(force.mean)
		tallies[i] = force.Tally
	}
}

// forces is an index of the force on each agent. It finds them in the order of
// the grid, where consecutive agents have the same candidates.
type forces struct {
	grid     spatial.Index[Position, float32]
	byEntity []force
	finding  ecs.Loop
}

type force struct {
	mean linalg.Vec3
	Tally
}

func (f *forces) setUp() error {
	f.finding = ecs.Loop{Block: 1024, Body: f.find}
	return f.grid.SetUp(spatial.Config[float32]{Cell: Radius}, func(p *Position) linalg.Vec3 { return p.Vec3 })
}

// Build implements [ecs.Indexer].
func (f *forces) Build(team ecs.Team, all ecs.All[Position]) error {
	if err := f.grid.Build(team, all); err != nil {
		return err
	}
	size := 0
	for _, e := range all.Entities {
		size = max(size, int(e.Index())+1)
	}
	f.byEntity = slices.Grow(f.byEntity[:0], size)[:size]
	team.Run(&f.finding, f.grid.Len())
	return nil
}

// find does the agents at some places of the grid, a group at a time.
func (f *forces) find(from, to int) {
	sorted := f.grid.Sorted()
	reach := linalg.Vec3{X: Radius, Y: Radius, Z: Radius}
	var g group
	runs := make([]run, 0, 32)
	for from < to {
		size, box := g.fill(sorted, from, to)
		candidates := 0
		runs = runs[:0]
		for first, end := range f.grid.Runs(linalg.AABB{Min: box.Min.Minus(reach), Max: box.Max.Plus(reach)}) {
			runs, candidates = append(runs, run{int32(first), int32(end)}), candidates+end-first
		}
		g.pull(size, sorted, runs)
		for lane, i := range sorted.Index[from : from+size] {
			sum := linalg.Vec3{X: g.sums[0][lane], Y: g.sums[1][lane], Z: g.sums[2][lane]}
			f.byEntity[f.grid.Entities[i].Index()] = force{sum.Over(float32(max(g.counts[lane], 1))), Tally{uint32(candidates), g.counts[lane]}}
		}
		from += size
	}
}
