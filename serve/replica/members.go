package replica

// This file is the part of a room that runs within ticks. What it does to the
// world depends on commands alone, so a room's log replays without clients.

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
	inputCommand
	awayCommand
	leaveCommand
	seatedInputCommand // has only Link, Name and Data
)

// A command is the one type of engine input that a room uses, so that joins,
// inputs and leaves keep their order. One from a connection that the member no
// longer has is ignored.
type command struct {
	Kind     commandKind
	Link     uint64
	Member   ecs.Entity // all but join
	Sequence uint64     // input; for a join, the last that the client had acknowledged
	Name     string     // the type of an input; for a join, the ID
	Data     []byte     // an input; for a join, the session key
	Limit    uint64     // join: the most members; away: the grace in milliseconds
}

func (m *model) obey(t *ecs.Tick, w *ecs.World, c command) {
	if c.Kind == joinCommand {
		m.join(t, w, c)
		return
	}
	if c.Kind == seatedInputCommand {
		c.Member, _ = m.lowest(func(s *session) (uint64, bool) { return 0, s.Link == c.Link })
	}
	s, ok := ecs.Get[session](w, c.Member)
	if !ok || s.Link != c.Link {
		return
	}
	switch c.Kind {
	case inputCommand:
		if c.Sequence != s.Applied+1 {
			return
		}
		s.Applied, s.Ticks[c.Sequence%wire.InputWindow] = c.Sequence, t.Number
		t.Check(ecs.Set(w, c.Member, s))
		m.apply(t, w, c)
	case seatedInputCommand:
		m.apply(t, w, c)
	case awayCommand:
		s.Link, s.LeavesAt = 0, t.Number+uint64(min(math.Ceil(float64(c.Limit)/1000/t.Step), wire.MaxNumber))
		update(t, w, c.Member, &s)
	case leaveCommand:
		m.remove(t, w, c.Member)
	default:
	}
}

func (m *model) apply(t *ecs.Tick, w *ecs.World, c command) {
	input, ok := m.inputs[c.Name]
	if !ok {
		t.Check(failure(CodeModel, "the room takes no input %s", c.Name))
	}
	input.apply(t, w, c.Member, c.Data)
}

func (m *model) join(t *ecs.Tick, w *ecs.World, c command) {
	if r := m.room.Load(); r != nil {
		r.joined = append(r.joined, c.Link)
	}
	var key sessionKey
	copy(key[:], c.Data)
	member, count := m.lowest(func(s *session) (uint64, bool) { return 0, s.Key == key })
	if s, ok := ecs.Get[session](w, member); ok {
		// After a rollback, the client is ahead of the world.
		s.Link, s.LinkedAt, s.LeavesAt, s.Applied = c.Link, t.Number, 0, max(s.Applied, c.Sequence)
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
		Member:  Member{ID: c.Name, Here: true},
		Session: session{Key: key, First: c.Link, Link: c.Link, LinkedAt: t.Number, Applied: c.Sequence, Ticks: make([]uint64, wire.InputWindow)},
	})
	t.Check(err)
	runHooks(m.onJoin, t, w, member)
}

// tick ends the sessions whose grace is over, and has the tick published.
func (m *model) tick(t *ecs.Tick, w *ecs.World) {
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
			if r := m.room.Load(); r != nil {
				r.restored = true
				r.wake()
			}
			return nil
		})
}
