package replica

// This file is the part of a room that runs within ticks. What it does to the
// world depends on engine inputs alone, so a room's log replays without clients.

import (
	"context"
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

// A sessionKey is a hash of a client's ID and token. So a token is of no use
// under another ID, and a snapshot does not give it away.
type sessionKey [16]byte

// session is the component that makes a member's inputs apply exactly once. It
// is in the world so that it is saved and restored with their effects.
type session struct {
	Key sessionKey
	// First is the connection that began the session. Link is the one it has
	// had since tick LinkedAt, or zero.
	First, Link, LinkedAt uint64
	// LeavesAt is the tick in which a member without a connection is despawned.
	LeavesAt uint64
	// Applied is the sequence number of the last input. Ticks says when each of
	// the latest was applied, by sequence number modulo its length.
	Applied uint64
	Ticks   []uint64
}

type memberColumns struct{ Sessions ecs.Read[session] }

type newcomer struct {
	ecs.Bundle
	Member
	Session session
}

type commandKind uint8

const (
	joinCommand commandKind = iota + 1
	awayCommand
	leaveCommand
)

// A command is the engine input by which a member comes or goes. Like a client's
// input, it is ignored if it is from a connection that the member no longer has.
type command struct {
	Order  uint64
	Kind   commandKind
	Link   uint64
	Member ecs.Entity // away, leave
	ID     string     // join
	Key    sessionKey // join
	Acked  uint64     // join: the last input that the client had acknowledged
	Limit  uint64     // join: the most members; away: the grace in milliseconds
}

func (c command) order() uint64 { return c.Order }

func (c command) numbered() command {
	c.Order = lastOrder.Add(1)
	return c
}

func (m *model) obey(t *ecs.Tick, w *ecs.World, c command) {
	s, ok := ecs.Get[session](w, c.Member)
	switch {
	case c.Kind == joinCommand:
		m.join(t, w, c)
	case !ok || s.Link != c.Link:
	case c.Kind == awayCommand:
		s.Link, s.LeavesAt = 0, t.Number+uint64(min(math.Ceil(float64(c.Limit)/1000/t.Step), wire.MaxNumber))
		update(t, w, c.Member, &s)
	case c.Kind == leaveCommand:
		m.remove(t, w, c.Member)
	}
}

// accept reports whether an input is the next of its member, and counts it if so.
func (m *model) accept(t *ecs.Tick, w *ecs.World, from sender) (member ecs.Entity, due bool) {
	if from.Link&seated != 0 {
		member, _ = m.lowest(func(s *session) (uint64, bool) { return 0, s.Link == from.Link })
		return member, member != 0
	}
	s, ok := ecs.Get[session](w, from.Member)
	if !ok || s.Link != from.Link || from.Sequence != s.Applied+1 {
		return 0, false
	}
	s.Applied, s.Ticks[from.Sequence%wire.InputWindow] = from.Sequence, t.Number
	t.Check(ecs.Set(w, from.Member, s))
	return from.Member, true
}

func (m *model) join(t *ecs.Tick, w *ecs.World, c command) {
	if r := m.room.Load(); r != nil {
		r.joined = append(r.joined, c.Link)
	}
	member, count := m.lowest(func(s *session) (uint64, bool) { return 0, s.Key == c.Key })
	if s, ok := ecs.Get[session](w, member); ok {
		// After a rollback, the client is ahead of the world.
		s.Link, s.LinkedAt, s.LeavesAt, s.Applied = c.Link, t.Number, 0, max(s.Applied, c.Acked)
		update(t, w, member, &s)
		return
	}
	if count >= c.Limit {
		// The handler bounds the members that are here; one who is away makes room.
		if away, _ := m.lowest(func(s *session) (uint64, bool) { return s.LeavesAt, s.Link == 0 }); away != 0 {
			m.remove(t, w, away)
		}
	}
	member, err := ecs.Spawn(w, newcomer{
		Member:  Member{ID: c.ID, Here: true},
		Session: session{Key: c.Key, First: c.Link, Link: c.Link, LinkedAt: t.Number, Applied: c.Acked, Ticks: make([]uint64, wire.InputWindow)},
	})
	t.Check(err)
	runHooks(m.onJoin, t, w, member)
}

// tick applies what has arrived, ends the sessions whose grace is over, and has
// the tick published.
func (m *model) tick(t *ecs.Tick, w *ecs.World) {
	m.applyArrivals(t, w)
	for {
		expired, _ := m.lowest(func(s *session) (uint64, bool) { return 0, s.Link == 0 && s.LeavesAt <= t.Number })
		if expired == 0 {
			break
		}
		m.remove(t, w, expired)
	}
	m.step = t.Step
	if r := m.room.Load(); r != nil {
		r.wake()
	}
}

// lowest returns the first member of least rank among those that qualify, or
// zero, and the number of all members.
func (m *model) lowest(rank func(*session) (rank uint64, qualifies bool)) (member ecs.Entity, count uint64) {
	var least uint64
	for span, columns := range m.members.Spans() {
		count += uint64(span.Len())
		for i := range columns.Sessions {
			if r, ok := rank(&columns.Sessions[i]); ok && (member == 0 || r < least) {
				member, least = span.Entity(i), r
			}
		}
	}
	return member, count
}

func (m *model) remove(t *ecs.Tick, w *ecs.World, member ecs.Entity) {
	runHooks(m.onLeave, t, w, member)
	w.Despawn(member)
}

func runHooks(hooks []Hook, t *ecs.Tick, w *ecs.World, member ecs.Entity) {
	for _, hook := range hooks {
		if w.Alive(member) {
			hook(t, w, member)
		}
	}
}

// update stores a session whose connection has changed.
func update(t *ecs.Tick, w *ecs.World, e ecs.Entity, s *session) {
	member, _ := ecs.Get[Member](w, e)
	member.Here = s.Link != 0
	t.Check(ecs.Set(w, e, member))
	t.Check(ecs.Set(w, e, *s))
}

// watchRestores keeps nothing in snapshots, for the sake of being told when one
// is put back.
func (m *model) watchRestores(w *ecs.World) error {
	return ecs.Keep(w, "replica",
		func(context.Context) (struct{}, error) { return struct{}{}, nil },
		func(context.Context, struct{}) error {
			m.dropArrivals() // Those of a tick that failed.
			if r := m.room.Load(); r != nil {
				r.restored = true
				r.wake()
			}
			return nil
		})
}
