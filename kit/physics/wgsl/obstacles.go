package wgsl

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/internal/solid"
)

type shapeColumns struct {
	Poses   ecs.Read[physics.Pose]
	Shapes  ecs.Read[physics.Shape]
	Motions ecs.ReadOptional[physics.Motion]
	Solids  ecs.WriteOptional[solid.Solid]
}

// addObstacles adds a system that keeps all of each rigid shape in one
// component, for a shader to look up.
func addObstacles(w *ecs.World, name string) error {
	if err := solid.Require(w); err != nil {
		return err
	}
	shapes, err := ecs.NewQuery[shapeColumns](w)
	unplaced, err2 := ecs.NewQuery[solidRows](w, ecs.Without[physics.Pose]{})
	shapeless, err3 := ecs.NewQuery[solidRows](w, ecs.Without[physics.Shape]{})
	if err := errors.Join(err, err2, err3); err != nil {
		return err
	}
	return w.Add(ecs.Serial(name, func(t *ecs.Tick, w *ecs.World) {
		retire(w, unplaced)
		retire(w, shapeless)
		for span, q := range shapes.Spans() {
			columns := solid.Columns{Poses: q.Poses, Shapes: q.Shapes, Motions: q.Motions}
			for i := range q.Poses {
				if one := columns.Solid(i, float32(t.Step)); q.Solids != nil {
					q.Solids[i] = one
				} else {
					t.Check(ecs.Set(w, span.Entity(i), one))
				}
			}
		}
	}))
}

type solidRows struct{ _ ecs.With[solid.Solid] }

func retire(w *ecs.World, gone *ecs.Query[solidRows]) {
	for span := range gone.Spans() {
		for i := range span.Len() {
			ecs.Remove[solid.Solid](w, span.Entity(i))
		}
	}
}
