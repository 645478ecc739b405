package render

// Transforms and models are most of what a scene copies, and one core cannot move
// them as fast as memory can. So the scene's crew shares their spans.

import (
	"slices"

	"github.com/atoll/atoll/ecs"
)

// piece is a span of a query, kept past the loop.
type piece[T any] struct {
	span   ecs.Span
	values []T
	// unfinished says that the crew left some rows to the caller.
	unfinished bool
	// Models go to this batch, from this place on.
	batch *batch
	first int
}

// pieces is the spans of one column, and what reads one.
type pieces[T any] struct {
	all  []piece[T]
	rows int
	read func(int)
}

func (p *pieces[T]) each(read func(*piece[T])) {
	p.read = func(i int) { read(&p.all[i]) }
}

// rowsPerHelper take longer to copy than a helper takes to wake.
const rowsPerHelper = 8192

func (p *pieces[T]) readAll(c *crew) {
	c.run(len(p.all), min(p.rows/rowsPerHelper, len(p.all)-1), p.read)
}

func (p *pieces[T]) gather(query *ecs.Query[column[T]]) {
	clear(p.all)
	p.all, p.rows = p.all[:0], 0
	for span, q := range query.Spans() {
		if len(q.Values) > 0 {
			p.all = append(p.all, piece[T]{span: *span, values: q.Values})
			p.rows += len(q.Values)
		}
	}
}

func (s *Scene) readTransforms(query *ecs.Query[column[Transform]]) error {
	s.transforms.gather(query)
	s.transforms.readAll(&s.crew)
	for i := range s.transforms.all {
		if p := &s.transforms.all[i]; p.unfinished {
			for row := range p.values {
				s.tree.makeRoom(p.span.Entity(row))
			}
			s.copyTransforms(p)
		}
	}
	return nil
}

// copyTransforms stops at an entity for which the tree has no room yet.
func (s *Scene) copyTransforms(p *piece[Transform]) {
	for row := range p.values {
		e := p.span.Entity(row)
		if int(e.Index()) >= len(s.tree.nodes) {
			p.unfinished = true
			return
		}
		t, _ := s.tree.visit(e)
		*t = p.values[row]
		t.fillDefaults()
	}
}

// readModels expects all models of a span to be like its first, and then moves
// those that are not.
func (s *Scene) readModels(query *ecs.Query[column[Model]]) error {
	for _, b := range s.batches {
		b.models, b.hasGaps = b.models[:0], false
	}
	s.models.gather(query)
	for i := range s.models.all {
		p := &s.models.all[i]
		p.batch = s.batchFor(&p.values[0])
		p.first = len(p.batch.models)
		p.batch.models = extend(p.batch.models, p.first+len(p.values))
	}
	s.models.readAll(&s.crew)
	for i := range s.models.all {
		if p := &s.models.all[i]; p.unfinished {
			s.moveOthers(p)
		}
	}
	s.batches = slices.DeleteFunc(s.batches, func(b *batch) bool {
		if b.hasGaps {
			b.models = slices.DeleteFunc(b.models, func(m held[Color]) bool { return m.entity == 0 })
		}
		if len(b.models) == 0 {
			delete(s.batchOf, b.batchKey)
		}
		return len(b.models) == 0
	})
	return nil
}

// copyModels leaves a gap, with no entity, for a model of another batch.
func copyModels(p *piece[Model]) {
	room := p.batch.models[p.first:][:len(p.values)]
	for row := range room {
		model, to := &p.values[row], &room[row]
		if p.batch.takes(model) {
			to.entity, to.value = p.span.Entity(row), model.Tint.orWhite()
		} else {
			to.entity, p.unfinished = 0, true
		}
	}
}

func (s *Scene) moveOthers(p *piece[Model]) {
	b := p.batch
	b.hasGaps = true
	for row := range p.values {
		if model := &p.values[row]; p.batch.models[p.first+row].entity == 0 {
			if !b.takes(model) {
				b = s.batchFor(model)
			}
			b.models = append(b.models, held[Color]{p.span.Entity(row), model.Tint.orWhite()})
		}
	}
}

func (b *batch) takes(model *Model) bool { return b.mesh == model.Mesh && b.material == model.Material }

func (s *Scene) batchFor(model *Model) *batch {
	key := batchKey{model.Mesh, model.Material}
	b := s.batchOf[key]
	if b == nil {
		b = &batch{batchKey: key}
		s.batchOf[key], s.batches = b, append(s.batches, b)
	}
	return b
}
