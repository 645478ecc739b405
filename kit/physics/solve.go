package physics

// A tick is a few substeps over one set of contacts. Each substep solves them
// as stiff, damped springs, moves the bodies, and solves them again without the
// springs, so that pushing bodies apart leaves them no speed. This is the "soft
// step" that Erin Catto describes in Solver2D (2024).

import (
	"math"

	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/kit/physics/internal/solver"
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
	rigid := solver.Pass{Rate: rate, Push: -pushSpeed, Stiffness: 1, Moved: 1}
	s.byColour(s.preparing)
	// The bodies are divided much as their contacts are.
	s.advancing.Block = max(len(s.bodies)/s.cpus+1, 1024)
	s.accelerating.Block = s.advancing.Block
	for i := range s.substeps {
		if i > 0 {
			s.team.Run(&s.accelerating, len(s.bodies))
		}
		s.pass = soft
		s.byColour(s.solving)
		s.team.Run(&s.advancing, len(s.bodies))
		s.pass = rigid
		s.byColour(s.solving)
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
		move := &s.moves[i]
		move.Linear, move.Angular = s.velocities[i].Linear.Times(h), s.velocities[i].Angular.Times(h)
		s.travels[i].Linear.Add(move.Linear)
		s.travels[i].Angular.Add(move.Angular)
	}
}

func (s *space) solve(from, to int) {
	solver.Solve(s.batches[from:to], s.rows, s.velocities, s.moves, &s.pass)
}

// fetched is a contact, with its points at hand.
type fetched struct {
	*contact
	points []point
	middle point
}

// prepare fills batches, a few at a time. Their contacts lie far apart, so it
// first fetches them in loops short enough for a CPU to overlap the waits.
func (s *space) prepare(from, to int) {
	const few = 8
	var lanes [few * solver.Width]fetched
	for ; from < to; from += few {
		batches := s.batches[from:min(from+few, to)]
		slots := s.slots[from*solver.Width:][:len(batches)*solver.Width]
		for i, at := range slots {
			if lanes[i].contact = nil; at.block >= 0 {
				b := &s.blocks[at.block]
				lanes[i].contact = &b.contacts[at.index]
				lanes[i].points = b.pointsOf(lanes[i].contact)
			}
		}
		for i, at := range slots {
			if at.block >= 0 {
				lanes[i].middle = s.blocks[at.block].middleOf(lanes[i].contact)
			}
		}
		for i := range slots {
			s.fill(&batches[i/solver.Width], int32(i)&(solver.Width-1), &lanes[i])
		}
		solver.Prepare(batches, s.rows, s.velocities, s.frames)
	}
}

func (s *space) fill(batch *solver.Batch, lane int32, c *fetched) {
	lane &= solver.Width - 1
	if c.contact == nil {
		batch.A[lane], batch.B[lane] = int32(len(s.bodies)), int32(len(s.bodies))
		return
	}
	batch.A[lane], batch.B[lane], batch.Friction[lane] = c.a, c.b, c.grip
	batch.Axes[0].Set(lane, c.normal)
	batch.Axes[1].Set(lane, c.Friction)
	rows := s.rows[batch.First:]
	for i, p := range c.points {
		rows[i].B.Set(lane, p.Arm)
		rows[i].Gap[lane], rows[i].Impulse[lane] = p.Gap, p.Impulse
	}
	rows = rows[len(c.points):]
	if rows[0].B.Set(lane, c.middle.Arm); len(c.points) > 1 {
		batch.Radius[lane], rows[2].Impulse[lane] = c.middle.Gap, c.Twist
	}
}

// bounce gives back a share of the speed of each impact, one after another.
func (s *space) bounce() {
	for i := range s.blocks {
		b := &s.blocks[i]
		for _, j := range b.bouncing {
			rows, lane := s.rowsOf(&b.pairs[j])
			s.bounceContact(&b.contacts[j], b.pointsOf(&b.contacts[j]), rows, lane)
		}
	}
}

func (s *space) bounceContact(c *contact, points []point, rows []solver.Row, lane int32) {
	restitution := max(s.bodies[c.a].restitution, s.bodies[c.b].restitution)
	a, b := &s.velocities[c.a], &s.velocities[c.b]
	var wanted, given [collide.MaxPoints]float32
	for p := range points {
		if speed := s.approach(c, points[p]); speed > s.bounceSpeed && rows[p].Total[lane] > 0 {
			wanted[p] = float32(restitution * speed)
		}
	}
	for range 1 + bounceRounds*(len(points)-1) {
		for p := range points {
			if wanted[p] == 0 {
				continue
			}
			row := &rows[p]
			leverA, leverB := row.A.At(lane), row.B.At(lane)
			parting := b.Linear.Minus(a.Linear).Dot(c.normal) + leverB.Dot(b.Angular) - leverA.Dot(a.Angular)
			change := max(float32(row.Mass[lane]*(wanted[p]-parting)), -given[p])
			given[p] += change
			row.Total[lane] += change
			solver.Apply(a, b, c.normal.Times(change), leverA.Times(change), leverB.Times(change))
		}
	}
}
