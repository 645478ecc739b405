package physics_test

import (
	"math"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	f "github.com/atoll/atoll/kit/physics/internal/fixture"
	"github.com/atoll/atoll/linalg"
)

func spawn(w *ecs.World, pose physics.Pose, shape physics.Shape, mass physics.Mass, motion physics.Motion) ecs.Entity {
	return f.Must(ecs.Spawn(w, physics.Body{Pose: pose, Shape: shape, Mass: mass, Motion: motion}))
}

func ground(w *ecs.World) ecs.Entity {
	return f.Must(ecs.Spawn(w, physics.Fixed{Shape: physics.Plane()}))
}

func weightless(t *testing.T) *ecs.World {
	w := f.World(t)
	f.Check(ecs.SetResource(w, physics.Gravity{}))
	return w
}

func TestAProjectileFollowsItsParabola(t *testing.T) {
	w := f.World(t)
	e := spawn(w, physics.At(0, 1, 0), physics.Sphere(0.1), 3, physics.Motion{Linear: f.V(4, 12, -1)})
	for range 120 {
		f.Run(w, 1)
		seconds, at := float64(w.Tick())*f.Step, f.Get[physics.Pose](w, e).Position
		f.Near(t, "x", at.X, 4*seconds, 1e-4)
		// Semi-implicit Euler is ahead by half a substep of its fall.
		f.Near(t, "y", at.Y, 1+12*seconds-f.Gravity*seconds*seconds/2, f.Gravity*seconds*f.Step/8+1e-3)
		f.Near(t, "the rise", f.Get[physics.Motion](w, e).Linear.Y, 12-f.Gravity*seconds, 1e-3)
	}
}

func TestHeadOnCollisions(t *testing.T) {
	for _, shape := range []physics.Shape{physics.Sphere(0.5), physics.Box(0.5, 0.5, 0.5)} {
		for _, e := range []float64{1, 0.5, 0} {
			w := weightless(t)
			a := spawn(w, physics.At(-1, 0, 0), shape.With(0.5, float32(e)), 1, physics.Motion{Linear: f.V(5, 0, 0)})
			b := spawn(w, physics.At(1.03, 0, 0), shape, 3, physics.Motion{Linear: f.V(-2, 0, 0)})
			f.Run(w, 30)
			const common, closing = (1*5 - 3*2) / 4.0, 7
			f.Near(t, "the light one's velocity", f.Get[physics.Motion](w, a).Linear.X, common-e*closing*3/4, closing/200.0)
			f.Near(t, "the heavy one's velocity", f.Get[physics.Motion](w, b).Linear.X, common+e*closing/4, 0.01)
		}
	}
}

func TestAGlancingElasticCollisionLeavesAtARightAngle(t *testing.T) {
	w, ball := weightless(t), physics.Sphere(0.5).With(0, 1)
	a := spawn(w, physics.At(-2, 0.5, 0), ball, 1, physics.Motion{Linear: f.V(2, 0, 0)})
	b := spawn(w, physics.Pose{}, ball, 1, physics.Motion{})
	f.Run(w, 60)
	u, v := f.Get[physics.Motion](w, a).Linear, f.Get[physics.Motion](w, b).Linear
	f.Near(t, "the momentum's error", u.Plus(v).Distance(f.V(2, 0, 0)), 0, 1e-4)
	f.Near(t, "twice the energy", u.LengthSquared()+v.LengthSquared(), 4, 1e-3)
	f.Near(t, "the struck ball's angle", linalg.Atan2(-v.Y, v.X), math.Pi/6, 0.02)
}

func TestMotionOnASlope(t *testing.T) {
	const angle, radius = 0.4, 0.5
	sin, cos := math.Sincos(angle)
	for name, c := range map[string]struct {
		shape              physics.Shape
		acceleration, spin float64 // along the slope and at the rim, in g
	}{
		"rolling":          {physics.Sphere(radius), sin * 5 / 7, sin * 5 / 7},
		"skidding":         {physics.Sphere(radius).With(0.05, 0), sin - 0.05*cos, 2.5 * 0.05 * cos},
		"a sliding box":    {physics.Box(radius, radius, radius).With(0.2, 0), sin - 0.2*cos, 0},
		"a box that holds": {physics.Box(radius, radius, radius), 0, 0},
	} {
		w, tilt := f.World(t), physics.Pose{Rotation: linalg.Euler[float32](0.7, 0, -angle)}
		f.Must(ecs.Spawn(w, physics.Fixed{Pose: tilt, Shape: physics.Plane().With(c.shape.Friction, 0)}))
		tilt.Position = tilt.Rotation.Rotated(f.V(0, radius, 0))
		e := spawn(w, tilt, c.shape, 2, physics.Motion{})
		f.Run(w, 120)
		motion := f.Get[physics.Motion](w, e)
		f.Near(t, name+": the speed", motion.Linear.Dot(tilt.Rotation.Rotated(f.V(1, 0, 0))), 2*f.Gravity*c.acceleration, 0.02)
		f.Near(t, name+": the rim's speed", motion.Angular.Length()*radius, 2*f.Gravity*c.spin, 0.02)
		f.Near(t, name+": the distance", f.Get[physics.Pose](w, e).Position.Distance(tilt.Position), 2*f.Gravity*c.acceleration, 0.03)
	}
}

func TestAStackOfTenBoxesStaysAtRest(t *testing.T) {
	for _, c := range []struct{ half, untidy float32 }{{0.5, 0}, {0.5, 0.1}, {0.1, 0}} {
		w := f.World(t)
		ground(w)
		for i := range 10 {
			pose := physics.At(c.untidy*c.half*float32(i%3-1), c.half*float32(2*i+1), 0)
			pose.Rotation = linalg.Euler(c.untidy*float32(i*i), 0, 0)
			spawn(w, pose, physics.Box(c.half, c.half, c.half), 1, physics.Motion{})
		}
		start := f.All[physics.Pose](w)
		for range 10 {
			f.Run(w, 100)
			for i, pose := range f.All[physics.Pose](w) {
				f.Near(t, "a box's drift", pose.Position.Distance(start[i].Position), 0, 0.01)
			}
		}
		for _, motion := range f.All[physics.Motion](w) {
			f.Near(t, "a box's speed", motion.Linear.Length()+motion.Angular.Length(), 0, 1e-3)
		}
	}
}

func TestATumblingBoxKeepsItsMomentumAndEnergy(t *testing.T) {
	w, inertia := weightless(t), f.V(4+9, 1+9, 1+4).Over(3)
	e := spawn(w, physics.Pose{}, physics.Box(1, 2, 3), 1, physics.Motion{Angular: f.V(0.3, 1, 0.3)})
	state := func() (momentum, spin linalg.Vec3) {
		rotation, spin := f.Get[physics.Pose](w, e).Rotation, f.Get[physics.Motion](w, e).Angular
		return rotation.Rotated(rotation.Inverse().Rotated(spin).TimesEach(inertia)), spin
	}
	before, first := state()
	f.Run(w, 300)
	after, last := state()
	f.Near(t, "the momentum's change", after.Distance(before)/before.Length(), 0, 0.01)
	f.Near(t, "the energy's ratio", after.Dot(last)/before.Dot(first), 1, 1e-3)
	if first.Distance(last) < 0.1 {
		t.Errorf("the axis stayed at %v", last)
	}
}

func TestFrictionStopsATwist(t *testing.T) {
	w := f.World(t)
	ground(w)
	e := spawn(w, physics.At(0, 0.5, 0), physics.Box(0.5, 0.5, 0.5), 1, physics.Motion{Angular: f.V(0, 8, 0)})
	f.Run(w, 30)
	// The mean arm of a unit square is 0.3826, and a unit cube's inertia 1/6.
	f.Near(t, "the spin", f.Get[physics.Motion](w, e).Angular.Y, 8-0.5*0.5*f.Gravity*0.3826*6, 0.5)
}
