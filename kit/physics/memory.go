package physics

import (
	"math"
	"math/bits"
	"slices"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/solver"
	"github.com/atoll/atoll/linalg"
)

// memory is the resource that carries contacts from one tick to the next. The
// solver starts from their impulses, so a snapshot must hold them.
type memory struct {
	Records []record
	Points  []point
}

// record is what lasts of a contact.
type record struct {
	A, B     ecs.Entity
	Friction linalg.Vec3
	Twist    float32
	First    int32 // the place of its points
	Count    uint8
	Touching bool // its beginning has been reported
}

type point struct {
	Arm          linalg.Vec3 // from the centre of B
	Gap, Impulse float32
}

// recall finds the last tick's records by their entities.
type recall struct {
	memory
	heads []int32 // by hash: one more than the index of a record
	next  []int32 // by record: the same, for the next with that hash
	taken []bool  // by record
}

func (r *recall) head(of *record) *int32 {
	return &r.heads[(of.A.Index()*0x9e3779b1+of.B.Index()*0x85ebca6b)>>7&uint32(len(r.heads)-1)]
}

func (r *recall) index() {
	n := len(r.Records)
	r.heads, r.next, r.taken = resized(r.heads, 1<<bits.Len(uint(n))), resized(r.next, n), resized(r.taken, n)
	clear(r.heads)
	clear(r.taken)
	for i := range r.Records {
		head := r.head(&r.Records[i])
		r.next[i], *head = *head, int32(i+1)
	}
}

// warm gives a new record the impulses of the old one for its pair, if any. As
// contacts come in much the same order in each tick, it first tries a guess, and
// returns the next.
func (r *recall) warm(c *record, points []point, guess int) int {
	i := guess
	if i >= len(r.Records) || r.Records[i].A != c.A || r.Records[i].B != c.B {
		for i = int(*r.head(c)) - 1; i >= 0 && (r.Records[i].A != c.A || r.Records[i].B != c.B); {
			i = int(r.next[i]) - 1
		}
		if i < 0 {
			return guess
		}
	}
	old := &r.Records[i]
	r.taken[i], c.Friction, c.Twist, c.Touching = true, old.Friction, old.Twist, old.Touching
	for _, p := range r.Points[old.First:][:old.Count] {
		points[nearest(points, p.Arm)].Impulse += p.Impulse
	}
	return i + 1
}

func nearest(points []point, arm linalg.Vec3) (index int) {
	if len(points) == 1 {
		return 0
	}
	least := float32(math.MaxFloat32)
	for i := range points {
		if distance := points[i].Arm.Minus(arm).LengthSquared(); distance < least {
			index, least = i, distance
		}
	}
	return index
}

// report pushes the partings and then the meetings, and replaces the memory.
func (s *space) report(w *ecs.World) error {
	r := &s.contacts
	for i, taken := range r.taken {
		if old := &r.Records[i]; !taken && old.Touching {
			if err := ecs.Push(w, Contact{A: old.A, B: old.B, Ended: true}); err != nil {
				return err
			}
		}
	}
	r.Records, r.Points = resized(r.Records, int(s.found.Load())), resized(r.Points, s.points)
	s.team.Run(&s.remembering, len(s.blocks))
	for i := range s.blocks {
		for _, event := range s.blocks[i].begun {
			if err := ecs.Push(w, event); err != nil {
				return err
			}
		}
	}
	return ecs.SetResource(w, r.memory)
}

// rowsOf returns where the solver has a contact.
func (s *space) rowsOf(p *pair) (rows []solver.Row, lane int32) {
	return s.rows[s.extents[p.slot/solver.Width].first:], p.slot & (solver.Width - 1)
}

// remember takes the impulses of a block's contacts out of the solver.
func (s *space) remember(index, _ int) {
	b := &s.blocks[index]
	records, points := s.contacts.Records[b.firstContact:], s.contacts.Points[b.firstPoint:]
	copy(points, b.points)
	for i := range b.contacts {
		c, kept := &b.contacts[i], &records[i]
		rows, lane := s.rowsOf(&b.pairs[i])
		*kept = c.record
		kept.First += int32(b.firstPoint)
		for p := range int32(c.Count) {
			points[c.First+p].Impulse = rows[p].Impulse[lane]
		}
		across, along := solver.Tangents(c.normal)
		kept.Friction = across.Times(rows[c.Count].Impulse[lane]).PlusScaled(along, rows[c.Count+1].Impulse[lane])
		if kept.Twist = 0; c.Count > 1 {
			kept.Twist = rows[c.Count+2].Impulse[lane]
		}
		if !c.Touching {
			kept.Touching = s.begin(b, c, rows, lane)
		}
	}
}

// begin notes a contact's event, if its bodies have now met.
func (s *space) begin(b *block, c *contact, rows []solver.Row, lane int32) bool {
	var total float32
	for p := range c.Count {
		total += rows[p].Total[lane]
	}
	points := b.pointsOf(c)
	if total == 0 && !slices.ContainsFunc(points, func(p point) bool { return p.Gap < 0 }) {
		return false
	}
	where := s.bodies[c.b].Centre.Plus(s.travels[c.b].Linear).Plus(b.middleOf(c).Arm)
	b.begun = append(b.begun, Contact{A: c.A, B: c.B, Point: where, Normal: c.normal, Speed: s.fastest(c, points), Impulse: total})
	return true
}
