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
	s.team.Run(&s.filling, len(s.blocks))
	s.sweep(s.preparing)
	// The bodies are divided much as their contacts are.
	s.advancing.Block = max(len(s.bodies)/s.cpus+1, 1024)
	s.accelerating.Block = s.advancing.Block
	for i := range s.substeps {
		if i > 0 {
			s.team.Run(&s.accelerating, len(s.bodies))
		}
		s.pass = soft
		s.sweep(s.solving)
		s.team.Run(&s.advancing, len(s.bodies))
		s.pass = rigid
		s.sweep(s.solving)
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

// fill puts a block's contacts into their lanes, with the last tick's impulses.
func (s *space) fill(index, _ int) {
	b := &s.blocks[index]
	guess := b.firstContact
	for i := range b.contacts {
		guess = s.contacts.warm(&b.contacts[i].record, b.pointsOf(&b.contacts[i]), guess)
	}
	for i := range b.contacts {
		c, p := &b.contacts[i], &b.pairs[i]
		p.slot += int32(s.starts[p.group] * solver.Width)
		batch := &s.batches[p.slot/solver.Width]
		rows, lane := s.rowsOf(p)
		batch.A[lane], batch.B[lane], batch.Friction[lane] = c.a, c.b, c.grip
		batch.Axes[0].Set(lane, c.normal)
		batch.Axes[1].Set(lane, c.Friction)
		for k, at := range b.pointsOf(c) {
			rows[k].B.Set(lane, at.Arm)
			rows[k].Gap[lane], rows[k].Impulse[lane] = at.Gap, at.Impulse
		}
		middle := b.middleOf(c)
		if rows[c.Count].B.Set(lane, middle.Arm); c.Count > 1 {
			batch.Radius[lane], rows[c.Count+2].Impulse[lane] = middle.Gap, c.Twist
		}
	}
}

func (s *space) prepare(from, to int) {
	for i := from; i < to; i++ {
		s.batches[i].First, s.batches[i].Points = s.extents[i].first, s.extents[i].points
	}
	solver.Prepare(s.batches[from:to], s.rows, s.velocities, s.frames)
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
