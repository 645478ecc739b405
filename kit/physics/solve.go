package physics

// A tick is a few substeps over one set of contacts. Each substep solves them
// as stiff, damped springs, moves the bodies, and solves them again without the
// springs, so that pushing bodies apart leaves them no speed. This is the "soft
// step" that Erin Catto describes in Solver2D (2024).

import (
	"math"

	"github.com/atoll/atoll/kit/physics/internal/collide"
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

// prepare fills batches. Its first loop is kept short, so that the CPU fetches
// many contacts at once.
func (s *space) prepare(from, to int) {
	batches, slots := s.batches[s.offset+from:s.offset+to], s.slots[(s.offset+from)*solver.Width:]
	for i := range batches {
		batch := &batches[i]
		for lane, at := range (*[solver.Width]place)(slots[i*solver.Width:]) {
			if at.block < 0 {
				batch.A[lane], batch.B[lane] = int32(len(s.bodies)), int32(len(s.bodies))
				continue
			}
			c := &s.blocks[at.block].contacts[at.index]
			batch.A[lane], batch.B[lane], batch.Friction[lane] = c.a, c.b, c.grip
			batch.Axes[0].Set(int32(lane), c.normal)
			batch.Axes[1].Set(int32(lane), c.Friction)
		}
	}
	for i := range batches {
		batch := &batches[i]
		rows := s.rows[batch.First:]
		for lane, at := range (*[solver.Width]place)(slots[i*solver.Width:]) {
			if at.block < 0 {
				break
			}
			b := &s.blocks[at.block]
			c := &b.contacts[at.index]
			points := b.pointsOf(c)
			for p := range points {
				rows[p].B.Set(int32(lane), points[p].Arm)
				rows[p].Gap[lane], rows[p].Impulse[lane] = points[p].Gap, points[p].Impulse
			}
			centre := points[0].Arm
			if len(points) > 1 {
				centre = middle(points, s.bodies[c.b].margin)
				batch.Radius[lane], rows[len(points)+2].Impulse[lane] = twistRadius(points, centre), c.Twist
			}
			rows[len(points)].B.Set(int32(lane), centre)
		}
	}
	solver.Prepare(batches, s.rows, s.velocities, s.frames)
}

// middle returns the arm at which friction acts: the mean of the points, less
// those that lie a margin or more above the deepest.
func middle(points []point, margin float32) linalg.Vec3 {
	var sum linalg.Vec3
	var weights float32
	deepest := points[0].Gap
	for _, p := range points {
		deepest = min(deepest, p.Gap)
	}
	for _, p := range points {
		weight := max(margin-(p.Gap-deepest), 0)
		sum, weights = sum.PlusScaled(p.Arm, weight), weights+weight
	}
	return sum.Times(1 / weights)
}

// twistRadius is the mean arm of a patch: about half of that of its corners.
func twistRadius(points []point, centre linalg.Vec3) float32 {
	var squares float32
	for _, p := range points {
		squares += p.Arm.Minus(centre).LengthSquared()
	}
	return sqrt(squares / float32(4*len(points)))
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
