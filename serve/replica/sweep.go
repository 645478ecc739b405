package replica

import (
	"time"

	"github.com/atoll/atoll/timing"
)

// sweepAt is how far into a step a room sweeps: late, but surely before the tick.
const sweepAt = 0.85

// A sweeper reads a room's sockets shortly before each tick. Go looks at sockets
// only when it has nothing else to run, while timers always fire. So on a busy
// server ticks are on time, and without this their inputs would miss several.
type sweeper struct {
	due   *time.Timer
	conns []*conn
}

func (r *room) planSweep() {
	if clock := r.engine.Clock().Status(); clock.Running && !clock.Paused && clock.Mode == timing.RealTime {
		seconds := min((sweepAt-clock.Alpha)*r.step/clock.Scale, time.Hour.Seconds())
		r.sweeper.due.Reset(time.Duration(seconds * float64(time.Second)))
	}
}

func (r *room) sweep() {
	conns := r.sweeper.conns[:0]
	r.mu.Lock() // Passing an input on may take it too.
	for _, c := range r.conns {
		conns = append(conns, c)
	}
	r.mu.Unlock()
	for _, c := range conns {
		c.socket.sweep()
	}
	clear(conns)
	r.sweeper.conns = conns
}
