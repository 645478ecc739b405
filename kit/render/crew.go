package render

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// maxHelpers is enough to use up the memory's bandwidth.
const maxHelpers = 7

// crew shares the parts of a job between the caller and helpers. Those start
// when first needed, and sleep between jobs. The zero value works.
type crew struct {
	wake    chan struct{}
	helpers int
	working sync.WaitGroup
	alive   sync.WaitGroup

	do    func(part int)
	parts int
	next  atomic.Int64
}

// run returns when all parts are done, with the help of at most so many.
func (c *crew) run(parts, helpers int, do func(part int)) {
	c.do, c.parts = do, parts
	c.next.Store(0)
	if helpers > 0 {
		helpers = min(helpers, maxHelpers, runtime.GOMAXPROCS(0)-1)
	}
	for ; c.helpers < helpers; c.helpers++ {
		c.hire()
	}
	c.working.Add(helpers)
	for range helpers {
		c.wake <- struct{}{}
	}
	c.work()
	c.working.Wait()
}

func (c *crew) hire() {
	if c.wake == nil {
		c.wake = make(chan struct{}, maxHelpers)
	}
	c.alive.Go(func() {
		for range c.wake {
			c.work()
			c.working.Done()
		}
	})
}

func (c *crew) work() {
	for part := int(c.next.Add(1)); part <= c.parts; part = int(c.next.Add(1)) {
		c.do(part - 1)
	}
}

func (c *crew) close() {
	if c.wake != nil {
		close(c.wake)
		c.alive.Wait()
		c.wake, c.helpers = nil, 0
	}
}
