package linalg_test

import (
	"fmt"

	"github.com/atoll/atoll/layout"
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

func ExampleAxpy() {
	pos, vel, dt := []linalg.Vec3{{}, {X: 10, Y: 10, Z: 10}}, []linalg.Vec3{{X: 2, Y: 4, Z: 6}, {X: -2}}, float32(0.5)
	linalg.Axpy(layout.Float32s(pos), layout.Float32s(vel), dt)

	fmt.Println(pos)
	// Output: [{1 2 3} {9 10 10}]
}

// A crate that is placed ahead of a camera is not culled.
func ExampleCompose() {
	const fieldOfView, aspect, near, far float32 = 1, 16.0 / 9, 0.1, 100
	var eye linalg.Vec3
	target, up := linalg.Vec3{Z: -1}, linalg.Vec3{Y: 1}
	position, rotation, scale := linalg.Vec3{Z: -20}, linalg.AxisAngle(up, 1), linalg.Vec3{X: 2, Y: 2, Z: 2}
	bounds := linalg.Sphere{Radius: 1}.Bounds()

	model := linalg.Compose(position, rotation, scale)
	camera := linalg.Perspective(fieldOfView, aspect, near, far).Times(linalg.LookAt(eye, target, up))
	frustum := camera.Frustum()
	visible := frustum.IntersectsAABB(bounds.Transformed(model))
	fmt.Println(visible)
	// Output: true
}

// A conversion keeps a product from being fused with a sum.
func Example_sameBits() {
	x, v, dt := -1.0, 10.0, 0.1
	loose := x + v*dt           // one rounding on arm64 and GOAMD64=v3, two elsewhere
	pinned := x + float64(v*dt) // two roundings everywhere
	fmt.Println(loose < 1e-16, pinned)
	// Output: true 0
}
