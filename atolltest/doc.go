// Package atolltest checks, in a test, that a model keeps Atoll's promise of one
// result: on any number of shards, and across a save and load.
//
//	func TestOneResult(t *testing.T) {
//		atolltest.SameResult(t, atoll.Trial{Setup: setup})
//	}
//
// Call it from the goroutine that runs the test. Parallel tests may each call it.
package atolltest
