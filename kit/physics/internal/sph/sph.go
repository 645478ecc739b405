// Package sph is the model of the fluid, as the CPU and the GPU share it: weakly
// compressible, with Wendland's C2 kernel over two spacings, pressure in
// proportion to compression, and Monaghan's artificial viscosity.
//
// Densities here are multiples of that at rest, and lengths named q multiples
// of the kernel's reach.
package sph

import (
	"fmt"
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
)

const (
	// Reach is that of the kernel, in spacings.
	Reach = 2
	// Courant is how many spacings sound travels in a substep.
	Courant = 0.8
	// Mach is the speed limit of a drop, as a share of that of sound.
	Mach = 0.5
	// Clearance is how many spacings a drop stays from a shape at least.
	Clearance = 0.25
	// WallDepth makes a wall half a spacing away stand for just the drops that a
	// lattice would have behind it.
	WallDepth = 1.1965
)

// Volume scales the sum of [Weight] to 1 on a cubic lattice.
var Volume = 1 / (1 + float32(6*Weight(0.5)) + float32(12*Weight(math.Sqrt2/2)) + float32(8*Weight(0.8660254)))

// Weight is the kernel, for q from 0 to 1.
func Weight(q float32) float32 {
	squared := (1 - q) * (1 - q)
	return float32(squared * squared * (1 + float32(4*q)))
}

// Slope is the kernel's derivative over -q.
func Slope(q float32) float32 { return float32(20 * (1 - q) * (1 - q) * (1 - q)) }

// Wall returns the density that a plane at a distance q stands for, and how fast
// that falls with q. It is the kernel's integral behind the plane, but twice as
// steep, as a wall has no pressure of its own to add to the drop's.
func Wall(q float32) (share, slope float32) {
	u := min(max(WallDepth-(q+q), 0), 1)
	fifth := u * u * u * u * u
	return float32(fifth * u * (3.5 + float32(u*(float32(1.5*u)-4.5)))), float32(2 * fifth * (21 + float32(u*(float32(12*u)-31.5))))
}

// Check returns an error if a drop cannot be simulated.
func Check(e ecs.Entity, position, velocity linalg.Vec3) error {
	if solid.Bounded(position) && solid.Bounded(velocity) {
		return nil
	}
	return solid.BadValue(e, fmt.Sprintf("is a drop at %v with the velocity %v; both must be finite and within 1e9", position, velocity))
}
