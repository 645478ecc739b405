package timing

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Fake is time that moves only when a test says so. Put one in [Config.Fake];
// several clocks may share it. The zero value is ready, and any goroutine may
// use it.
type Fake struct {
	mu      sync.Mutex
	elapsed time.Duration
	clocks  []*Clock      // those running; replaced, never changed in place
	joined  chan struct{} // made by the first to wait in AwaitClocks
}

// Elapsed returns how much fake time has passed.
func (f *Fake) Elapsed() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.elapsed
}

// AwaitClocks waits until n clocks are running on f. Call it after starting Run
// on another goroutine: a clock is owed nothing for the time before its run.
func (f *Fake) AwaitClocks(ctx context.Context, n int) error {
	for {
		f.mu.Lock()
		if len(f.clocks) >= n {
			f.mu.Unlock()
			return nil
		}
		if f.joined == nil {
			f.joined = make(chan struct{})
		}
		joined := f.joined
		f.mu.Unlock()

		select {
		case <-joined:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Advance lets d pass as on a machine that is never late: time stops at every
// deadline until the steps due there have run. It returns once they all have,
// so a step must not call it.
func (f *Fake) Advance(ctx context.Context, d time.Duration) error {
	target := f.Elapsed() + max(d, 0)
	for {
		f.mu.Lock()
		now, clocks := f.elapsed, f.clocks
		f.mu.Unlock()

		next := target
		for _, clock := range clocks {
			alarm, err := clock.catchUp(ctx)
			if err != nil {
				return err
			}
			next = min(next, alarm)
		}
		if now >= target {
			return nil
		}
		f.mu.Lock()
		f.elapsed = max(f.elapsed, next)
		f.mu.Unlock()
	}
}

// Stall lets d pass with no clock running, as in a frozen process or a slow
// step. The clocks find out at the next Advance, even one of 0. A step may
// call it.
func (f *Fake) Stall(d time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.elapsed += max(d, 0)
}

func (f *Fake) add(clock *Clock) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clocks = append(slices.Clip(f.clocks), clock)
	if f.joined != nil {
		close(f.joined)
		f.joined = nil
	}
}

func (f *Fake) remove(clock *Clock) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clocks = slices.DeleteFunc(slices.Clone(f.clocks), func(c *Clock) bool { return c == clock })
}

// catchUp runs the steps that time has made due, and returns the next deadline.
func (c *Clock) catchUp(ctx context.Context) (time.Duration, error) {
	c.mu.Lock()
	actor, paced := c.actor, c.schedule.pace > 0
	c.mu.Unlock()
	if !paced {
		return never, nil
	}
	actor.ring()
	if err := c.Settle(ctx); err != nil {
		return never, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return actor.alarm, ctx.Err()
}
