package particles_test

import (
	"math"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	f "github.com/atoll/atoll/kit/physics/internal/fixture"
	"github.com/atoll/atoll/kit/physics/particles"
	"github.com/atoll/atoll/random"
)

func add(w *ecs.World) { f.Check(particles.Add(w, particles.Config{Seed: random.NumberSeed(1)})) }

func world(t *testing.T, emitter particles.Emitter) (*ecs.World, ecs.Entity) {
	w := f.World(t)
	add(w)
	return w, f.Must(ecs.Spawn(w, emitter))
}

func alive(w *ecs.World) []particles.Particle {
	return slices.DeleteFunc(f.All[particles.Particle](w), func(p particles.Particle) bool { return !p.Alive() })
}

func TestAStreamHasItsRateLifetimeAndParabola(t *testing.T) {
	w, e := world(t, particles.Emitter{Position: f.V(0, 1, 0), Velocity: f.V(2, 5, 0), Rate: 250, Lifetime: 0.8})
	f.Run(w, 30)
	f.Near(t, "the count after half a second", float32(len(alive(w))), 125, 1)
	f.Run(w, 100)
	f.Near(t, "the steady count", float32(len(alive(w))), 200, 4)
	for _, p := range alive(w) {
		age := float64(p.Age)
		f.Near(t, "a particle's error", p.Position.Distance(f.V(float32(2*age), float32(1+5*age-f.Gravity*age*age/2), 0)), 0, 1e-4)
	}
	f.NoGarbage(t, w)
	ecs.Remove[particles.Emitter](w, e)
	if f.Run(w, 50); len(alive(w)) != 0 {
		t.Errorf("%d outlive their lifetime", len(alive(w)))
	}
	if w.Despawn(e); w.Len() != 0 {
		t.Errorf("%d outlive their emitter", w.Len())
	}
}

func TestABurstFillsABallOnce(t *testing.T) {
	w, _ := world(t, particles.Emitter{Radius: 2, Burst: 4000, Lifetime: 0.1, Buoyancy: 1})
	f.Run(w, 2)
	var inner, upper float32
	for _, p := range alive(w) {
		if f.Near(t, "a radius", p.Position.Length(), 1, 1.0001); p.Position.Length() < 1 {
			inner++
		}
		if p.Position.Y > 1 {
			upper++
		}
	}
	f.Near(t, "those within half the radius", inner, 4000/8, 70)
	f.Near(t, "those in the top cap", upper, 4000*5/32, 70)
	if f.Run(w, 6); len(alive(w)) != 0 {
		t.Errorf("%d are alive", len(alive(w)))
	}
}

func TestAFullPoolTakesTheOldest(t *testing.T) {
	w, _ := world(t, particles.Emitter{Rate: 60, Lifetime: 100, Capacity: 10})
	f.Run(w, 35)
	if all := alive(w); len(all) != 10 || slices.ContainsFunc(all, func(p particles.Particle) bool { return p.Age > 10*f.Step }) {
		t.Errorf("got %v", all)
	}
}

func TestAPoolThatGrowsCutsNoLifeShort(t *testing.T) {
	w, e := world(t, particles.Emitter{})
	f.Must(ecs.Spawn(w, particles.Emitter{Rate: 60, Lifetime: 0.5}))
	want := 30.0
	for tick := range 100 {
		emitter := particles.Emitter{Rate: float32(600 + 6*tick), Lifetime: 0.5}
		if tick == 90 {
			emitter.Burst = 100
		}
		f.Check(ecs.Set(w, e, emitter))
		if f.Run(w, 1); tick >= 70 {
			want += float64(emitter.Rate)*f.Step + float64(emitter.Burst)
		}
	}
	f.Near(t, "the count under a rising rate", float32(len(alive(w))), want, 2)
}

func TestParticlesBounceOffEachKindOfShape(t *testing.T) {
	for _, fixed := range []physics.Fixed{
		{Shape: physics.Plane()}, {Pose: physics.At(0, -1, 0), Shape: physics.Sphere(1)}, {Pose: physics.At(0, -1, 0), Shape: physics.Box(1, 1, 1)},
	} {
		// Many shapes go into a grid, and few into a list.
		for _, others := range []int{0, 40} {
			w, _ := world(t, particles.Emitter{Position: f.V(0, 1, 0), Velocity: f.V(0, -4, 0), Burst: 1, Lifetime: 9, Buoyancy: 1, Restitution: 0.5})
			f.Must(ecs.Spawn(w, fixed))
			for i := range others {
				f.Must(ecs.Spawn(w, physics.Fixed{Pose: physics.At(float32(5+i), 0, 0), Shape: physics.Sphere(1)}))
			}
			f.Run(w, 30)
			f.Near(t, "the velocity's error", alive(w)[0].Velocity.Distance(f.V(0, 2, 0)), 0, 1e-5)
		}
	}
}

func TestOneResult(t *testing.T) {
	f.OneResult(t, 50, "97c005d0ed1e19716335da2deea9930c", add, func(w *ecs.World) {
		f.Tank(w, 2, 2)
		for i := range 16 {
			f.Must(ecs.Spawn(w, particles.Emitter{
				Position: f.V(1, 1, 1), Radius: 0.5, Spread: float32(i), Rate: 33, Burst: 5, Lifetime: 0.5, Drag: 0.3, Buoyancy: 0.1, Restitution: 0.4,
			}))
		}
	})
}

func TestBadValuesNameTheEntity(t *testing.T) {
	for text, emitter := range map[string]particles.Emitter{
		"lifetime 0":  {},
		"rate -1":     {Lifetime: 1, Rate: -1},
		"NaN":         {Lifetime: 1, Velocity: f.V(float32(math.NaN()), 0, 0)},
		"restitution": {Lifetime: 1, Restitution: 2},
		"the limit":   {Lifetime: 1e9, Rate: 1e9},
	} {
		w, e := world(t, emitter)
		f.Fails(t, w, physics.CodeBadValue, "entity "+e.String(), text)
	}
}
