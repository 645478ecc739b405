// Package wgsl runs particles and fluid on a GPU, in place of particles.Add and
// fluid.Add. The components are the same, and stay on the device until the host
// reads them. Rigid bodies and emitters stay on the CPU.
//
//	on, err := gpu.NewSystems(ctx, actor, gpu.ClientConfig{Name: "world"})
//	err = physics.Add(world, physics.Config{})
//	err = wgsl.AddParticles(ctx, world, on, particles.Config{Seed: engine.Seed()})
//	err = wgsl.AddFluid(ctx, world, on, fluid.Config{}, tank)
//
// A run repeats on one device and driver, and stays near that of the CPU. Call
// the functions from the goroutine that uses the world.
package wgsl
