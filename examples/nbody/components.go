package nbody

import "github.com/atoll/atoll/linalg"

// ID is a body's number in the table it came from.
type ID int64

// Body is all that other bodies need to know of one. With both in a single
// component, the column of Body is the gravity kernel's input as it lies.
type Body struct {
	Position linalg.DVec3
	Mass     float64
}

// Velocity is a body's velocity.
type Velocity struct{ linalg.DVec3 }

// Field is the gravity of all the other bodies, at the position of one.
type Field struct {
	Acceleration linalg.DVec3
	// Depth is the sum of mass / distance: the potential, negated.
	Depth float64
}
