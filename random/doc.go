// Package random makes random numbers that repeat: one seed gives the same
// values on every CPU, on any number of shards and in every run.
//
// Make a [Seed] from text or a number. It has two layers, so that generating a
// world and running it never disturb each other, and each layer has a seed for
// every name. To set a world up, draw from a [Generator]:
//
//	seed := random.NewSeed("42")
//	terrain := random.New(seed.Generation().Derive("terrain"))
//	height := terrain.Between(0, 100)
//
// In a system, draw from the [Stream] of an entity and a tick. It needs no state
// and no lock, and a shader or a guest in C gets the same numbers:
//
//	wander := seed.Simulation().Purpose("wander") // once
//	stream := wander.Stream(uint64(t.Entity(i)), t.Number)
//	turn := stream.Normal()
//
// Any goroutine may use a Seed, a [Purpose] or a [Table]. A Generator or a Stream
// belongs to one goroutine at a time. All but a Table are plain values, which a
// component or a resource may hold.
//
// The numbers can be predicted. Use crypto/rand for secrets.
package random
