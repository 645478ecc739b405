// Package fluid moves a liquid by smoothed-particle hydrodynamics. It falls by
// the world's gravity and flows around the shapes of package physics, but does
// not push them.
//
//	err := fluid.Add(world, fluid.Config{Spacing: 0.05}) // after physics.Add
//	err = fluid.Fill(world, linalg.AABB{Max: linalg.Vec3{X: 0.5, Y: 1, Z: 0.5}})
//
// Each [Drop] is an entity, which may be spawned and despawned at any time. The
// result has the same bits on any number of shards, on any CPU and across a
// snapshot. Package wgsl runs the same fluid on a GPU.
//
// Call the functions from the goroutine that uses the world.
package fluid
