package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

const (
	guestMovers = 1 << 20
	guestBodies = 16_384
	guestStars  = 512
	guestPairs  = guestBodies * guestStars
	guestStep   = 1.0 / 64
)

func init() {
	one := wasmpool.PoolConfig{Workers: 1}
	moveLoop := []measure.Baseline{{Name: "plain Go loop", Work: guestMoveLoop, Target: measure.CostAtMost(1.5)}}
	measure.Register("wasmpool",
		measure.Benchmark{
			Name: "SIMD gravity in C, fuel on", Item: "pair",
			Ours:      guestTicks(guests.Attract, one),
			Baselines: []measure.Baseline{{Name: "tuned scalar Go", Work: guestAttractLoop, Target: measure.Faster(2.5)}},
		},
		measure.Benchmark{
			Name: "p += v*dt in C, 1M entities", Item: "entity",
			Ours: guestTicks(guests.Move, one), Baselines: moveLoop,
		},
		measure.Benchmark{
			Name: "p += v*dt in C, 1M entities, no_undo", Item: "entity",
			Ours: guestTicks(guests.Move, wasmpool.PoolConfig{Workers: 1, NoUndo: true}), Baselines: moveLoop,
		},
		guestFuelCost(guests.Attract, 256*guestStars, 256, 256, guestStars),
		guestFuelCost(guests.Move, 4096, 4096, 4096),
		measure.Benchmark{
			Name: "a batch of 256 messages", Item: "call",
			Ours: guestBatch, Limits: []measure.Limit{measure.AllocationsAtMost(0)},
		},
		measure.Benchmark{
			Name: "SIMD gravity in C, 2 workers", Item: "pair",
			Ours:      guestTicks(guests.Attract, wasmpool.PoolConfig{Workers: 2}),
			Baselines: []measure.Baseline{{Name: "one worker", Work: guestTicks(guests.Attract, one), Target: measure.Faster(1.8)}},
		},
		measure.Benchmark{
			Name: "cancel a spinning guest", Item: "stop",
			Ours: guestCancel, Limits: []measure.Limit{measure.AtMost("ms at worst", 10)},
		},
	)
}

func guestModule(r *measure.Round) (module *wasmpool.Module, release func()) {
	ctx := context.Background()
	loader, err := wasmpool.NewLoader(ctx, wasmpool.Config{Fuel: math.MaxInt64 / 2})
	r.Check(err)
	module, err = loader.Load(ctx, guests.C)
	r.Check(err)
	return module, func() { _ = loader.Close(ctx) }
}

func guestKernel(r *measure.Round, contract wasmpool.Contract, config wasmpool.PoolConfig) (kernel layout.Kernel, release func()) {
	ctx := context.Background()
	module, unload := guestModule(r)
	pool, err := wasmpool.NewPool(ctx, module, config)
	r.Check(err)
	kernel, err = pool.Kernel(ctx, contract)
	r.Check(err)
	return kernel, func() {
		_ = pool.Close(ctx)
		unload()
	}
}

type guestBody struct {
	ecs.Bundle
	guests.Position
	guests.Velocity
}

func guestBodyAt(i int) guestBody {
	at := linalg.Vec3{X: float32(i % 101), Y: float32(i % 103), Z: float32(i % 107)}
	return guestBody{Position: guests.Position{Vec3: at}, Velocity: guests.Velocity{Vec3: linalg.Vec3{X: 1, Y: 2, Z: 3}}}
}

func guestStarAt(i int) guests.Star {
	return guests.Star{Position: guestBodyAt(7 * i).Position.Vec3, Mass: float32(1 + i%5), Softening: 0.5}
}

func tabulate[T any](n int, at func(int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

// guestTicks times whole ticks of a world whose one system is the kernel.
func guestTicks(contract wasmpool.Contract, config wasmpool.PoolConfig) measure.Work {
	bodies, stars, rangeSize, items := guestMovers, 0, 0, guestMovers
	if contract.Name == guests.Attract.Name {
		bodies, stars, rangeSize, items = guestBodies, guestStars, 256, guestPairs
	}
	return func(r *measure.Round) {
		if cpus := runtime.GOMAXPROCS(0); config.Workers > cpus {
			r.Skip(fmt.Sprintf("this machine has %d CPUs", cpus))
		}
		ctx := context.Background()
		world := measure.Keep(r, func() (*ecs.World, func()) {
			kernel, release := guestKernel(r, contract, config)
			world, err := ecs.NewWorld(ecs.Config{Shards: 1, RangeSize: rangeSize})
			r.Check(err)
			_, bodiesErr := ecs.SpawnAll(world, tabulate(bodies, guestBodyAt))
			_, starsErr := ecs.SpawnAll(world, tabulate(stars, guestStarAt))
			r.Check(errors.Join(bodiesErr, starsErr, world.Add(ecs.OnKernel(contract.Name, kernel))))
			return world, func() {
				_ = world.Close(ctx)
				release()
			}
		})
		r.Repeat(items, func() { r.Check(world.Step(ctx, guestStep)) })
	}
}

func guestColumns(n int) ([]guests.Position, []guests.Velocity) {
	return tabulate(n, func(i int) guests.Position { return guestBodyAt(i).Position }),
		tabulate(n, func(i int) guests.Velocity { return guestBodyAt(i).Velocity })
}

func guestMoveLoop(r *measure.Round) {
	positions, velocities := guestColumns(guestMovers)
	r.Repeat(guestMovers, func() { moveAll(positions, velocities, guestStep) })
}

//go:noinline
func moveAll(positions []guests.Position, velocities []guests.Velocity, step float32) {
	velocities = velocities[:len(positions)]
	for i := range positions {
		p, v := &positions[i], &velocities[i]
		p.X, p.Y, p.Z = p.X+v.X*step, p.Y+v.Y*step, p.Z+v.Z*step
	}
}

func guestAttractLoop(r *measure.Round) {
	positions, velocities := guestColumns(guestBodies)
	stars := tabulate(guestStars, guestStarAt)
	r.Repeat(guestPairs, func() {
		for i, p := range positions {
			velocities[i].AddScaled(pullOf(stars, p.Vec3, 0), guestStep)
		}
	})
}

// pullOf adds a zero before the square root, as the n-body baseline does.
//
//go:noinline
func pullOf(stars []guests.Star, at linalg.Vec3, zero float32) linalg.Vec3 {
	var ax, ay, az float32
	for i := range stars {
		s := &stars[i]
		dx, dy, dz := s.Position.X-at.X, s.Position.Y-at.Y, s.Position.Z-at.Z
		squared := dx*dx + dy*dy + dz*dz + s.Softening
		pull := s.Mass / (squared * float32(math.Sqrt(float64(squared+zero))))
		ax, ay, az = ax+dx*pull, ay+dy*pull, az+dz*pull
	}
	return linalg.Vec3{X: ax, Y: ay, Z: az}
}

// kernelCaller returns what runs a kernel on one span, as a pipeline stage does.
func kernelCaller(kernel layout.Kernel, columns ...layout.Column) func(context.Context) error {
	var result error
	call, done := &layout.Call{Spans: []layout.Span{{Len: columns[0].Len(), Columns: columns}}}, func(err error) { result = err }
	return func(ctx context.Context) error {
		kernel.Run(ctx, call, done)
		return result
	}
}

func guestBatch(r *measure.Round) {
	const calls = 1000
	kernel, release := guestKernel(r, guests.Appraise, wasmpool.PoolConfig{Workers: 1})
	defer release()
	orders := tabulate(256, func(i int) guests.Order { return guests.Order{Cents: int64(100 * i), Items: 3} })
	run := kernelCaller(kernel, layout.ColumnOf(orders), layout.ColumnOf(make([]guests.Price, len(orders))))
	r.Repeat(calls, func() {
		for range calls {
			r.Check(run(context.Background()))
		}
	})
}

// guestCancel times the way from a cancellation to the end of a call that would
// spin for many seconds more.
func guestCancel(r *measure.Round) {
	kernel, release := guestKernel(r, guests.Attract, wasmpool.PoolConfig{Workers: 1})
	defer release()
	positions, velocities := guestColumns(100_000)
	run := kernelCaller(kernel, layout.ColumnOf(velocities), layout.ColumnOf(positions), layout.ColumnOf(tabulate(100_000, guestStarAt)))
	var worst time.Duration
	for range 5 {
		ctx, cancel := context.WithCancel(context.Background())
		ended := make(chan error)
		go func() { ended <- run(ctx) }()
		time.Sleep(20 * time.Millisecond)
		var err error
		r.Time(1, func() {
			start := time.Now()
			cancel()
			err = <-ended
			worst = max(worst, time.Since(start))
		})
		if !errors.Is(err, context.Canceled) {
			r.Check(fmt.Errorf("the call did not end by its cancellation: %w", err))
		}
	}
	r.Report("ms at worst", worst.Seconds()*1000)
}
