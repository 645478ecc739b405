package ai

import (
	"math"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

type vec = linalg.Vec3

func TestMoveKeepsBothLimits(t *testing.T) {
	a := Agent{MaxSpeed: 3, MaxAcceleration: 2}
	for tick := 1; tick <= 8; tick++ {
		a.Move(vec{X: 300, Z: 400}, 0.25)
		if want := min(3, float64(tick)/2); !near(float64(a.Velocity.Length()), want, 1e-6) {
			t.Fatalf("tick %d: the velocity is %v, want a speed of %v", tick, a.Velocity, want)
		}
	}
}

// A critically damped approach from rest has (1 + ωt)·exp(−ωt) of its way left.
func TestArriveIsCriticallyDamped(t *testing.T) {
	a := Agent{Position: vec{X: 1}, MaxSpeed: 2, MaxAcceleration: 4}
	for tick := 1; tick <= 8000; tick++ {
		a.Move(a.Arrive(vec{}), 0.001)
		seconds := float64(tick) / 1000 // ω is 1
		if want := (1 + seconds) * math.Exp(-seconds); !near(float64(a.Position.X), want, 1e-3) {
			t.Fatalf("after %v s it is at %v, want %v", seconds, a.Position, want)
		}
	}
	a = Agent{Position: vec{X: 50}, MaxSpeed: 2, MaxAcceleration: 4}
	for range 3000 {
		if a.Move(a.Arrive(vec{}), 1.0/60); a.Position.X < 0 {
			t.Fatal("from full speed, it overshoots")
		}
	}
}

func TestPursuitCatchesSoonerThanSeeking(t *testing.T) {
	chase := func(steer func(a *Agent, position, velocity vec) vec) (ticks int) {
		a, prey, velocity := Agent{MaxSpeed: 3, MaxAcceleration: 30}, vec{X: 20, Y: -10}, vec{Y: 2}
		for ; a.Position.Distance(prey) > 0.2 && ticks < 5000; ticks++ {
			a.Move(steer(&a, prey, velocity), 0.01)
			prey.AddScaled(velocity, 0.01)
		}
		return ticks
	}
	// A straight line to the meeting point takes 6.8 s.
	if pursuing, seeking := chase((*Agent).Pursue), chase(func(a *Agent, p, _ vec) vec { return a.Seek(p) }); pursuing > 740 || seeking < 850 {
		t.Errorf("pursuit takes %d ticks and seeking %d", pursuing, seeking)
	}
	a := Agent{MaxSpeed: 1, MaxAcceleration: 1}
	if got := a.Evade(vec{X: 1}, vec{X: -100}); got != (vec{X: -1}) {
		t.Errorf("from something fast and head on, it steers %v", got)
	}
}

func TestAnAgentGoesRoundObstacles(t *testing.T) {
	for _, aside := range []float32{0, 0.3, -1.2} {
		rocks := []linalg.Sphere{{Center: vec{X: 16}, Radius: 1}, {Center: vec{X: 8, Y: aside}, Radius: 1.5}}
		a, goal := Agent{MaxSpeed: 2, MaxAcceleration: 6}, vec{X: 24}
		for range 2000 {
			a.Move(a.Arrive(goal).PlusScaled(a.Avoid(rocks, 0.25, 1), 4), 1.0/60)
			if rocks[0].Contains(a.Position) || rocks[1].Contains(a.Position) || a.Position.Z != 0 {
				t.Fatalf("with a rock %v aside, it comes to %v", aside, a.Position)
			}
		}
		if a.Position.Distance(goal) > 0.01 {
			t.Errorf("with a rock %v aside, it ends at %v", aside, a.Position)
		}
	}
}

func TestWanderingDoesNotDependOnTheStep(t *testing.T) {
	purpose := random.NumberSeed(1).Purpose("wander")
	for _, ticks := range []uint64{20, 160} {
		const agents = 400
		squares := 0.0
		for agent := range uint64(agents) {
			a := Agent{Velocity: vec{X: 2}, MaxSpeed: 2, MaxAcceleration: 2}
			for tick := range ticks {
				luck, step := purpose.Stream(agent, tick), 1/float32(ticks)
				a.Move(a.Wander(&luck, step).Times(0.04), step)
			}
			squares += math.Pow(math.Atan2(float64(a.Velocity.Y), float64(a.Velocity.X)), 2)
		}
		if drift := math.Sqrt(squares / agents); !near(drift, 0.04, 0.005) {
			t.Errorf("in %d ticks the heading drifts by %v, want the weight", ticks, drift)
		}
	}
}

func TestTheRulesOfFlocking(t *testing.T) {
	a, flock := Agent{Velocity: vec{X: 1}, MaxSpeed: 2, MaxAcceleration: 4}, Flock{Spacing: 4}
	rules := func() [3]vec { return [3]vec{a.Separate(&flock), a.Align(&flock), a.Cohere(&flock)} }
	if flock.Add(vec{}, a.Velocity); rules() != [3]vec{} {
		t.Errorf("alone, the rules give %v", rules())
	}
	flock.Add(vec{X: 1}, vec{Y: 2})
	flock.Add(vec{Y: -5}, vec{X: 1})
	if want := [3]vec{{X: -3}, {X: -1, Y: 2}, {X: 0.5, Y: -2.5}}; rules() != want {
		t.Errorf("the rules give %v, want %v", rules(), want)
	}
}

func TestDegenerateAgentsStayFinite(t *testing.T) {
	for _, a := range []Agent{{}, {MaxSpeed: 1}, {MaxAcceleration: 1}, {MaxSpeed: 1, MaxAcceleration: 1}} {
		luck, flock := random.NumberSeed(1).Purpose("").Stream(0, 0), Flock{}
		flock.Add(vec{X: 1}, vec{})
		for i, got := range []vec{
			a.Seek(vec{}), a.Flee(vec{}), a.Arrive(vec{}), a.Pursue(vec{}, vec{}), a.Wander(&luck, 0), a.Wander(&luck, 1),
			a.Avoid([]linalg.Sphere{{Radius: 1}}, 0, 1), a.Separate(&flock), a.Align(&flock), a.Cohere(&flock), a.Flow(new(FlowField)),
		} {
			moved := a
			if moved.Move(got, 1); !moved.Position.Finite() {
				t.Errorf("%+v: behaviour %d gives %v", a, i, got)
			}
		}
	}
}
