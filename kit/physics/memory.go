package physics

import (
	"math"
	"math/bits"
	"slices"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/kit/physics/internal/solver"
	"github.com/atoll/atoll/linalg"
)

// memory is the resource that carries contacts from one tick to the next. The
// solver starts from their impulses, so a snapshot must hold them.
type memory struct{ Records []record }

// record is what lasts of a contact.
type record struct {
	A, B     ecs.Entity
	Arms     [collide.MaxPoints]linalg.Vec3 // from the centre of B to each point
	Impulses [collide.MaxPoints]float32
	Friction linalg.Vec3
	Twist    float32
	Count    int32
	Touching bool // its beginning has been reported
}

// recall finds the last tick's records by their entities.
type recall struct {
	records []record
	heads   []int32 // by hash: one more than the index of a record
	links   []link  // by record
}

type link struct {
	a, b  uint32
	next  int32
	taken bool
}

func (r *recall) head(a, b uint32) *int32 {
	return &r.heads[(a*0x9e3779b1+b*0x85ebca6b)>>8&uint32(len(r.heads)-1)]
}

func (r *recall) open(w *ecs.World) {
	last, _ := ecs.GetResource[memory](w)
	r.records = last.Records
	r.heads, r.links = resized(r.heads, 2<<bits.Len(uint(len(r.records)))), resized(r.links, len(r.records))
	clear(r.heads)
	for i := range r.records {
		a, b := r.records[i].A.Index(), r.records[i].B.Index()
		head := r.head(a, b)
		r.links[i], *head = link{a: a, b: b, next: *head}, int32(i+1)
	}
}

// warm gives a new record the impulses of the old one for its pair, if any.
func (r *recall) warm(c *record) {
	a, b := c.A.Index(), c.B.Index()
	for i := *r.head(a, b) - 1; i >= 0; i = r.links[i].next - 1 {
		if l, old := &r.links[i], &r.records[i]; l.a == a && l.b == b && old.A == c.A && old.B == c.B {
			l.taken = true
			c.inherit(old)
			return
		}
	}
}

// inherit hands each old impulse to the nearest new point.
func (c *record) inherit(old *record) {
	c.Friction, c.Twist, c.Touching = old.Friction, old.Twist, old.Touching
	for i := range old.Count {
		nearest, least := 0, float32(math.MaxFloat32)
		for j, arm := range c.Arms[:c.Count] {
			if distance := arm.Minus(old.Arms[i]).LengthSquared(); distance < least {
				nearest, least = j, distance
			}
		}
		c.Impulses[nearest] += old.Impulses[i]
	}
}

// report pushes the partings and then the meetings, and replaces the memory.
func (s *space) report(w *ecs.World) error {
	r := &s.contacts
	for i := range r.links {
		if old := &r.records[i]; !r.links[i].taken && old.Touching {
			if err := ecs.Push(w, Contact{A: old.A, B: old.B, Ended: true}); err != nil {
				return err
			}
		}
	}
	r.records = resized(r.records, int(s.found.Load()))
	s.team.Run(&s.remembering, len(s.blocks))
	for i := range s.blocks {
		for _, event := range s.blocks[i].begun {
			if err := ecs.Push(w, event); err != nil {
				return err
			}
		}
	}
	return ecs.SetResource(w, memory{r.records})
}

// remember takes the impulses of a block's contacts out of the solver.
func (s *space) remember(index, _ int) {
	b := &s.blocks[index]
	begun := b.begun[:0]
	for i := range b.contacts {
		c, kept := &b.contacts[i], &s.contacts.records[b.first+i]
		*kept = c.record
		batch, lane := &s.batches[c.slot/solver.Width], c.slot%solver.Width
		rows := s.rows[batch.First:]
		var total float32
		for p := range c.Count {
			kept.Impulses[p] = rows[p].Impulse[lane]
			total += rows[p].Total[lane]
		}
		rows = rows[c.Count:]
		kept.Friction = batch.Axes[1].At(lane).Times(rows[0].Impulse[lane]).PlusScaled(batch.Axes[2].At(lane), rows[1].Impulse[lane])
		if kept.Twist = 0; c.Count > 1 {
			kept.Twist = rows[2].Impulse[lane]
		}
		if !c.Touching && (total > 0 || slices.Min(c.gaps[:c.Count]) < 0) {
			kept.Touching = true
			begun = append(begun, Contact{
				A: c.A, B: c.B, Point: s.bodies[c.b].Centre.Plus(c.middle(s.bodies[c.b].margin)), Normal: c.normal,
				Speed: max(slices.Max(c.approach[:c.Count]), 0), Impulse: total,
			})
		}
	}
	b.begun = begun
}
