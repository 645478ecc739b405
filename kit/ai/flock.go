package ai

import "github.com/atoll/atoll/linalg"

// A Flock sums up the neighbours of one agent, for the three rules of flocking.
// Make one for each agent in each tick. With no neighbours, each rule gives zero.
type Flock struct {
	// Spacing is the distance within which a neighbour is too close.
	Spacing float32

	count                      float32
	offsets, velocities, crush linalg.Vec3
}

// Add counts a neighbour, to which offset leads from the agent. One with a zero
// offset is taken for the agent itself, and left out.
func (f *Flock) Add(offset, velocity linalg.Vec3) {
	square := offset.LengthSquared()
	if square == 0 {
		return
	}
	f.count++
	f.offsets.Add(offset)
	f.velocities.Add(velocity)
	if square < f.Spacing*f.Spacing {
		f.crush.AddScaled(offset, 1/f.Spacing-1/sqrt(square))
	}
}

// Separate steers away from each neighbour that is too close: not at all from
// one at the flock's Spacing, and with full acceleration from one that touches.
func (a *Agent) Separate(f *Flock) linalg.Vec3 { return f.crush.Times(a.MaxAcceleration) }

// Align steers towards the neighbours' mean velocity.
func (a *Agent) Align(f *Flock) linalg.Vec3 {
	if f.count == 0 {
		return linalg.Vec3{}
	}
	return a.Match(f.velocities.Over(f.count))
}

// Cohere steers towards the neighbours' centre: with full acceleration if that
// is the flock's Spacing away or more, and less from nearer.
func (a *Agent) Cohere(f *Flock) linalg.Vec3 {
	if f.count == 0 {
		return linalg.Vec3{}
	}
	centre := f.offsets.Over(f.count)
	if f.Spacing <= 0 {
		return centre.Normalized().Times(a.MaxAcceleration)
	}
	return limited(centre.Over(f.Spacing), 1).Times(a.MaxAcceleration)
}
