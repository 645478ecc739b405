package main

import (
	"math/rand/v2"
	"runtime"
	"slices"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
)

// These benchmarks change a world on one thread, beside ark. Both sides have
// held as many entities before, so their memory is warm. Ark is used through
// mappers, its fastest typed way.

func init() {
	for _, n := range worldSizes {
		beside := func(name string, ours, theirs func(*measure.Round, int), target measure.Ratio) measure.Benchmark {
			return measure.Benchmark{
				Name: sized(name, n), Item: "entity", Ours: func(r *measure.Round) { ours(r, n) },
				Baselines: []measure.Baseline{{Name: "ark", Work: func(r *measure.Round) { theirs(r, n) }, Target: target}},
			}
		}
		measure.Register("ecs",
			beside("create one", createOne, arkCreateOne, measure.Faster(2.2)),
			beside("add then remove", addRemove[health], arkAddRemove, measure.Faster(1.5)),
			beside("add then remove, sparse", addRemove[burning], arkAddRemove, measure.Faster(6)),
			beside("create in a batch", createBatch, arkCreateBatch, measure.Faster(3)),
			beside("delete in a batch", deleteBatch, arkDeleteBatch, measure.Faster(1.5)),
			beside("random access", randomAccess, arkRandomAccess, measure.CostAtMost(1.2)),
		)
	}
}

// cycle times work, with an untimed undo after each call, on at least 300,000
// entities in all.
func cycle(r *measure.Round, n int, work, undo func()) {
	work()
	undo()
	for range max(1, 300_000/n) {
		r.Time(n, work)
		undo()
	}
}

func spawnMovers(r *measure.Round, w *ecs.World, n int) []ecs.Entity {
	entities, err := ecs.SpawnAll(w, slices.Repeat([]mover{drifting}, n))
	r.Check(err)
	return entities
}

func emptyWorld(r *measure.Round) *ecs.World { return keepWorld(r, func(*ecs.World) {}) }

func createOne(r *measure.Round, n int) {
	w := emptyWorld(r)
	cycle(r, n, func() {
		for range n {
			if _, err := ecs.Spawn(w, drifting); err != nil {
				r.Check(err)
			}
		}
	}, func() { r.Check(w.DespawnAll()) })
}

func createBatch(r *measure.Round, n int) {
	w := emptyWorld(r)
	cycle(r, n, func() { r.Check(ecs.SpawnN(w, n, drifting)) }, func() { r.Check(w.DespawnAll()) })
}

func deleteBatch(r *measure.Round, n int) {
	w := emptyWorld(r)
	refill := func() { r.Check(ecs.SpawnN(w, n, drifting)) }
	cycle(r, n, func() { r.Check(w.DespawnAll(ecs.With[position]{}, ecs.With[velocity]{})) }, refill)
	r.Check(w.DespawnAll())
}

type filledWorld struct {
	*ecs.World
	entities []ecs.Entity
}

func keepFilled(r *measure.Round, n int) filledWorld {
	return measure.Keep(r, func() (filledWorld, func()) {
		w, release := newWorld(r, ecs.Config{Shards: 1})
		r.Check(ecs.Declare(w, ecs.Component[burning]{Sparse: true}))
		return filledWorld{w, spawnMovers(r, w, n)}, release
	})
}

// addRemove adds a component to every entity, and then removes it from each.
func addRemove[T any](r *measure.Round, n int) {
	w := keepFilled(r, n)
	var value T
	r.Repeat(n, func() {
		for _, e := range w.entities {
			if err := ecs.Set(w.World, e, value); err != nil {
				r.Check(err)
			}
		}
		for _, e := range w.entities {
			ecs.Remove[T](w.World, e)
		}
	})
}

func shuffled[E any](entities []E) []E {
	entities = slices.Clone(entities)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(entities), func(i, j int) { entities[i], entities[j] = entities[j], entities[i] })
	return entities
}

func randomAccess(r *measure.Round, n int) {
	w := keepFilled(r, n)
	entities := shuffled(w.entities)
	velocities, err := ecs.NewLookup[velocity](w.World)
	r.Check(err)
	r.Repeat(n, func() {
		var sum float32
		for _, e := range entities {
			v, _ := velocities.Get(e)
			sum += v.X
		}
		runtime.KeepAlive(&sum)
	})
}

type arkWorld struct {
	*ark.World
	movers   *ark.Map2[position, velocity]
	filter   *ark.Filter2[position, velocity]
	entities []ark.Entity
}

func newArkWorld(n int) arkWorld {
	w := arkWorld{World: ark.NewWorld()}
	w.movers, w.filter = ark.NewMap2[position, velocity](w.World), ark.NewFilter2[position, velocity](w.World)
	for range n {
		w.entities = append(w.entities, w.movers.NewEntity(&drifting.position, &drifting.velocity))
	}
	return w
}

func keepArk(r *measure.Round, n int) arkWorld {
	return measure.Keep(r, func() (arkWorld, func()) { return newArkWorld(n), nil })
}

func (w arkWorld) fill(n int) { w.movers.NewBatch(n, &drifting.position, &drifting.velocity) }
func (w arkWorld) empty()     { w.RemoveEntities(w.filter.Batch(), nil) }

func arkCreateOne(r *measure.Round, n int) {
	w := keepArk(r, 0)
	cycle(r, n, func() {
		for range n {
			w.movers.NewEntity(&drifting.position, &drifting.velocity)
		}
	}, w.empty)
}

func arkCreateBatch(r *measure.Round, n int) {
	w := keepArk(r, 0)
	cycle(r, n, func() { w.fill(n) }, w.empty)
}

func arkDeleteBatch(r *measure.Round, n int) {
	w := keepArk(r, 0)
	cycle(r, n, w.empty, func() { w.fill(n) })
	w.empty()
}

func arkAddRemove(r *measure.Round, n int) {
	w := keepArk(r, n)
	healths := ark.NewMap[health](w.World)
	var value health
	r.Repeat(n, func() {
		for _, e := range w.entities {
			healths.Add(e, &value)
		}
		for _, e := range w.entities {
			healths.Remove(e)
		}
	})
}

func arkRandomAccess(r *measure.Round, n int) {
	w := keepArk(r, n)
	entities := shuffled(w.entities)
	velocities := ark.NewMap[velocity](w.World)
	r.Repeat(n, func() {
		var sum float32
		for _, e := range entities {
			sum += velocities.Get(e).X
		}
		runtime.KeepAlive(&sum)
	})
}
