package main

import (
	"context"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/nbody/wgsl"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/timing"
)

// These benchmarks time whole ticks of an engine, until the GPU has done them.
// Their targets are for an H100: 0.9 and 0.86 of what CUDA reaches there.

const (
	gpuBodies   = 131_072
	gpuEntities = 1 << 24
	gpuPairRate = "G pairs/s"
	gpuByteRate = "GB/s"
)

func init() {
	measure.Register("gpu",
		measure.Benchmark{
			Name: "system, n-body, 131,072 bodies", Item: "tick", Rounds: 5,
			Ours:   gpuTicks(20, gpuPairRate, gpuBodies*gpuBodies, gpuGravity),
			Limits: []measure.Limit{measure.AtLeast(gpuPairRate, 1650)},
		},
		measure.Benchmark{
			Name: "system, p += v, 16M vec4", Item: "tick", Rounds: 5,
			Ours:   gpuTicks(500, gpuByteRate, gpuEntities*3*16, gpuMove[linalg.Vec4]),
			Limits: []measure.Limit{measure.AtLeast(gpuByteRate, 2600)},
		},
		measure.Benchmark{
			Name: "system, p += v, 16M vec3", Item: "tick", Rounds: 5,
			Ours:      gpuTicks(500, gpuByteRate, gpuEntities*3*12, gpuMove[linalg.Vec3]),
			Baselines: []measure.Baseline{{Name: "vec4", Work: gpuTicks(500, gpuByteRate, gpuEntities*3*16, gpuMove[linalg.Vec4])}},
		},
	)
}

type gpuEngine struct {
	*atoll.Engine
	systems *gpu.Systems
}

// gpuTicks reports the rate of an amount of work per tick, in billions a second.
func gpuTicks(ticks int, metric string, perTick float64, fill func(*measure.Round, gpuEngine)) measure.Work {
	return func(r *measure.Round) {
		ctx := context.Background()
		e := measure.Keep(r, func() (gpuEngine, func()) {
			if report := gpu.Doctor(gpu.Config{}); report.Err != nil {
				r.Skip(report.Problem)
			} else if report.Adapters[report.Chosen].Kind == gpu.AdapterSoftware {
				r.Skip("this machine has no GPU")
			}
			engine, err := atoll.New(atoll.Config{Clock: timing.Config{Step: 0.001}})
			r.Check(err)
			actor, err := gpu.Spawn(ctx, engine.Actors(), gpu.Config{})
			r.Check(err)
			systems, err := gpu.NewSystems(ctx, actor, gpu.ClientConfig{})
			r.Check(err)
			fill(r, gpuEngine{engine, systems})
			return gpuEngine{engine, systems}, func() { r.Check(engine.Close(ctx)) }
		})
		run := func() {
			for range ticks {
				r.Check(e.Step(ctx))
			}
			r.Check(e.systems.Wait(ctx))
		}
		run()
		start := time.Now()
		r.Time(ticks, run)
		r.Report(metric, perTick*float64(ticks)/time.Since(start).Seconds()/1e9)
	}
}

func gpuGravity(r *measure.Round, e gpuEngine) {
	systems, err := wgsl.Systems(context.Background(), e.systems)
	r.Check(err)
	r.Check(e.Add(systems...))
	r.Check(nbody.Populate(e.World(), nbody.Plummer(gpuBodies, random.NumberSeed(42))))
}

type (
	gpuPosition[V any] struct{ V V }
	gpuVelocity[V any] struct{ V V }
)

func gpuMove[V any](r *measure.Round, e gpuEngine) {
	type mover struct {
		ecs.Bundle
		P gpuPosition[V]
		V gpuVelocity[V]
	}
	kernel, err := e.systems.Compile(context.Background(), gpu.Program{
		Name: "move", Lanes: 512,
		Source: `fn update(row: u32) { var p = position(row); p.V += velocity(row).V; set_position(row, p); }`,
		Ports:  []gpu.Port{gpu.Write[gpuPosition[V]]("position"), gpu.Read[gpuVelocity[V]]("velocity")},
	})
	r.Check(err)
	r.Check(e.Add(ecs.OnKernel("move", kernel)))
	r.Check(ecs.SpawnN(e.World(), gpuEntities, mover{}))
}
