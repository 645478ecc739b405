package actors

import (
	"cmp"
	"slices"
)

// State is where an actor is in its life.
type State string

// The states of an actor.
const (
	Starting   State = "starting"
	Running    State = "running"
	Restarting State = "restarting"
	Stopping   State = "stopping"
	Ended      State = "ended"
)

// Stats describes an actor at one moment.
type Stats struct {
	// ID is the unique part of the actor's PID.
	ID       string
	Name     string
	State    State
	Pinned   bool
	Restarts uint64
	// Queued, Handled and Refused count the messages of the control queue.
	Queued  int
	Handled uint64
	Refused uint64
	// Links are those not yet drained, oldest first.
	Links []LinkStats
}

// LinkStats describes a link at one moment. The actor counts what it has
// handled once a turn, so Handled and Depth may lag by up to 256 messages.
type LinkStats struct {
	// ID tells apart the links of one actor.
	ID       uint64
	Name     string
	Capacity int
	// Depth is Sent less Handled and Lost.
	Depth int
	// Sent counts the messages that the link accepted.
	Sent uint64
	// Handled counts those given to the handler, even if it panicked.
	Handled uint64
	// Lost counts those left behind when the actor ended.
	Lost uint64
	// Dropped and Rejected count the messages that found the link full, and
	// Waits how often the sender blocked.
	Dropped  uint64
	Rejected uint64
	Waits    uint64
	Closed   bool
}

// Actors describes the live actors, in spawn order. The first is the system's
// own diagnostics actor. It waits for none of them.
func (s *System) Actors() []Stats {
	cells := s.snapshot()
	all := make([]Stats, len(cells))
	for i, c := range cells {
		all[i] = c.stats()
	}
	return all
}

func (c *cell) stats() Stats {
	c.mu.Lock()
	stats := Stats{
		ID: c.pid.GetId(), Name: c.name, State: cmp.Or(c.state, Starting), Pinned: c.pinned, Restarts: c.restarts,
		Queued: len(c.control.letters), Handled: c.control.handled, Refused: c.control.refused,
	}
	if c.closed && c.state != Ended {
		stats.State = Stopping
	}
	for link := range c.links {
		stats.Links = append(stats.Links, link.stats())
	}
	c.mu.Unlock()
	slices.SortFunc(stats.Links, func(a, b LinkStats) int { return cmp.Compare(a.ID, b.ID) })
	return stats
}

func (r *ring) stats() LinkStats {
	// In this order, so that the depth is never negative.
	lost, head, tail := r.lost.Load(), r.head.Load(), r.tail.Load()
	sent := tail & countBits
	return LinkStats{
		ID: r.id, Name: r.name, Capacity: int(r.capacity), Depth: int(min(sent-head-lost, r.capacity)),
		Sent: sent, Handled: head, Lost: lost,
		Dropped: r.dropped.Load(), Rejected: r.rejected.Load(), Waits: r.waits.Load(),
		Closed: tail&closedBit != 0,
	}
}
