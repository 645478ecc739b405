package ai

import (
	"math"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// An Agent is a point that steers. Its behaviours each return an acceleration
// and change nothing: add them up, with weights, and give the sum to [Agent.Move].
//
// It takes about MaxSpeed/MaxAcceleration seconds to react. A step should be
// shorter than that.
type Agent struct {
	Position, Velocity        linalg.Vec3
	MaxSpeed, MaxAcceleration float32
}

// Move advances the agent by step seconds, within both its limits.
func (a *Agent) Move(acceleration linalg.Vec3, step float32) {
	a.Velocity = limited(a.Velocity.PlusScaled(limited(acceleration, a.MaxAcceleration), step), a.MaxSpeed)
	a.Position.AddScaled(a.Velocity, step)
}

// Match steers towards a velocity. With zero, it brakes.
func (a *Agent) Match(velocity linalg.Vec3) linalg.Vec3 {
	if a.MaxSpeed <= 0 {
		return linalg.Vec3{}
	}
	return velocity.Minus(a.Velocity).Times(a.MaxAcceleration / a.MaxSpeed)
}

// Head steers towards full speed in a direction of any length. With zero, it brakes.
func (a *Agent) Head(direction linalg.Vec3) linalg.Vec3 {
	return a.Match(direction.Normalized().Times(a.MaxSpeed))
}

// Seek steers through a point at full speed.
func (a *Agent) Seek(target linalg.Vec3) linalg.Vec3 { return a.Head(target.Minus(a.Position)) }

// Flee steers away from a point at full speed.
func (a *Agent) Flee(threat linalg.Vec3) linalg.Vec3 { return a.Head(a.Position.Minus(threat)) }

// Arrive steers to rest on a point.
func (a *Agent) Arrive(target linalg.Vec3) linalg.Vec3 {
	if a.MaxSpeed <= 0 {
		return linalg.Vec3{}
	}
	// At this rate the approach is critically damped: the fastest that does not overshoot.
	rate := a.MaxAcceleration / (4 * a.MaxSpeed)
	return a.Match(limited(target.Minus(a.Position).Times(rate), a.MaxSpeed))
}

// Pursue seeks the place where something that moves will be.
func (a *Agent) Pursue(position, velocity linalg.Vec3) linalg.Vec3 {
	return a.Seek(a.foresee(position, velocity))
}

// Evade flees the place where something that moves will be.
func (a *Agent) Evade(position, velocity linalg.Vec3) linalg.Vec3 {
	return a.Flee(a.foresee(position, velocity))
}

// foresee looks ahead by the least time in which the two could meet. So one that
// comes straight at the agent is never foreseen behind it.
func (a *Agent) foresee(position, velocity linalg.Vec3) linalg.Vec3 {
	closing := a.MaxSpeed + velocity.Length()
	if closing <= 0 {
		return position
	}
	return position.PlusScaled(velocity, a.Position.Distance(position)/closing)
}

// Avoid swerves from the first obstacle that an agent of that radius would touch
// within so many seconds, or returns zero if there is none. Let it replace the
// other behaviours, or outweigh them.
func (a *Agent) Avoid(obstacles []linalg.Sphere, radius, seconds float32) linalg.Vec3 {
	course, first := linalg.Ray{Origin: a.Position, Direction: a.Velocity}, -1
	for i, obstacle := range obstacles {
		obstacle.Radius += radius
		if t, hit := course.IntersectSphere(obstacle); hit && t < seconds {
			first, seconds = i, t
		}
	}
	if first < 0 {
		return linalg.Vec3{}
	}
	away := a.Position.Minus(obstacles[first].Center)
	if seconds > 0 { // One that touches already makes straight for the outside.
		forward := a.Velocity.Normalized()
		side := away.PlusScaled(forward, -away.Dot(forward))
		if side.LengthSquared() <= 1e-10*away.LengthSquared() { // Dead ahead: turn left, in the plane if there is one.
			if side = (linalg.Vec3{X: -forward.Y, Y: forward.X}); side == (linalg.Vec3{}) {
				side.X = 1
			}
		}
		away = side
	}
	return away.Normalized().Times(a.MaxAcceleration)
}

// Wander turns left or right at random, in the plane of X and Y. With a weight
// of 1, the heading drifts by about a radian in the agent's time to react,
// whatever the step. It draws one number.
func (a *Agent) Wander(luck *random.Stream, step float32) linalg.Vec3 {
	turn := float32(2*luck.Float32()) - 1
	if step <= 0 {
		return linalg.Vec3{}
	}
	left := linalg.Vec3{X: -a.Velocity.Y, Y: a.Velocity.X}.Normalized()
	if left == (linalg.Vec3{}) {
		left.X = 1
	}
	// Independent turns add up by the root of their number, and turn has a variance of a third.
	return left.Times(turn * sqrt(3*a.MaxSpeed*a.MaxAcceleration/step))
}

func limited(v linalg.Vec3, length float32) linalg.Vec3 {
	if square := v.LengthSquared(); square > length*length {
		return v.Times(length / sqrt(square))
	}
	return v
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
