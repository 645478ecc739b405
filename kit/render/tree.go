package render

import (
	"slices"
	"sync/atomic"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// tree is the transforms of entities at two ticks, by entity index.
type tree struct {
	nodes       []node
	now, before []Transform
	parents     []ecs.Entity // some more than once

	reads uint64 // counts the reads, and skips one where the past is void
	tick  uint64
	gap   uint64 // ticks between before and now
	moved bool   // this read is of a later tick than the last

	// These are for the frame being drawn.
	weight    float32 // of now against before
	ancestors []ancestor
	path      []ecs.Entity
	cycle     atomic.Uint64 // an entity of one in which something was placed
}

type node struct {
	entity, parent ecs.Entity
	read           uint64
	// parentBefore is what before lay within, and blends whether there is a before.
	parentBefore ecs.Entity
	ancestor     uint32 // a place in tree.ancestors, if that has this entity
	blends       bool
}

// ancestor is the matrix of a parent, which its children share.
type ancestor struct {
	entity ecs.Entity
	matrix affine
	known  bool
	cycle  ecs.Entity // one at or above it that is its own ancestor
}

func (t *tree) beginRead(tick uint64) {
	t.reads++
	t.parents = t.parents[:0]
	t.moved = tick > t.tick
	switch {
	case t.moved:
		t.now, t.before, t.gap = t.before, t.now, tick-t.tick
	case tick < t.tick: // The world was restored.
		t.reads++
	}
	t.tick = tick
}

func (t *tree) makeRoom(e ecs.Entity) {
	if n := int(e.Index()) + 1; n > len(t.nodes) {
		t.nodes, t.now, t.before = extend(t.nodes, n), extend(t.now, n), extend(t.before, n)
	}
}

// visit returns where the entity's transform goes. On the first visit in a read,
// the caller must fill that in.
func (t *tree) visit(e ecs.Entity) (transform *Transform, first bool) {
	i := e.Index()
	n := &t.nodes[i]
	if n.read == t.reads {
		return &t.now[i], false
	}
	n.blends = n.entity == e && n.read == t.reads-1 && (t.moved || n.blends)
	if t.moved {
		n.parentBefore = n.parent
	}
	n.entity, n.parent, n.read = e, 0, t.reads
	return &t.now[i], true
}

// extend returns a slice of length n, with the old values or zeros.
func extend[T any](values []T, n int) []T { return slices.Grow(values, max(0, n-len(values)))[:n] }

func (t *tree) adopt(child, parent ecs.Entity) {
	t.makeRoom(child)
	if transform, first := t.visit(child); first {
		*transform = identity
	}
	t.nodes[child.Index()].parent = parent
	if len(t.parents) == 0 || t.parents[len(t.parents)-1] != parent {
		t.parents = append(t.parents, parent)
	}
}

// beginFrame shows the time that lies alpha of a tick after the last but one.
func (t *tree) beginFrame(alpha float32) {
	t.weight = 1 - (1-alpha)/float32(max(1, t.gap))
	t.ancestors = t.ancestors[:0]
	t.cycle.Store(0)
	for _, parent := range t.parents {
		t.resolve(parent)
	}
}

// nodeOf returns nil for an entity that nothing placed.
func (t *tree) nodeOf(e ecs.Entity) *node {
	if i := int(e.Index()); i < len(t.nodes) && t.nodes[i].read == t.reads && t.nodes[i].entity == e {
		return &t.nodes[i]
	}
	return nil
}

// place sets m to the entity's matrix in the world, and returns the most that
// it may stretch anything. Any number of goroutines may call it.
func (t *tree) place(e ecs.Entity, m *affine) (stretch float32) {
	n := t.nodeOf(e)
	if n == nil {
		return m.compose(&identity)
	}
	stretch = t.local(n, m)
	if n.parent == 0 {
		return stretch
	}
	if parent := t.nodeOf(n.parent); parent != nil {
		above := &t.ancestors[parent.ancestor]
		if *m = above.matrix.times(m); above.cycle != 0 {
			t.cycle.Store(uint64(above.cycle))
		}
	}
	return m.stretch()
}

// local is place within the parent. Blending there keeps a child on its orbit.
func (t *tree) local(n *node, m *affine) float32 {
	i := n.entity.Index()
	if !n.blends || n.parent != n.parentBefore || t.weight == 1 {
		return m.compose(&t.now[i])
	}
	a, b, w := &t.before[i], &t.now[i], t.weight
	p, q, u, v := &a.Rotation, &b.Rotation, 1-w, w
	if p.X*q.X+p.Y*q.Y+p.Z*q.Z+p.W*q.W < 0 {
		v = -w // The short way round.
	}
	// Field by field: copies of small structs stall on the stores that built them.
	var mix Transform
	mix.Position.X, mix.Position.Y, mix.Position.Z = lerp(&a.Position, &b.Position, w)
	mix.Scale.X, mix.Scale.Y, mix.Scale.Z = lerp(&a.Scale, &b.Scale, w)
	mix.Rotation.X, mix.Rotation.Y, mix.Rotation.Z, mix.Rotation.W = u*p.X+v*q.X, u*p.Y+v*q.Y, u*p.Z+v*q.Z, u*p.W+v*q.W
	return m.compose(&mix)
}

func lerp(a, b *linalg.Vec3, w float32) (x, y, z float32) {
	return a.X + (b.X-a.X)*w, a.Y + (b.Y-a.Y)*w, a.Z + (b.Z-a.Z)*w
}

// resolve climbs to the root, or to a matrix that this frame already
// knows, and then fills in those on the way back down.
func (t *tree) resolve(e ecs.Entity) {
	above, cycle := &unmoved, ecs.Entity(0)
	t.path = t.path[:0]
	for n := t.nodeOf(e); n != nil; n = t.nodeOf(n.parent) {
		if int(n.ancestor) < len(t.ancestors) && t.ancestors[n.ancestor].entity == n.entity {
			if a := &t.ancestors[n.ancestor]; a.known {
				above, cycle = &a.matrix, a.cycle
			} else {
				cycle = n.entity
			}
			break
		}
		n.ancestor = uint32(len(t.ancestors))
		t.ancestors, t.path = append(t.ancestors, ancestor{entity: n.entity}), append(t.path, n.entity)
	}
	for _, e := range slices.Backward(t.path) {
		n := t.nodeOf(e)
		a := &t.ancestors[n.ancestor]
		t.local(n, &a.matrix)
		a.matrix, a.known, a.cycle = above.times(&a.matrix), true, cycle
		above = &a.matrix
	}
}
