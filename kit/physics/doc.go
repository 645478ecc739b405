// Package physics moves rigid spheres, boxes and planes, with rotation, friction
// and restitution. The result has the same bits on any number of shards, on any
// CPU and across a snapshot.
//
//	err := physics.Add(world, physics.Config{})
//	ecs.Spawn(world, physics.Fixed{Shape: physics.Plane()})
//	ecs.Spawn(world, physics.Body{Pose: physics.At(0, 5, 0), Shape: physics.Sphere(0.5), Mass: 1})
//
// An entity with a [Pose] and a [Shape] stands still. With a [Motion] too it
// moves as you say, and with a [Mass] as well it falls and is pushed. Systems
// may change all four at any time. Shapes that meet or part push a [Contact].
// Units are metres, kilograms and seconds.
//
// The packages cloth, particles and fluid below this one collide with these
// shapes, and package wgsl runs the last two on a GPU.
//
// Call [Add] from the goroutine that uses the world. All else is plain values.
package physics
