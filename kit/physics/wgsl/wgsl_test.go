package wgsl_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	f "github.com/atoll/atoll/kit/physics/internal/fixture"
	"github.com/atoll/atoll/kit/physics/particles"
	"github.com/atoll/atoll/kit/physics/wgsl"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

func device(t *testing.T) (*ecs.World, *gpu.Systems) {
	gputest.Require(t)
	silent := zerolog.Nop()
	system := f.Must(actors.NewSystem(actors.Config{Logger: &silent}))
	t.Cleanup(func() { f.Check(system.Close(context.Background())) })
	return f.World(t), f.Must(gpu.NewSystems(t.Context(), f.Must(gpu.Spawn(t.Context(), system, gpu.Config{})), gpu.ClientConfig{Name: "test"}))
}

// obstacles spawns a tank, a box that is turned, and a sphere that moves.
func obstacles(w *ecs.World) {
	f.Tank(w, 0.6, 0.3)
	f.Must(ecs.Spawn(w, physics.Fixed{Pose: physics.At(0.38, 0, 0.07).Facing(1, 2, 0), Shape: physics.Box(0.05, 0.1, 0.05)}))
	f.Must(ecs.Spawn(w, physics.Body{
		Pose: physics.At(0.42, 0.07, 0.22), Shape: physics.Sphere(0.07), Mass: 1, Motion: physics.Motion{Linear: f.V(-0.8, 0, 0)},
	}))
}

// repeats runs a world, rolls it back halfway and runs it again.
func repeats(t *testing.T, w *ecs.World, ticks int) {
	t.Helper()
	var start, middle ecs.State
	f.Check(w.Capture(t.Context(), &start))
	f.Run(w, ticks/2)
	f.Check(w.Capture(t.Context(), &middle))
	f.Run(w, ticks/2)
	want := f.Must(w.Checksum())
	for _, state := range []*ecs.State{&start, &middle} {
		f.Check(w.Restore(t.Context(), state))
		if f.Run(w, ticks-int(state.Tick())); f.Must(w.Checksum()) != want {
			t.Errorf("a run from tick %d differs", state.Tick())
		}
	}
}

// errorsOf returns the distances between the CPU's and the GPU's, sorted.
func errorsOf[T any](cpu, device *ecs.World, position func(T) linalg.Vec3) (distances []float32) {
	theirs := f.All[T](device)
	for i, own := range f.All[T](cpu) {
		distances = append(distances, position(own).Distance(position(theirs[i])))
	}
	slices.Sort(distances)
	return distances
}

func TestParticlesRepeatAndStayNearTheCPU(t *testing.T) {
	w, on := device(t)
	cpu, seed := f.World(t), random.NumberSeed(3)
	f.Check(wgsl.AddParticles(t.Context(), w, on, particles.Config{Seed: seed}))
	f.Check(particles.Add(cpu, particles.Config{Seed: seed}))
	for _, w := range []*ecs.World{w, cpu} {
		obstacles(w)
		f.Must(ecs.SpawnAll(w, []particles.Emitter{
			{Position: f.V(0.3, 0.5, 0.15), Radius: 0.1, Spread: 1, Rate: 900, Lifetime: 0.7, Drag: 0.5, Restitution: 0.5},
			{Position: f.V(0.1, 0.1, 0.1), Velocity: f.V(1, 0, 0), Spread: 0.5, Burst: 300, Lifetime: 2, Buoyancy: 0.9},
		}))
	}
	repeats(t, w, 60)
	f.Run(cpu, 60)
	distances := errorsOf(cpu, w, func(p particles.Particle) linalg.Vec3 { return p.Position.Plus(f.V(p.Age, 0, 0)) })
	t.Log(len(distances), "particles; errors:", distances[len(distances)/2], distances[len(distances)*99/100], slices.Max(distances))
	f.Near(t, "the 99th percentile of error", distances[len(distances)*99/100], 0, 1e-4)
	f.NoGarbage(t, w)
}

func TestFluidRepeatsAndStaysNearTheCPU(t *testing.T) {
	w, on := device(t)
	cpu := f.World(t)
	f.Check(wgsl.AddFluid(t.Context(), w, on, fluid.Config{}, linalg.AABB{Max: f.V(0.6, 0.4, 0.3)}))
	f.Check(fluid.Add(cpu, fluid.Config{}))
	for _, w := range []*ecs.World{w, cpu} {
		obstacles(w)
		f.Check(fluid.Fill(w, linalg.AABB{Max: f.V(0.25, 0.4, 0.3)}))
	}
	ticks := 12
	if testing.Short() {
		ticks = 2
	}
	repeats(t, w, ticks)
	f.Run(cpu, ticks)
	distances := errorsOf(cpu, w, func(d fluid.Drop) linalg.Vec3 { return d.Position })
	densities := errorsOf(cpu, w, func(d fluid.Drop) linalg.Vec3 { return f.V(d.Density, 0, 0) })
	t.Log(len(distances), "drops; errors:", distances[len(distances)/2], slices.Max(distances), slices.Max(densities))
	f.Near(t, "the largest error", slices.Max(distances), 0, 1e-4)
	f.Near(t, "the largest error in density", slices.Max(densities), 0, 1)
	f.NoGarbage(t, w)
	bad := f.Must(ecs.Spawn(w, fluid.Drop{Position: f.V(float32(math.NaN()), 0, 0)}))
	f.Fails(t, w, physics.CodeBadValue, "entity "+bad.String())
}

func TestShapesMayComeAndGo(t *testing.T) {
	w, on := device(t)
	f.Check(wgsl.AddParticles(t.Context(), w, on, particles.Config{Seed: random.NumberSeed(3)}))
	f.Run(w, 1)
	f.Must(ecs.Spawn(w, particles.Emitter{Position: f.V(0, 0.2, 0), Burst: 1, Lifetime: 9}))
	f.Run(w, 1)
	floor := f.Must(ecs.Spawn(w, physics.Fixed{Shape: physics.Plane()}))
	f.Run(w, 30)
	f.Near(t, "the height on a floor", f.All[particles.Particle](w)[0].Position.Y, 0, 1e-6)
	ecs.Remove[physics.Shape](w, floor)
	f.Run(w, 30)
	f.Near(t, "the height without it", f.All[particles.Particle](w)[0].Position.Y, -f.Gravity/8, 1e-3)
}
