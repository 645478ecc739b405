package fluid_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	f "github.com/atoll/atoll/kit/physics/internal/fixture"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
)

func add(w *ecs.World) { f.Check(fluid.Add(w, fluid.Config{})) }

func world(t *testing.T) *ecs.World {
	w := f.World(t)
	add(w)
	return w
}

func TestAFluidAtRestHasItsDensity(t *testing.T) {
	if testing.Short() {
		t.Skip("a long run")
	}
	const width, depth = 0.3, 0.4
	w := world(t)
	f.Tank(w, width, width)
	f.Check(fluid.Fill(w, linalg.AABB{Max: f.V(width, depth, width)}))
	f.Run(w, 240)
	drops := f.All[fluid.Drop](w)
	var height, pressure float32
	for _, d := range drops {
		f.Near(t, "a density", d.Density, 1000, 20)
		f.Near(t, "a speed", d.Velocity.Length(), 0, 0.05)
		height, pressure = height+d.Position.Y/float32(len(drops)), pressure+d.Pressure/float32(len(drops))
	}
	// These two do not rest on the solver's own measure of density.
	f.Near(t, "the density by the level", 1000*depth/2/height, 1000, 20)
	f.Near(t, "the mean pressure", pressure, 1000*f.Gravity*depth/2, 500)
	f.NoGarbage(t, w)
}

func TestTwoBlocksKeepTheirMomentum(t *testing.T) {
	w := world(t)
	f.Check(ecs.SetResource(w, physics.Gravity{}))
	f.Check(fluid.Fill(w, linalg.AABB{Max: f.V(0.2, 0.2, 0.2)}))
	for e := range w.Entities() {
		f.Check(ecs.Set(w, e, fluid.Drop{Position: f.Get[fluid.Drop](w, e).Position, Velocity: f.V(2, 0, 0)}))
	}
	f.Check(fluid.Fill(w, linalg.AABB{Min: f.V(0.3, 0.03, 0), Max: f.V(0.5, 0.23, 0.2)}))
	f.Run(w, 20)
	var mean linalg.Vec3
	var squares float32
	for _, d := range f.All[fluid.Drop](w) {
		mean, squares = mean.PlusScaled(d.Velocity, 1.0/128), squares+d.Velocity.LengthSquared()/128
	}
	f.Near(t, "the momentum's error", mean.Distance(f.V(1, 0, 0)), 0, 1e-3)
	f.Near(t, "the mean square of speed, which was 2", squares, 1.45, 0.45)
}

func dam(w *ecs.World) {
	f.Tank(w, 0.6, 0.2)
	f.Must(ecs.Spawn(w, physics.Fixed{Pose: physics.At(0.4, 0, 0.1), Shape: physics.Box(0.05, 0.1, 0.05)}))
	f.Check(fluid.Fill(w, linalg.AABB{Max: f.V(0.25, 0.4, 0.2)}))
}

func TestADamBreakStaysInItsTankAndOutOfABox(t *testing.T) {
	w := world(t)
	dam(w)
	var front float32
	for range 40 {
		f.Run(w, 1)
		for _, d := range f.All[fluid.Drop](w) {
			front = max(front, d.Position.X)
			if !(linalg.AABB{Max: f.V(0.6, 1, 0.2)}).Contains(d.Position) || (linalg.AABB{Min: f.V(0.35, 0, 0.05), Max: f.V(0.45, 0.1, 0.15)}).Contains(d.Position) {
				t.Fatalf("a drop is at %v", d.Position)
			}
		}
	}
	f.Near(t, "the front", front, 0.6, 0.03)
}

func TestOneResult(t *testing.T) { f.OneResult(t, 14, "abe3b5f3f4a88ddddc4088cf530d24ef", add, dam) }

func TestARefusedSecondFluidLeavesTheFirst(t *testing.T) {
	w := f.World(t)
	f.Check(fluid.Add(w, fluid.Config{Spacing: 0.5}))
	if err := fluid.Add(w, fluid.Config{}); !errors.Is(err, ecs.CodeMisuse) {
		t.Errorf("got %v", err)
	}
	if f.Check(fluid.Fill(w, linalg.AABB{Max: f.V(1, 1, 1)})); w.Len() != 8 {
		t.Errorf("a cube of two spacings holds %d drops", w.Len())
	}
}

func TestBadValuesAreErrors(t *testing.T) {
	nan := float32(math.NaN())
	w := world(t)
	f.Fails(t, w, physics.CodeBadValue, "entity "+f.Must(ecs.Spawn(w, fluid.Drop{Velocity: f.V(0, nan, 0)})).String())
	w = world(t)
	f.Check(ecs.SpawnN(w, 2000, fluid.Drop{}))
	f.Fails(t, w, physics.CodeLimit, "entity 0v", "neighbours")
	w = world(t)
	for _, corner := range []linalg.Vec3{{}, f.V(1e3, 1e3, 1e3), f.V(1, nan, 1)} {
		if err := fluid.Fill(w, linalg.AABB{Max: corner}); !errors.Is(err, physics.CodeBadValue) {
			t.Errorf("a box to %v gave %v", corner, err)
		}
	}
	for _, config := range []fluid.Config{{Spacing: -1}, {Density: nan}, {Viscosity: 2}, {Substeps: -1}} {
		if err := fluid.Add(f.World(t), config); !errors.Is(err, diagnostics.CodeBadSetting) {
			t.Errorf("%+v gave %v", config, err)
		}
	}
	if err := fluid.Fill(f.World(t), linalg.AABB{}); !errors.Is(err, ecs.CodeMisuse) {
		t.Errorf("got %v", err)
	}
}

type nowhere struct{ linalg.AABB }

func (nowhere) Contains(linalg.Vec3) bool { return false }

func TestABallOfFluidHasItsVolume(t *testing.T) {
	w, ball := world(t), linalg.Sphere{Center: f.V(1, 2, 3), Radius: 0.5}
	f.Check(fluid.Fill(w, ball))
	f.Near(t, "the volume", float32(w.Len())*0.05*0.05*0.05, math.Pi/6, 0.01)
	for _, d := range f.All[fluid.Drop](w) {
		if d.Position.Distance(ball.Center) > ball.Radius {
			t.Fatalf("a drop is at %v", d.Position)
		}
	}
	if err := fluid.Fill(w, nowhere{ball.Bounds()}); !errors.Is(err, physics.CodeBadValue) {
		t.Errorf("an empty region gave %v", err)
	}
}

// loaded returns a world with another fluid, and all that w holds.
func loaded(t *testing.T, w *ecs.World, config fluid.Config) *ecs.World {
	var state ecs.State
	var file bytes.Buffer
	f.Check(w.Capture(t.Context(), &state))
	f.Check(state.Write(&file, ecs.Label{}))
	other := f.World(t)
	f.Check(fluid.Add(other, config))
	f.Check(other.Load(t.Context(), f.Must(ecs.ReadSnapshot(&file)), ecs.Migration{}))
	return other
}

func TestDropsAreRefusedUnderAnotherSpacing(t *testing.T) {
	w := world(t)
	dam(w)
	f.Fails(t, loaded(t, w, fluid.Config{Spacing: 0.1}), physics.CodeBadValue, "spacing 0.05", "added with 0.1")
}

func TestWhatAGPUBackendSavesLoadsHere(t *testing.T) {
	w := world(t)
	f.Must(ecs.Spawn(w, solid.Solid{Kind: physics.KindPlane}))
	if other := loaded(t, w, fluid.Config{}); other.Len() != 1 {
		t.Errorf("got %d entities", other.Len())
	}
}
