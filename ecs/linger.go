package ecs

// Loops come in bursts: a solver runs a hundred in a tick, each shorter than it
// takes to wake a thread. So, around a loop and if each has a core, shards poll
// for a moment before they sleep.

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a shard polls, about the cost of a sleep and a wake.
const patience = 100 * time.Microsecond

// lingerers counts the shards that wait for another loop, in all worlds.
var lingerers atomic.Int32

func usableCores() int32 { return int32(min(runtime.GOMAXPROCS(0), runtime.NumCPU())) }

// linger waits for the next offer, unless that would leave no core to make it.
// An offer made meanwhile comes with no call, so the shard must look afterwards.
func (sh *shard) linger() {
	defer lingerers.Add(-1)
	if lingerers.Add(1) < sh.crew.cores.Load() {
		sh.lingering.Store(true)
		poll(sh.offered.Load)
		sh.lingering.Store(false)
	}
}

// poll returns when done does, or patience runs out.
func poll(done func() bool) {
	start := time.Since(epoch)
	// The count ends it where time stands still, as in testing/synctest.
	for range patience / 10 {
		// Reading the clock is the pause that leaves others their cache lines.
		if done() || time.Since(epoch)-start > patience {
			return
		}
	}
}
