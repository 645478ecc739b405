package actors

import "time"

// Timer runs a function on its actor later. It lapses when the actor restarts
// or begins to stop, so start lasting timers in Start.
type Timer struct{ pending *callback }

// After runs fire on the actor once, after the delay.
func (c *Context) After(delay time.Duration, fire func(*Context)) (*Timer, error) {
	return c.cell.startTimer(delay, 0, fire)
}

// Every runs fire on the actor at each multiple of the period from now. An
// actor that falls behind skips the beats it missed.
func (c *Context) Every(period time.Duration, fire func(*Context)) (*Timer, error) {
	if period <= 0 {
		return nil, misuse("the period of a timer must be positive, not " + period.String()).From(c.cell.name)
	}
	return c.cell.startTimer(period, period, fire)
}

func (c *cell) startTimer(delay, period time.Duration, fire func(*Context)) (*Timer, error) {
	pending, err := c.expect()
	if err != nil {
		return nil, err
	}
	start := time.Now()
	clock := time.AfterFunc(delay, pending.post)
	pending.repeats = period > 0
	pending.release = func() { clock.Stop() }
	pending.run = func(context *Context) {
		if c.isClosed() {
			return
		}
		if period > 0 {
			clock.Reset(period - time.Since(start)%period)
		}
		fire(context)
	}
	return &Timer{pending}, nil
}

// Stop cancels the timer: it does not fire afterwards, even if it is overdue.
// Only its actor may call Stop. On a nil Timer it does nothing.
func (t *Timer) Stop() {
	if t != nil {
		t.pending.cancel()
	}
}
