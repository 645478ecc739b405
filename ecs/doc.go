// Package ecs is an entity component system whose result does not depend on how
// many cores run it. It works as a plain library; package atoll adds a clock.
//
// # Entities and components
//
// A [World] holds entities. A component is any Go type, and needs no
// registration. [Spawn], [Get], [Set], [Remove] and [World.Despawn] change the
// world at once, and a [Query] loops over it.
//
// # Systems
//
// A system is a function over columns of components. The types of its params
// declare what it uses:
//
//	world.Add(ecs.Each2("move", func(t *ecs.Tick, pos ecs.Write[Position], vel ecs.Read[Velocity]) {
//		for i := range pos {
//			pos[i].AddScaled(vel[i].Vec3, float32(t.Step))
//		}
//	}))
//
// [World.Step] runs a tick. Systems act as if they ran one after another in the
// order added. In fact entities lie in ranges of consecutive indices, shards work
// on different ranges at once, and a range goes through many systems in one
// visit. That is safe because a system writes only the rows that it is given. It
// reads other entities through a [Lookup], and affects them through commands and
// messages, which wait for the next sync and then apply in a fixed order. The
// scheduler places the syncs; [World.Plan] shows where and why. [Param] lists
// all that a system can ask for.
//
// # One result
//
// The state after a tick depends on the systems, [Config.RangeSize] and the
// inputs given to [Send], and on nothing else, as long as systems change nothing
// but through their params and do not depend on the order of a Go map.
// [World.Checksum] shows it.
//
// # Snapshots
//
// [World.Capture] copies a world into a [State], and [World.Restore] goes back to
// one. [State.Write] saves it, for [ReadSnapshot] and [World.Load]. A tick that
// fails halts its world until such a restore or load.
//
// # For tools and backends
//
// A model needs none of these. [Dynamic] reaches components without their Go types,
// and a [Monitor] follows ticks from another goroutine. [OnKernel] runs a circuit,
// a guest or a shader as a system. [World.Lead] and [World.Follow] spread a world
// over nodes, as package serve/cluster does.
package ecs
