package physics

import (
	"slices"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/kit/physics/internal/near"
	"github.com/atoll/atoll/linalg"
)

const (
	blockBodies = 128
	// queuedPairs is how many candidates of a block may wait for their test.
	queuedPairs = 2048
	// A world holds so many contacts for each shape, and as many for the first 1,024.
	contactsPerShape = 64
	// A body is of usual size up to so many times the mean reach.
	usualReach = 1.5
)

// contact is two bodies that touch, or may within the tick. Body b has a mass.
// Its record's First is a place in the points of its block.
type contact struct {
	record
	a, b   int32
	normal linalg.Vec3
	grip   float32
}

// pair is what the schedule needs of a contact.
type pair struct {
	a, b  int32
	group int32 // at first, as if it had the first colour
	slot  int32 // its batch and lane; at first, from the start of its group
	round uint8
}

// candidate is two bodies that are in reach of each other.
type candidate struct{ a, b int32 }

// block is the contacts that some consecutive bodies have found.
type block struct {
	contacts []contact
	pairs    []pair
	points   []point
	bouncing []int32
	begun    []Contact

	runs       []near.Run
	candidates []int32
	queued     [4][]candidate

	firstContact, firstPoint int // the numbers in earlier blocks
	_                        [64]byte
}

func (b *block) reset() {
	const room = 6 * blockBodies
	b.runs = slices.Grow(b.runs[:0], 32)
	for i := range b.queued {
		b.queued[i] = slices.Grow(b.queued[i][:0], room)
	}
	b.contacts, b.pairs, b.points = slices.Grow(b.contacts[:0], room), slices.Grow(b.pairs[:0], room), slices.Grow(b.points[:0], 2*room)
	b.bouncing, b.begun, b.candidates = slices.Grow(b.bouncing[:0], room), slices.Grow(b.begun[:0], room/4), slices.Grow(b.candidates[:0], room)
}

func (b *block) pointsOf(c *contact) []point { return b.points[c.First:][:c.Count] }

// middleOf returns the point at which a contact's friction acts: its only one,
// or else one that is kept after the others.
func (b *block) middleOf(c *contact) point {
	return b.points[c.First+int32(c.Count)+min(int32(c.Count), 2)-2]
}

// middle returns the mean of some points, less those that lie a margin or more
// above the deepest. Its Gap is the mean arm of the patch, which is about half of
// that of the corners.
func middle(points []point, margin float32) (mean point) {
	var weights, squares float32
	deepest := points[0].Gap
	for _, p := range points {
		deepest = min(deepest, p.Gap)
	}
	for _, p := range points {
		weight := max(margin-(p.Gap-deepest), 0)
		mean.Arm, weights = mean.Arm.PlusScaled(p.Arm, weight), weights+weight
	}
	mean.Arm.Scale(1 / weights)
	for _, p := range points {
		squares += p.Arm.Minus(mean.Arm).LengthSquared()
	}
	mean.Gap = sqrt(squares / float32(4*len(points)))
	return mean
}

// finding is the state of the search for contacts.
type finding struct {
	blocks  []block
	usual   near.Balls // by body; that of an outsize one is far from all others
	longest float32    // the reach of the largest usual body
	points  int
	found   atomic.Int64
}

func (s *space) contactLimit() int64 { return contactsPerShape * int64(max(len(s.bodies), 1024)) }

func (s *space) findContacts() error {
	blocks := (s.grid.Len() + blockBodies - 1) / blockBodies
	s.blocks = slices.Grow(s.blocks[:0], blocks)[:blocks]
	s.found.Store(0)
	s.findUsual()
	s.cutSlabs(s.grid.Len())
	s.team.Run(&s.colliding, s.grid.Len())
	if s.found.Load() > s.contactLimit() {
		return diagnostics.Error(CodeLimit, "$shapes$ shapes have more than $limit$ contacts; spawn them apart",
			diagnostics.With("shapes", len(s.bodies)), diagnostics.With("limit", s.contactLimit()))
	}
	contacts := 0
	s.points = 0
	for i := range s.blocks {
		b := &s.blocks[i]
		b.firstContact, b.firstPoint = contacts, s.points
		contacts, s.points = contacts+len(b.contacts), s.points+len(b.points)
	}
	return nil
}

func (s *space) findUsual() {
	reaches := s.reaches[:s.grid.Len()]
	limit := usualReach * linalg.Sum(reaches) / float32(len(reaches))
	s.usual.Resize(len(reaches))
	s.longest = 0
	for i, reach := range reaches {
		if reach > limit {
			s.usual.Set(i, near.Ball{Centre: linalg.Vec3{X: 1e18}})
			continue
		}
		if s.usual.Set(i, s.ballOf(i)); reach > s.longest {
			s.longest = reach
		}
	}
}

func (s *space) ballOf(i int) near.Ball {
	return near.Ball{Centre: s.grid.Sorted().At(i), Reach: s.reaches[i]}
}

// collide finds the contacts of some bodies. Of two usual ones, the first finds
// the other. Otherwise the larger does, so that a few large or fast bodies do not
// widen the search of all.
func (s *space) collide(from, to int) {
	out, waiting := &s.blocks[from/blockBodies], 0
	out.reset()
	for i := from; i < to && s.found.Load() <= s.contactLimit(); i++ {
		own := s.ballOf(i)
		if own.Reach <= s.longest {
			out.candidates = s.later(out, i, own)
		} else {
			out.candidates = s.smaller(out.candidates[:0], i, own)
		}
		for plane := s.grid.Len(); plane < len(s.bodies); plane++ {
			if p := &s.bodies[plane]; own.Centre.Minus(p.Centre).Dot(p.Axes[1]) <= own.Reach+s.reaches[plane] {
				out.candidates = append(out.candidates, int32(plane))
			}
		}
		s.queue(out, int32(i))
		if waiting += len(out.candidates); waiting > queuedPairs || i == to-1 {
			s.collideQueued(out)
			waiting = 0
		}
	}
}

// queue sorts a body's candidates by which of the two are boxes, so that the CPU
// can predict the branches of their tests.
func (s *space) queue(out *block, i int32) {
	for _, j := range out.candidates {
		swap := (i ^ j) & int32(int64(s.bodies[j].rank-s.bodies[i].rank)>>63)
		a, b := i^swap, j^swap // the lower rank first, with no branch
		list := &out.queued[s.bodies[a].kind&1*2+s.bodies[b].kind&1]
		*list = append(*list, candidate{a, b})
	}
}

func (s *space) collideQueued(out *block) {
	before := len(out.contacts)
	for i, list := range out.queued {
		for _, pair := range list {
			s.collidePair(out, pair.a, pair.b)
		}
		out.queued[i] = list[:0]
	}
	s.found.Add(int64(len(out.contacts) - before))
}

func cube(centre linalg.Vec3, half float32) linalg.AABB {
	corner := linalg.Vec3{X: half, Y: half, Z: half}
	return linalg.AABB{Min: centre.Minus(corner), Max: centre.Plus(corner)}
}

// later returns the usual bodies in reach that come after a body.
func (s *space) later(out *block, i int, own near.Ball) []int32 {
	box := cube(own.Centre, own.Reach+s.longest)
	box.Min.Z = own.Centre.Z // The grid's order is by Z first.
	out.runs = out.runs[:0]
	for from, to := range s.grid.Runs(box) {
		if from = max(from, i+1); from < to {
			out.runs = append(out.runs, near.Run{From: int32(from), To: int32(to)})
		}
	}
	return s.usual.Sift(out.candidates[:0], out.runs, own)
}

// smaller appends the bodies in reach that are smaller than a body.
func (s *space) smaller(found []int32, i int, own near.Ball) []int32 {
	for from, to := range s.grid.Runs(cube(own.Centre, 2*own.Reach)) {
		for j := from; j < to; j++ {
			other := s.reaches[j]
			both := own.Reach + other
			if (other < own.Reach || other == own.Reach && j > i) && s.grid.Sorted().At(j).Minus(own.Centre).LengthSquared() <= both*both {
				found = append(found, int32(j))
			}
		}
	}
	return found
}

func (s *space) collidePair(out *block, i, j int32) {
	a, b := &s.bodies[i], &s.bodies[j]
	if b.rank < withMass {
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
	pushed := i
	if a.rank < withMass {
		pushed = j
	}
	region, round := s.regionOf(pushed, j)
	out.pairs = append(out.pairs, pair{})
	listed := &out.pairs[len(out.pairs)-1]
	listed.a, listed.b, listed.group, listed.round = i, j, region*regionGroups+m.Count-1, round
	out.contacts = append(out.contacts, contact{})
	c := &out.contacts[len(out.contacts)-1]
	c.A, c.B, c.First, c.Count = a.entity, b.entity, int32(len(out.points)), uint8(m.Count)
	c.a, c.b, c.normal, c.grip = i, j, m.Normal, a.grip*b.grip
	for p := range m.Count {
		out.points = append(out.points, point{Arm: m.Arms[p], Gap: m.Gaps[p]})
	}
	if m.Count > 1 {
		out.points = append(out.points, middle(out.pointsOf(c), b.margin))
	}
	if a.restitution+b.restitution > 0 && s.fastest(c, out.pointsOf(c)) > s.bounceSpeed {
		out.bouncing = append(out.bouncing, int32(len(out.contacts)-1))
	}
}

// approach returns how fast a contact's bodies were closing at a point, at the
// start of the tick.
func (s *space) approach(c *contact, p point) float32 {
	a, b := &s.bodies[c.a], &s.bodies[c.b]
	ofA := a.Linear.Plus(a.Angular.Cross(p.Arm.Plus(b.Centre.Minus(a.Centre))))
	return ofA.Minus(b.Linear.Plus(b.Angular.Cross(p.Arm))).Dot(c.normal)
}

func (s *space) fastest(c *contact, points []point) (speed float32) {
	for _, p := range points {
		speed = max(speed, s.approach(c, p))
	}
	return speed
}
