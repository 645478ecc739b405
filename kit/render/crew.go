package render

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// maxHelpers is enough to use up the memory's bandwidth.
const maxHelpers = 7

// crew shares the parts of a job between the caller and helpers. Those start
// when first needed, and sleep between jobs. The zero value works.
//
// The caller polls for the end: a goroutine that parks on one core and wakes on
// another makes the runtime allocate now and then.
type crew struct {
	wake    chan struct{}
	helpers int
	alive   sync.WaitGroup

	// A helper may wake late, so it reads do and parts only while it has a part.
	do                  func(part int)
	parts               int
	untaken, unfinished atomic.Int64
}

// run returns when all parts are done, with the help of at most so many.
func (c *crew) run(parts, helpers int, do func(part int)) {
	c.do, c.parts = do, parts
	c.unfinished.Store(int64(parts))
	c.untaken.Store(int64(parts))
	if helpers > 0 {
		helpers = min(helpers, maxHelpers, runtime.GOMAXPROCS(0)-1)
	}
	for ; c.helpers < helpers; c.helpers++ {
		c.hire()
	}
	for range helpers - len(c.wake) {
		c.wake <- struct{}{}
	}
	c.work()
	for start := time.Now(); c.unfinished.Load() > 0; {
		if time.Since(start) > time.Millisecond {
			time.Sleep(50 * time.Microsecond) // A helper has lost its core.
		}
	}
}

func (c *crew) hire() {
	if c.wake == nil {
		c.wake = make(chan struct{}, maxHelpers)
	}
	c.alive.Go(func() {
		for range c.wake {
			c.work()
		}
	})
}

func (c *crew) work() {
	for left := c.untaken.Add(-1); left >= 0; left = c.untaken.Add(-1) {
		c.do(c.parts - 1 - int(left))
		c.unfinished.Add(-1)
	}
}

func (c *crew) close() {
	if c.wake != nil {
		close(c.wake)
		c.alive.Wait()
		c.wake, c.helpers = nil, 0
	}
}
