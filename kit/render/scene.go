package render

import (
	"cmp"
	"errors"
	"slices"

	"github.com/atoll/atoll/ecs"
)

// Scene is a copy of what there is to see in a world, at the last two ticks at
// which it was read. It needs no device, and several renderers may draw it in turn.
type Scene struct {
	world *ecs.World
	// readers copy from the world, in the order in which they were added.
	readers    []func() error
	transforms pieces[Transform]
	models     pieces[Model]
	// crew helps to read and to draw. Waking the world's shards would start
	// goroutines, for which the runtime allocates.
	crew crew

	tree      tree
	sky       Sky
	cameras   []held[Camera]
	suns      []held[DirectionalLight]
	lamps     []held[PointLight]
	batches   []*batch
	batchOf   map[batchKey]*batch
	surfaces  []*surface
	particles []*particleSet
}

// held is a component and its entity.
type held[T any] struct {
	entity ecs.Entity
	value  T
}

// batch is the models that make one draw, each with its tint.
type batch struct {
	batchKey
	models  []held[Color]
	hasGaps bool
}

type batchKey struct{ mesh, material string }

// column is the query for one component.
type column[T any] struct{ Values ecs.Read[T] }

// NewScene returns an empty scene of a world. It calls [Declare]. The caller must
// Close it.
func NewScene(w *ecs.World) (*Scene, error) {
	s := &Scene{world: w, batchOf: map[batchKey]*batch{}}
	s.transforms.each(s.copyTransforms)
	s.models.each(copyModels)
	err := errors.Join(
		Declare(w),
		addReader(s, s.readTransforms), addReader(s, s.readParents), addReader(s, s.readModels),
		addList(s, &s.cameras), addList(s, &s.suns), addList(s, &s.lamps),
	)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Close ends the goroutines that help with a large scene.
func (s *Scene) Close() { s.crew.close() }

// addReader has Read run a function on a query.
func addReader[Q any](s *Scene, read func(*ecs.Query[Q]) error) error {
	query, err := ecs.NewQuery[Q](s.world)
	if err == nil {
		s.readers = append(s.readers, func() error { return read(query) })
	}
	return err
}

// addList has Read list a component, by entity index.
func addList[T any](s *Scene, list *[]held[T]) error {
	byIndex := func(a, b held[T]) int { return cmp.Compare(a.entity.Index(), b.entity.Index()) }
	return addReader(s, func(query *ecs.Query[column[T]]) error {
		*list = (*list)[:0]
		for span, q := range query.Spans() {
			for i, value := range q.Values {
				*list = append(*list, held[T]{span.Entity(i), value})
			}
		}
		slices.SortFunc(*list, byIndex)
		return nil
	})
}

// Read copies from the world, which must be between ticks. Call it before each
// frame, or at least before the first frame after a tick. It allocates only
// when the scene grows. If it returns an error, the rest can still be drawn.
func (s *Scene) Read() (err error) {
	s.tree.beginRead(s.world.Tick())
	sky, ok := ecs.GetResource[Sky](s.world)
	if s.sky = sky; !ok {
		s.sky = Daylight()
	}
	s.surfaces = s.surfaces[:0]
	for _, read := range s.readers {
		err = cmp.Or(err, read())
	}
	return cmp.Or(s.world.Err(), err)
}

func (s *Scene) readParents(query *ecs.Query[column[ecs.ChildOf]]) error {
	for span, q := range query.Spans() {
		for i, parent := range q.Values {
			s.tree.adopt(span.Entity(i), parent.Target)
		}
	}
	return nil
}

// Place makes a component of your own place its entity, as a [Transform] does.
// If the entity has a Transform too, that lies within the place: it can give a
// rigid body its size. The function must not change the component.
func Place[T any](s *Scene, place func(*T) Transform) error {
	return addReader(s, func(query *ecs.Query[column[T]]) error {
		for span, q := range query.Spans() {
			for i := range q.Values {
				outer := place(&q.Values[i])
				outer.fillDefaults()
				e := span.Entity(i)
				s.tree.makeRoom(e)
				t, first := s.tree.visit(e)
				if !first {
					turn := outer.Rotation.Normalized()
					outer = Transform{
						Position: outer.Position.Plus(turn.Rotated(outer.Scale.TimesEach(t.Position))),
						Rotation: turn.Times(t.Rotation), Scale: outer.Scale.TimesEach(t.Scale),
					}
				}
				*t = outer
			}
		}
		return nil
	})
}
