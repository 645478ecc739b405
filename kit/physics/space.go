package physics

import (
	"runtime"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/solver"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

type stillColumns struct {
	Poses  ecs.Read[Pose]
	Shapes ecs.Read[Shape]
	Masses ecs.ReadOptional[Mass]
	_      ecs.Without[Motion]
}

type movingColumns struct {
	Poses   ecs.Write[Pose]
	Motions ecs.Write[Motion]
	Shapes  ecs.Read[Shape]
	Masses  ecs.ReadOptional[Mass]
}

// space is the working memory of a step. Nothing in it outlives a tick but its
// capacity: what the next tick needs is in the resource [memory].
type space struct {
	substeps    int
	bounceSpeed float32
	still       *ecs.Query[stillColumns]
	moving      *ecs.Query[movingColumns]

	team    ecs.Team
	cpus    int
	step    float32
	gravity linalg.Vec3

	items   []item // the moving ones first, in the order of their query
	order   []int32
	centres []linalg.Vec3
	grid    spatial.Grid[float32]
	bodies  []body         // in the grid's order, then the planes
	frames  []solver.Frame // by body, and one more
	shared  []bool         // by body: it has no mass
	reaches []float32      // by body: the radius of what it may touch in this tick

	finding
	scheduling
	contacts recall
	events   []Contact

	// These are by body, with one more that fills unused lanes. A move is that of
	// a substep, and a travel that of the tick.
	velocities, earlier, moves, travels []solver.Body
	pass                                solver.Pass

	preparing, solving                            func(from, to int)
	loading, colliding, planning, filling         ecs.Loop
	accelerating, advancing, storing, remembering ecs.Loop
}

func (s *space) makeLoops() {
	s.loading = ecs.Loop{Block: 256, Body: s.load}
	s.colliding = ecs.Loop{Block: blockBodies, Body: s.collide}
	s.planning, s.filling = ecs.Loop{Body: s.plan}, ecs.Loop{Body: s.fill}
	s.inSlabs, s.inSeams, s.inColour = ecs.Loop{Body: s.visitSlab}, ecs.Loop{Body: s.visitSeam}, ecs.Loop{Body: s.visitPart}
	s.preparing, s.solving = s.prepare, s.solve
	s.accelerating = ecs.Loop{Body: s.accelerate}
	s.advancing = ecs.Loop{Body: s.advance}
	s.storing = ecs.Loop{Block: 256, Body: s.store}
	s.remembering = ecs.Loop{Body: s.remember}
}

func (s *space) tick(w *ecs.World, step float32) error {
	s.events = ecs.Drain(w, s.events[:0])
	gravity, _ := ecs.GetResource[Gravity](w)
	if !bounded(gravity.Vec3) {
		return diagnostics.Error(CodeBadValue, "gravity is $gravity$, which must be finite and within 1e9", diagnostics.With("gravity", gravity.Vec3))
	}
	if step == 0 {
		return nil
	}
	s.team, s.cpus, s.step, s.gravity = w.Team(), runtime.GOMAXPROCS(0), step, gravity.Vec3
	if err := s.gather(); err != nil {
		return err
	}
	if err := s.arrange(); err != nil {
		return err
	}
	s.contacts.memory, _ = ecs.GetResource[memory](w)
	if err := s.findContacts(); err != nil {
		return err
	}
	s.team.Run(&s.planning, 2)
	s.integrate()
	s.team.Run(&s.storing, len(s.bodies))
	s.scatter()
	return s.report(w)
}

// gather copies and checks the components of all shapes.
func (s *space) gather() error {
	s.items = s.items[:0]
	for span, q := range s.moving.Spans() {
		first := len(s.items)
		s.items = slices.Grow(s.items, len(q.Poses))[:first+len(q.Poses)]
		for i := range q.Poses {
			it := &s.items[first+i]
			it.Pose, it.Shape, it.Motion = q.Poses[i], q.Shapes[i], q.Motions[i]
			it.entity = span.Entity(i)
			if it.hasMass = q.Masses != nil; it.hasMass {
				it.mass = float32(q.Masses[i])
			}
		}
	}
	for span, q := range s.still.Spans() {
		if q.Masses != nil {
			return badValue(span.Entity(0), "has a Mass but no Motion; spawn it as a Body")
		}
		for i := range q.Poses {
			s.items = append(s.items, item{Pose: q.Poses[i], Shape: q.Shapes[i], entity: span.Entity(i)})
		}
	}
	for i := range s.items {
		if fault := s.items[i].fault(); fault != "" {
			return badValue(s.items[i].entity, fault)
		}
	}
	return nil
}

func (s *space) scatter() {
	items := s.items
	for _, q := range s.moving.Spans() {
		for i := range q.Poses {
			q.Poses[i], q.Motions[i] = items[i].Pose, items[i].Motion
		}
		items = items[len(q.Poses):]
	}
}

// resized returns a slice of any n values. It grows with room to spare, as the
// number of contacts wavers even in a pile at rest.
func resized[T any](s []T, n int) []T {
	if n > cap(s) || cap(s) > 8*n+4096 {
		s = slices.Grow([]T(nil), n+n/2+64)
	}
	return s[:n]
}
