package physics

// A tick is a few substeps over one set of contacts. Each substep solves them
// as stiff, damped springs, moves the bodies, and solves them again without the
// springs, so that pushing bodies apart leaves them no speed. This is the "soft
// step" that Erin Catto describes in Solver2D (2024).

import (
	"math"
	"slices"

	"github.com/atoll/atoll/kit/physics/internal/solver"
	"github.com/atoll/atoll/linalg"
)

const (
	// A contact's spring swings once in so many substeps.
	springSubsteps = 4
	dampingRatio   = 10
	// pushSpeed is the most at which bodies that overlap are moved apart.
	pushSpeed = 3
	// bounceRounds evens out a bounce between the points of a contact.
	bounceRounds = 8
)

func (s *space) substep() float32 { return s.step / float32(s.substeps) }

func (s *space) integrate() {
	const (
		angle = 2 * math.Pi / springSubsteps
		drag  = 2*dampingRatio + angle
		give  = 1 / (1 + angle*drag)
	)
	rate := 1 / s.substep()
	soft := solver.Pass{Rate: rate, Spring: angle / drag * rate, Push: -pushSpeed, Stiffness: 1 - give}
	rigid := solver.Pass{Rate: rate, Push: -pushSpeed, Stiffness: 1, Tally: 1}
	for i := range s.velocities {
		if v := &s.velocities[i]; v.InverseMass != 0 {
			v.Linear.AddScaled(s.gravity, s.substep())
		}
	}
	s.byColour(&s.preparing)
	for i := range s.substeps {
		if i > 0 {
			s.team.Run(&s.accelerating, len(s.bodies))
		}
		s.pass = soft
		s.byColour(&s.solving)
		s.team.Run(&s.advancing, len(s.bodies))
		s.pass = rigid
		s.byColour(&s.solving)
	}
	s.bounce()
}

// accelerate applies gravity and every contact's impulse once more. Together
// they are what the last substep did to a body, so no contact need be visited.
func (s *space) accelerate(from, to int) {
	for i := from; i < to; i++ {
		v, before := &s.velocities[i], &s.earlier[i]
		linear, angular := v.Linear, v.Angular
		v.Linear, v.Angular = linear.Plus(linear.Minus(before.Linear)), angular.Plus(angular.Minus(before.Angular))
		before.Linear, before.Angular = linear, angular
	}
}

func (s *space) advance(from, to int) {
	h := s.substep()
	for i := from; i < to; i++ {
		s.moves[i].Linear.AddScaled(s.velocities[i].Linear, h)
		s.moves[i].Angular.AddScaled(s.velocities[i].Angular, h)
	}
}

func (s *space) solve(from, to int) {
	solver.Solve(s.batches[s.offset+from:s.offset+to], s.rows, s.velocities, s.moves, &s.pass)
}

// prepare fills batches, and applies the impulses that their contacts start from.
func (s *space) prepare(from, to int) {
	for i := s.offset + from; i < s.offset+to; i++ {
		batch := &s.batches[i]
		rows := s.rows[batch.First:][:solver.Rows(batch.Points)]
		*batch = solver.Batch{First: batch.First, Points: batch.Points}
		clear(rows)
		for lane := range int32(solver.Width) {
			slot := int32(i)*solver.Width + lane
			if c := s.slots[slot]; c != nil {
				c.slot = slot
				s.prepareLane(c, batch, rows, lane)
			} else {
				batch.A[lane], batch.B[lane] = int32(len(s.bodies)), int32(len(s.bodies))
			}
		}
	}
}

func (s *space) prepareLane(c *contact, batch *solver.Batch, rows []solver.Row, lane int32) {
	lane &= solver.Width - 1
	a, b, va, vb := &s.bodies[c.a], &s.bodies[c.b], &s.velocities[c.a], &s.velocities[c.b]
	between, linear, mobility := b.Centre.Minus(a.Centre), a.inverseMass+b.inverseMass, va.Mobility
	var push, turnA, turnB linalg.Vec3
	// set fills a row, and returns how readily the bodies turn about it.
	set := func(row *solver.Row, torqueA, torqueB linalg.Vec3, impulse float32) float32 {
		leverA, leverB := a.lever(torqueA), b.lever(torqueB)
		row.A.Set(lane, leverA)
		row.B.Set(lane, leverB)
		row.Impulse[lane] = impulse
		turnA, turnB = turnA.PlusScaled(leverA, impulse), turnB.PlusScaled(leverB, impulse)
		return float32(leverA.LengthSquared()*mobility) + leverB.LengthSquared()
	}
	closing := a.Linear.Minus(b.Linear).Dot(c.normal)
	for p := range c.Count {
		torqueA, torqueB := c.Arms[p].Plus(between).Cross(c.normal), c.Arms[p].Cross(c.normal)
		rows[p].Mass[lane] = 1 / (linear + set(&rows[p], torqueA, torqueB, c.Impulses[p]))
		rows[p].Gap[lane] = c.gaps[p]
		c.approach[p] = closing + torqueA.Dot(a.Angular) - torqueB.Dot(b.Angular)
		push.AddScaled(c.normal, c.Impulses[p])
	}
	rows = rows[c.Count:]
	middle, across := c.middle(b.margin), c.normal.Perpendicular()
	along, armA := c.normal.Cross(across), middle.Plus(between)
	first, second := c.Friction.Dot(across), c.Friction.Dot(along)
	// One mass for both directions keeps friction opposite to the slip.
	rows[0].Mass[lane] = 1 / (linear + max(
		set(&rows[0], armA.Cross(across), middle.Cross(across), first),
		set(&rows[1], armA.Cross(along), middle.Cross(along), second)))
	push = push.PlusScaled(across, first).PlusScaled(along, second)
	if c.Count > 1 {
		rows[2].Mass[lane] = 1 / set(&rows[2], c.normal, c.normal, c.Twist)
		for _, arm := range c.Arms[:c.Count] {
			batch.Radius[lane] += arm.Distance(middle) / float32(2*c.Count)
		}
	}
	batch.A[lane], batch.B[lane], batch.Friction[lane] = c.a, c.b, a.grip*b.grip
	batch.Axes[0].Set(lane, c.normal)
	batch.Axes[1].Set(lane, across)
	batch.Axes[2].Set(lane, along)
	solver.Apply(va, vb, push, turnA, turnB)
}

// middle returns the arm at which friction acts: the mean of the points, less
// those that lie a margin or more above the deepest.
func (c *contact) middle(margin float32) linalg.Vec3 {
	if c.Count == 1 {
		return c.Arms[0]
	}
	var sum linalg.Vec3
	var weights float32
	deepest := slices.Min(c.gaps[:c.Count])
	for p := range c.Count {
		weight := max(1-(c.gaps[p]-deepest)/margin, 0)
		sum, weights = sum.PlusScaled(c.Arms[p], weight), weights+weight
	}
	return sum.Over(weights)
}

// bounce gives back a share of the speed of each impact, one after another.
func (s *space) bounce() {
	if !slices.ContainsFunc(s.bodies, func(b body) bool { return b.restitution > 0 }) {
		return
	}
	for i := range s.blocks {
		for j := range s.blocks[i].contacts {
			if c := &s.blocks[i].contacts[j]; slices.Max(c.approach[:c.Count]) > s.bounceSpeed {
				s.bounceContact(c)
			}
		}
	}
}

func (s *space) bounceContact(c *contact) {
	restitution := max(s.bodies[c.a].restitution, s.bodies[c.b].restitution)
	if restitution == 0 {
		return
	}
	a, b := &s.velocities[c.a], &s.velocities[c.b]
	rows, lane := s.rows[s.batches[c.slot/solver.Width].First:], c.slot%solver.Width
	var given [len(c.approach)]float32
	for range 1 + bounceRounds*(c.Count-1) {
		for p := range c.Count {
			row := &rows[p]
			if c.approach[p] <= s.bounceSpeed || row.Total[lane] == 0 && given[p] == 0 {
				continue
			}
			leverA, leverB := row.A.At(lane), row.B.At(lane)
			parting := b.Linear.Minus(a.Linear).Dot(c.normal) + leverB.Dot(b.Angular) - leverA.Dot(a.Angular)
			change := max(float32(row.Mass[lane]*(float32(restitution*c.approach[p])-parting)), -given[p])
			given[p] += change
			row.Total[lane] += change
			solver.Apply(a, b, c.normal.Times(change), leverA.Times(change), leverB.Times(change))
		}
	}
}
