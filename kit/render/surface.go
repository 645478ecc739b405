package render

import (
	"cmp"
	"fmt"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// Surface is a mesh that may change at every tick, such as a cloth. It is shaded
// smoothly, and from both sides.
type Surface struct {
	Positions []linalg.Vec3
	// Triangles is three indices for each.
	Triangles []uint32
	// UVs has one for each position, or none.
	UVs []linalg.Vec2
}

// surface is a scene's copy of an entity's Surface.
type surface struct {
	Surface
	before   []linalg.Vec3 // counts if it is as long as Positions
	entity   ecs.Entity
	material string
	model    [1]held[Color] // a batch of one
	read     uint64
}

type deformed[T any] struct {
	Values ecs.Read[T]
	Models ecs.Read[Model]
}

// Deform draws a surface for each entity that has a T and a [Model], with the
// model's material and tint. The function must not change the component. What it
// returns is copied, so that may be the component's own slices.
func Deform[T any](s *Scene, shape func(*T) Surface) error {
	known := map[ecs.Entity]*surface{}
	return addReader(s, func(query *ecs.Query[deformed[T]]) (err error) {
		for span, q := range query.Spans() {
			for i := range q.Values {
				e, from := span.Entity(i), shape(&q.Values[i])
				if problem := from.validate(); problem != nil {
					err = cmp.Or(err, fmt.Errorf("the surface of entity %v: %w", e, problem))
					continue
				}
				if known[e] == nil {
					known[e] = &surface{entity: e}
				}
				known[e].update(&s.tree, from, q.Models[i])
				s.surfaces = append(s.surfaces, known[e])
			}
		}
		for e, old := range known {
			if old.read != s.tree.reads {
				delete(known, e)
			}
		}
		return err
	})
}

func (s Surface) validate() error {
	if len(s.UVs) != 0 && len(s.UVs) != len(s.Positions) {
		return failure(CodeBadMesh, "there are %d UVs for %d positions", len(s.UVs), len(s.Positions))
	}
	return checkTriangles(s.Triangles, len(s.Positions))
}

func (s *surface) update(t *tree, from Surface, model Model) {
	if s.read != t.reads-1 {
		s.before = s.before[:0]
	} else if t.moved {
		s.before, s.Positions = s.Positions, s.before
	}
	s.Positions = append(s.Positions[:0], from.Positions...)
	s.Triangles = append(s.Triangles[:0], from.Triangles...)
	s.UVs = append(s.UVs[:0], from.UVs...)
	s.material, s.model[0], s.read = model.Material, held[Color]{s.entity, model.Tint.orWhite()}, t.reads
}

// appendVertices blends the two ticks. Each normal is the sum of those of the
// triangles around it, weighted by area.
func (s *surface) appendVertices(all []Vertex, weight float32) []Vertex {
	start := len(all)
	all = extend(all, start+len(s.Positions))
	vertices := all[start:]
	for i, position := range s.Positions {
		if len(s.before) == len(s.Positions) {
			position = s.before[i].Lerp(position, weight)
		}
		vertices[i] = Vertex{Position: position}
	}
	for i, uv := range s.UVs {
		vertices[i].UV = uv
	}
	for t := s.Triangles; len(t) > 0; t = t[3:] {
		a, b, c := &vertices[t[0]], &vertices[t[1]], &vertices[t[2]]
		normal := b.Position.Minus(a.Position).Cross(c.Position.Minus(a.Position))
		a.Normal.Add(normal)
		b.Normal.Add(normal)
		c.Normal.Add(normal)
	}
	return all
}
