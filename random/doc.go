// Package random makes random numbers that repeat: one seed gives the same
// values on every CPU and in every run.
//
// Make a [Seed] from text or a number, derive one for each purpose, and draw
// from a [Generator]:
//
//	seed := random.NewSeed("42")
//	terrain := random.New(seed.Derive("terrain"))
//	height := terrain.Between(0, 100)
//
// A Seed is a plain value that any goroutine may use. A Generator belongs to one
// goroutine at a time, so use it to set a world up or in a serial system, not in
// a system that shards run side by side.
//
// The numbers can be predicted. Use crypto/rand for secrets.
package random
