package linalg_test

import (
	"fmt"

	"github.com/atoll/atoll/linalg"
)

func Example() {
	type Position struct{ linalg.Vec3 }

	var position Position
	velocity := linalg.Vec3{X: 6, Y: 8}
	position.AddScaled(velocity, 0.5)

	fmt.Println(position.Vec3, position.Length(), position.Normalized())
	// Output: {3 4 0} 5 {0.6 0.8 0}
}

func ExampleAxpy() {
	positions := []float32{0, 0, 0, 10, 10, 10}
	velocities := []float32{2, 4, 6, -2, -4, -6}
	linalg.Axpy(positions, velocities, 0.5)

	fmt.Println(positions)
	// Output: [1 2 3 9 8 7]
}

func ExampleTransform() {
	// A quarter turn about Z, then 10 along X.
	m := linalg.Mat4{{Y: 1}, {X: -1}, {Z: 1}, {X: 10, W: 1}}
	points := []float32{1, 0, 0, 0, 2, 3}
	linalg.Transform(points, points, m)

	fmt.Println(points)
	// Output: [10 1 0 8 0 3]
}
