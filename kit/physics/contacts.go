package physics

import (
	"slices"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/linalg"
)

const (
	blockBodies = 128
	// A world holds so many contacts for each shape, and as many for the first 1,024.
	contactsPerShape = 64
)

// contact is two bodies that touch, or may within the tick. Body b has a mass.
type contact struct {
	record
	a, b     int32
	normal   linalg.Vec3
	gaps     [collide.MaxPoints]float32
	approach [collide.MaxPoints]float32
	slot     int32 // its batch and lane
}

// pair is what the schedule needs of a contact.
type pair struct {
	a, b, points int32
	group        int32
}

// block is the contacts that some consecutive bodies have found.
type block struct {
	contacts []contact
	pairs    []pair
	begun    []Contact
	first    int // the number of contacts in earlier blocks
}

// finding is the state of the search for contacts.
type finding struct {
	blocks []block
	found  atomic.Int64
}

func (s *space) contactLimit() int64 { return contactsPerShape * int64(max(len(s.bodies), 1024)) }

func (s *space) findContacts() error {
	blocks := (s.grid.Len() + blockBodies - 1) / blockBodies
	s.blocks = slices.Grow(s.blocks[:0], blocks)[:blocks]
	s.found.Store(0)
	s.team.Run(&s.colliding, s.grid.Len())
	if s.found.Load() > s.contactLimit() {
		return diagnostics.Error(CodeLimit, "$shapes$ shapes have more than $limit$ contacts; spawn them apart",
			diagnostics.With("shapes", len(s.bodies)), diagnostics.With("limit", s.contactLimit()))
	}
	first := 0
	for i := range s.blocks {
		s.blocks[i].first = first
		first += len(s.blocks[i].contacts)
	}
	return nil
}

// collide finds the contacts of some bodies. Of two, the one with the longer
// reach finds the other, so a few large or fast ones do not slow the rest.
func (s *space) collide(from, to int) {
	out := s.blocks[from/blockBodies]
	if out.contacts == nil {
		const room = 8 * blockBodies
		out = block{make([]contact, 0, room), make([]pair, 0, room), make([]Contact, 0, room/4), 0}
	}
	out.contacts, out.pairs = out.contacts[:0], out.pairs[:0]
	counted := 0
	for i := from; i < to && s.found.Load() <= s.contactLimit(); i++ {
		reach := s.reaches[i]
		corner := linalg.Vec3{X: reach, Y: reach, Z: reach}.Times(2)
		centre := s.bodies[i].Centre
		for first, end := range s.grid.Runs(linalg.AABB{Min: centre.Minus(corner), Max: centre.Plus(corner)}) {
			s.collideRun(&out, i, first, end)
		}
		for plane := s.grid.Len(); plane < len(s.bodies); plane++ {
			p := &s.bodies[plane]
			if centre.Minus(p.Centre).Dot(p.Axes[1]) <= reach+float32(p.Linear.Length()*s.step) {
				s.collidePair(&out, plane, i)
			}
		}
		if fresh := len(out.contacts) - counted; fresh > 1024 || i == to-1 {
			s.found.Add(int64(fresh))
			counted += fresh
		}
	}
	s.blocks[from/blockBodies] = out
}

func (s *space) collideRun(out *block, i, from, to int) {
	sorted, centre, reach := s.grid.Sorted(), s.bodies[i].Centre, s.reaches[i]
	xs, ys, zs, reaches := sorted.X[from:to], sorted.Y[from:to], sorted.Z[from:to], s.reaches[from:to]
	for k, other := range reaches {
		offset, both := linalg.Vec3{X: xs[k], Y: ys[k], Z: zs[k]}.Minus(centre), reach+other
		if offset.LengthSquared() <= both*both && (other < reach || other == reach && from+k > i) {
			s.collidePair(out, i, from+k)
		}
	}
}

func (s *space) collidePair(out *block, i, j int) {
	a, b := &s.bodies[i], &s.bodies[j]
	if b.inverseMass == 0 || a.inverseMass != 0 && a.entity > b.entity {
		a, b, i, j = b, a, j, i
	}
	if b.inverseMass == 0 {
		return
	}
	var m collide.Manifold
	margin := a.margin + b.margin + float32(b.Linear.Minus(a.Linear).Length()*s.step)
	switch {
	case a.kind == KindPlane && b.kind == KindSphere:
		m.PlaneSphere(&a.Box, &b.Box, margin)
	case a.kind == KindPlane:
		m.PlaneBox(&a.Box, &b.Box, margin)
	case a.kind == KindSphere && b.kind == KindSphere:
		m.Spheres(&a.Box, &b.Box, margin)
	case a.kind == KindSphere:
		m.SphereBox(&a.Box, &b.Box, margin)
	case b.kind == KindSphere:
		m.BoxSphere(&a.Box, &b.Box, margin)
	default:
		m.Boxes(&a.Box, &b.Box, margin)
	}
	if m.Count == 0 {
		return
	}
	out.pairs = append(out.pairs, pair{a: int32(i), b: int32(j), points: m.Count})
	out.contacts = append(out.contacts, contact{})
	c := &out.contacts[len(out.contacts)-1]
	c.A, c.B, c.Count, c.Arms = a.entity, b.entity, m.Count, m.Arms
	c.a, c.b, c.normal, c.gaps = int32(i), int32(j), m.Normal, m.Gaps
	s.contacts.warm(&c.record)
}
