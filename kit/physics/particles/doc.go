// Package particles emits points that fall, bounce off the shapes of package
// physics, and expire.
//
//	err := particles.Add(world, particles.Config{Seed: engine.Seed()}) // after physics.Add
//	ecs.Spawn(world, particles.Emitter{Velocity: linalg.Vec3{Y: 8}, Spread: 1, Rate: 500, Lifetime: 2})
//
// An [Emitter] gets a pool of entities with a [Particle], which it reuses in
// turn, and which are despawned with it. So a steady tick spawns nothing, and
// the particles may stay on a GPU (package wgsl). Draw those that are Alive.
//
// The result has the same bits on any number of shards, on any CPU and across a
// snapshot. Call [Add] from the goroutine that uses the world.
package particles
