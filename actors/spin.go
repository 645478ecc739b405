package actors

import (
	"runtime"
	"sync/atomic"
	"time"
)

// spinYield is how often a spinning actor lets other goroutines have its core.
const spinYield = 20 * time.Microsecond

// spinners counts the actors that are polling, in all systems.
var spinners atomic.Int32

// startSpinning takes one of the places for a spinner. One core always stays
// free, since a spinner that displaces its own sender waits for nothing.
func startSpinning() bool {
	places := int32(min(runtime.GOMAXPROCS(0), runtime.NumCPU()) - 1)
	for n := spinners.Load(); n < places; n = spinners.Load() {
		if spinners.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

// poll waits for work as long as the actor may spin, and reports if any came.
func (c *cell) poll() bool {
	if c.spin == 0 || c.phase != serving || !startSpinning() {
		return false
	}
	defer spinners.Add(-1)
	start, yieldAt := time.Now(), spinYield
	// The count ends the spin where time stands still, as in testing/synctest.
	for range c.spin {
		// Reading the clock is the pause that leaves senders their cache lines.
		spun := time.Since(start)
		if c.signals.Load() != awake || c.active.anyBusy() {
			return true
		}
		if spun >= c.spin {
			break
		}
		if spun >= yieldAt {
			runtime.Gosched()
			yieldAt = spun + spinYield
		}
	}
	return false
}
