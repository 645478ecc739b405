package spatial

import (
	"errors"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// Near is a param that finds the entities with a T by their place. The system
// needs the option [Over].
type Near[T any, F linalg.Float] = ecs.Index[T, *Index[T, F]]

// Index is a grid of all entities that have a T, as they were before the stage.
// The index of a hit is a place in Values and Entities.
type Index[T any, F linalg.Float] struct {
	Grid[F]
	ecs.All[T]

	position func(*T) linalg.Vector3[F]
	locating ecs.Loop
}

// Over is the option that shapes a system's [Near], and tells it where a T is.
// All shards call position at once.
func Over[T any, F linalg.Float](config Config[F], position func(*T) linalg.Vector3[F]) ecs.Option {
	return ecs.Configure(func(x *Index[T, F]) error { return x.SetUp(config, position) })
}

// SetUp does what [Over] does, for an Index that is part of an indexer of yours.
func (x *Index[T, F]) SetUp(config Config[F], position func(*T) linalg.Vector3[F]) error {
	x.position, x.locating = position, ecs.Loop{Block: blockPoints, Body: x.locate}
	return x.Configure(config)
}

// Build implements [ecs.Indexer].
func (x *Index[T, F]) Build(team ecs.Team, all ecs.All[T]) error {
	if x.position == nil {
		return diagnostics.Error(ecs.CodeSchedule, "its grid does not know where an entity is; give the system the option spatial.Over")
	}
	x.All, x.own = all, resized(x.own, len(all.Values))
	team.Run(&x.locating, len(x.own))
	err := x.Grid.Build(team, x.own)
	if record, ok := errors.AsType[*diagnostics.Record](err); ok {
		if i, ok := diagnostics.Value[int](record, "index"); ok {
			return diagnostics.Error(CodeBadPoint, "entity $entity$ is at $point$, which is not finite",
				diagnostics.With("entity", all.Entities[i]), diagnostics.With("point", x.own[i]))
		}
	}
	return err
}

func (x *Index[T, F]) locate(from, to int) {
	for i := from; i < to; i++ {
		x.own[i] = x.position(&x.Values[i])
	}
}
