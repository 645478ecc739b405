package main

import (
	"context"
	"fmt"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
)

// What the ecs benchmarks share: entities with a position and a velocity of
// three float32s each, and ways to move them.

type (
	position struct{ linalg.Vec3 }
	velocity struct{ linalg.Vec3 }
	health   struct{ Points float32 }
	burning  struct{ Ticks float32 }
)

type mover struct {
	ecs.Bundle
	position
	velocity
}

type motion struct {
	pos ecs.Write[position]
	vel ecs.Read[velocity]
}

const step float32 = 1.0 / 60

var (
	drifting   = mover{velocity: velocity{linalg.Vec3{X: 1, Y: 2, Z: 3}}}
	worldSizes = []int{1_000, 100_000, 1_000_000}
)

func sized(name string, n int) string {
	if n >= 1_000_000 {
		return fmt.Sprintf("%s, %dM", name, n/1_000_000)
	}
	return fmt.Sprintf("%s, %dk", name, n/1_000)
}

// moveByLoop is the loop that a user would write. Every side calls this one
// copy of it, so that they differ in storage alone.
//
//go:noinline
func moveByLoop(pos []position, vel []velocity) {
	for i := range pos {
		pos[i].AddScaled(vel[i].Vec3, step)
	}
}

func moveByKernel(pos []position, vel []velocity) {
	linalg.Axpy(layout.Float32s(pos), layout.Float32s(vel), step)
}

// flat moves n entities that lie in two bare slices.
func flat(n int, move func([]position, []velocity)) measure.Work {
	return func(r *measure.Round) {
		q := measure.Keep(r, func() (motion, func()) {
			q := motion{make([]position, n), make([]velocity, n)}
			for i := range n {
				q.pos[i], q.vel[i] = drifting.position, drifting.velocity
			}
			return q, nil
		})
		r.Repeat(n, func() { move(q.pos, q.vel) })
	}
}

func newWorld(r *measure.Round, config ecs.Config) (*ecs.World, func()) {
	w, err := ecs.NewWorld(config)
	r.Check(err)
	return w, func() { r.Check(w.Close(context.Background())) }
}

// keepWorld returns a world of one shard that fill has set up, once.
func keepWorld(r *measure.Round, fill func(*ecs.World)) *ecs.World {
	return measure.Keep(r, func() (*ecs.World, func()) {
		w, release := newWorld(r, ecs.Config{Shards: 1})
		fill(w)
		return w, release
	})
}

// spawnMixed spawns n movers that take turns among so many archetypes.
func spawnMixed(r *measure.Round, w *ecs.World, n, archetypes int) {
	if archetypes == 1 {
		r.Check(ecs.SpawnN(w, n, drifting))
		return
	}
	tags := defineTags(r, w)
	prefabs := make([]*ecs.Prefab, archetypes)
	for i := range prefabs {
		values := []ecs.Value{ecs.ValueOf(drifting)}
		for bit, tag := range tags {
			if i>>bit&1 == 1 {
				value, err := tag.Value(tag.Default())
				r.Check(err)
				values = append(values, value)
			}
		}
		var err error
		prefabs[i], err = w.NewPrefab(values...)
		r.Check(err)
	}
	for i := range n {
		_, err := prefabs[i%archetypes].Spawn()
		r.Check(err)
	}
}

func defineTags(r *measure.Round, w *ecs.World) []ecs.Dynamic {
	tags := make([]ecs.Dynamic, 9)
	for i := range tags {
		var err error
		tags[i], err = w.Define(fmt.Sprint("tag", i), layout.Of[struct{}]())
		r.Check(err)
	}
	return tags
}
