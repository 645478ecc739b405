package timing

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// A Spring pulls a unit mass to a target:
//
//	acceleration = Stiffness*(Target - Position) - Damping*Velocity
//
// It moves by the closed form of that equation, so it is exact and stable for a
// step of any length. It is a plain value, fit to be a component.
type Spring struct {
	Position, Velocity, Target float64

	// Each is clamped to [0, 1e18], and NaN counts as 0.
	Stiffness, Damping float64
}

// CriticalDamping returns the least damping at which a spring does not swing.
func CriticalDamping(stiffness float64) float64 { return float64(2 * math.Sqrt(bounded(stiffness))) }

// Advance moves the spring on. A time that is negative, NaN or infinite is a pause.
func (s *Spring) Advance(seconds float64) {
	s.Position, s.Velocity = NewSpringStep(s.Stiffness, s.Damping, seconds).Move(s.Position, s.Velocity, s.Target)
}

// Settled reports whether both the distance to the target and the speed are
// within a tolerance.
func (s Spring) Settled(tolerance float64) bool {
	return math.Abs(s.Position-s.Target) <= tolerance && math.Abs(s.Velocity) <= tolerance
}

// A SpringStep is one step of a [Spring], worked out once to move many springs of
// one stiffness and damping at four products each. The zero value moves nothing.
type SpringStep struct {
	// What a unit of offset from the target, or of velocity, adds to each.
	positionByOffset, positionByVelocity float64
	velocityByOffset, velocityByVelocity float64
}

// NewSpringStep returns the step that [Spring.Advance] takes.
func NewSpringStep(stiffness, damping, seconds float64) SpringStep {
	k, decay, t := bounded(stiffness), float64(bounded(damping)/2), elapsed(seconds)
	natural := math.Sqrt(k)
	// Not from decay² - k, which cancels near critical damping.
	rate := float64(math.Sqrt(math.Abs(decay-natural)) * math.Sqrt(decay+natural))

	// Where a unit velocity at the target leads, and what is left of a unit
	// offset and of a unit velocity.
	var reach, offset, velocity float64
	switch {
	case rate == 0: // critically damped
		fade := linalg.Exp(float64(-decay * t))
		reach = float64(fade * t)
		offset, velocity = fade+float64(decay*reach), fade-float64(decay*reach)
	case decay < natural: // underdamped
		fade := linalg.Exp(float64(-decay * t))
		sin, cos := linalg.SinCos(float64(rate * t))
		reach = fade * sin / rate
		offset, velocity = float64(fade*cos)+float64(decay*reach), float64(fade*cos)-float64(decay*reach)
	default: // overdamped; cosh and sinh would overflow, so take the slower decay out
		slow, gap := k/(decay+rate), rate+rate
		fade, parted := linalg.Exp(float64(-slow*t)), decayed(float64(gap*t))
		reach = fade * parted / gap
		offset, velocity = fade+float64(slow*reach), float64(fade*(1-parted))-float64(slow*reach)
	}
	return SpringStep{offset - 1, reach, float64(-k * reach), velocity - 1}
}

// Move returns a position and a velocity one step on.
func (s SpringStep) Move(position, velocity, target float64) (newPosition, newVelocity float64) {
	offset := position - target
	return position + float64(offset*s.positionByOffset) + float64(velocity*s.positionByVelocity),
		velocity + float64(velocity*s.velocityByVelocity) + float64(offset*s.velocityByOffset)
}

// MoveVector is [SpringStep.Move] for vectors.
func MoveVector[V Vector[V, F], F linalg.Float](s SpringStep, position, velocity, target V) (newPosition, newVelocity V) {
	offset := position.Minus(target)
	return position.PlusScaled(offset, F(s.positionByOffset)).PlusScaled(velocity, F(s.positionByVelocity)),
		velocity.PlusScaled(velocity, F(s.velocityByVelocity)).PlusScaled(offset, F(s.velocityByOffset))
}
