package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

const (
	physicsStep   = 1.0 / 60
	physicsBodies = 10_000
	// By then the last body has landed.
	physicsSettling = 240
	physicsTicks    = 20
)

func init() {
	measure.Register("physics", measure.Benchmark{
		Name: "10,000 rigid bodies in a pile, 2 shards", Item: "tick", Rounds: 7,
		Ours:      physicsPile(2),
		Baselines: []measure.Baseline{{Name: "one shard", Work: physicsPile(1)}},
		Limits: []measure.Limit{
			measure.TimeAtMost(time.Second / 60), measure.AtLeast("touching pairs", 2*physicsBodies), measure.AtLeast("metres deep", 15),
		},
	})
}

// physicsScene is a world, and the number of pairs that touch in it.
type physicsScene struct {
	world    *ecs.World
	touching int
}

func (s *physicsScene) run(r *measure.Round, ticks int) {
	for range ticks {
		r.Check(s.world.Step(context.Background(), physicsStep))
		for _, contact := range ecs.Peek[physics.Contact](s.world) {
			if s.touching++; contact.Ended {
				s.touching -= 2
			}
		}
	}
}

// physicsPile times whole ticks of a pile in a pit. No body ever sleeps.
func physicsPile(shards int) measure.Work {
	return func(r *measure.Round) {
		if cpus := runtime.GOMAXPROCS(0); shards > cpus {
			r.Skip(fmt.Sprintf("this machine has %d CPUs", cpus))
		}
		scene := measure.Keep(r, func() (*physicsScene, func()) {
			world, err := ecs.NewWorld(ecs.Config{Shards: shards})
			r.Check(err)
			r.Check(physics.Add(world, physics.Config{}))
			r.Check(physicsFillPit(world))
			scene := &physicsScene{world: world}
			scene.run(r, physicsSettling)
			return scene, func() { _ = world.Close(context.Background()) }
		})
		r.Time(physicsTicks, func() { scene.run(r, physicsTicks) })
		var depth float32
		for e := range scene.world.Entities() {
			pose, _ := ecs.Get[physics.Pose](scene.world, e)
			depth = max(depth, pose.Position.Y)
		}
		r.Report("touching pairs", float64(scene.touching))
		r.Report("metres deep", float64(depth))
	}
}

// physicsFillPit drops as many boxes as spheres, each about a metre across and
// turned at random, into a pit 21 metres wide.
func physicsFillPit(world *ecs.World) error {
	const across, pitch = 15, 1.4
	_, err := ecs.SpawnAll(world, []physics.Fixed{
		{Shape: physics.Plane()},
		{Shape: physics.Plane(), Pose: physics.At(0, 0, 0).Facing(1, 0, 0)},
		{Shape: physics.Plane(), Pose: physics.At(0, 0, 0).Facing(0, 0, 1)},
		{Shape: physics.Plane(), Pose: physics.At(across*pitch, 0, 0).Facing(-1, 0, 0)},
		{Shape: physics.Plane(), Pose: physics.At(0, 0, across*pitch).Facing(0, 0, -1)},
	})
	if err != nil {
		return err
	}
	chance, bodies := random.New(random.NumberSeed(42)), make([]physics.Body, physicsBodies)
	between := func(low, high float64) float32 { return float32(chance.Between(low, high)) }
	for i := range bodies {
		place := func(cell int) float32 { return (float32(cell) + between(0.45, 0.55)) * pitch }
		b := &bodies[i]
		b.Pose = physics.At(place(i%across), place(i/across/across), place(i/across%across))
		b.Rotation = linalg.Euler(between(0, 6), between(0, 6), between(0, 6))
		b.Shape, b.Mass = physics.Sphere(between(0.4, 0.55)), physics.Mass(between(1, 2))
		if chance.IntN(2) == 0 {
			b.Shape = physics.Box(between(0.3, 0.5), between(0.3, 0.5), between(0.3, 0.5))
		}
	}
	_, err = ecs.SpawnAll(world, bodies)
	return err
}
