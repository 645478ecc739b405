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

// A click in the middle of the screen picks a ball, and a box behind the camera is culled.
func ExamplePerspective() {
	eye := linalg.Vec3{Z: 10}
	view := linalg.LookAt(eye, linalg.Vec3{}, linalg.Vec3{Y: 1})
	camera := linalg.Perspective[float32](1, 16.0/9, 0.1, 100).Times(view)

	toWorld, _ := camera.Inverse()
	click := toWorld.Project(linalg.Vec3{X: 0, Y: 0, Z: 0.5})
	ray := linalg.Ray{Origin: eye, Direction: click.Minus(eye).Normalized()}
	fmt.Println(ray.IntersectSphere(linalg.Sphere{Radius: 2}))

	frustum := camera.Frustum()
	fmt.Println(frustum.IntersectsAABB(linalg.Bounds(linalg.Vec3{Z: 11}, linalg.Vec3{X: 1, Y: 1, Z: 12})))
	// Output:
	// 8 true
	// false
}
