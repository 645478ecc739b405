package ecs_test

// The naive model: entities in a map, systems run strictly one after another,
// and every change is made by the plainest means. It knows entities by an id,
// and nothing of ranges, tables, stages or stamps.

import "slices"

type kind int

const (
	dense  kind = iota
	boxed       // holds pointers, and has a finalizer
	sparse      // has a finalizer
	tag
	quiet   // dense or sparse, with nothing that reacts to it
	inner   // exists only within dense
	derived // what Derive keeps
	dynamic // defined at run time
	follows // a relation: its value is the id of its target
	childOf // a relation that cascades
	kinds
)

func (k kind) finalized() bool { return k == boxed || k == sparse }

var defaults = [kinds]int{boxed: 11, sparse: 12, quiet: 13, inner: 14}

type cell struct{ value, added, changed int }

type letter struct{ to, value int }

type model struct {
	entities  map[int]map[kind]cell
	clock     int
	removed   [kinds][]cell // value: the entity; changed: when
	finalized []int
	mail      []letter
	events    []int
	digest    digest

	loads   []*load // under way, in the order begun
	awaited map[place]*load
	failed  map[place]bool
}

func (m *model) has(id int, k kind) bool {
	_, ok := m.entities[id][k]
	return ok
}

func (m *model) spawn(id, value int) {
	m.entities[id] = map[kind]cell{}
	m.set(id, dense, value)
	if id%2 == 0 {
		m.set(id, sparse, value)
	}
}

func (m *model) spawnWith(id int, values map[kind]int) {
	m.entities[id] = map[kind]cell{}
	for k := range kinds {
		if value, ok := values[k]; ok {
			m.set(id, k, value)
		}
	}
}

// set reports whether the value found a place.
func (m *model) set(id int, k kind, value int) bool {
	if m.entities[id] == nil || k == inner && !m.has(id, dense) {
		return false
	}
	if k == tag {
		value = 0
	}
	c, had := m.entities[id][k]
	if !had {
		c.added = m.clock
	}
	m.entities[id][k] = cell{value, c.added, m.clock}
	return true
}

func (m *model) finalize(k kind, value int) {
	if k.finalized() {
		m.finalized = append(m.finalized, value)
	}
}

func (m *model) remove(id int, k kind) {
	if !m.has(id, k) {
		return
	}
	if k == dense {
		m.remove(id, inner)
	}
	m.finalize(k, m.entities[id][k].value)
	m.removed[k] = append(m.removed[k], cell{value: id, changed: m.clock})
	delete(m.entities[id], k)
}

func (m *model) despawn(id int) {
	for k := range kinds {
		m.remove(id, k)
	}
	delete(m.entities, id)
}

// settle ends the relations whose targets are gone.
func (m *model) settle() {
	for again := true; again; {
		again = false
		for id, e := range m.entities {
			if m.has(id, childOf) && m.entities[e[childOf].value] == nil {
				m.despawn(id)
				again = true
			} else if m.has(id, follows) && m.entities[e[follows].value] == nil {
				m.remove(id, follows)
			}
		}
	}
}

type place struct {
	id   int
	kind kind
}

type load struct {
	place
	value int
}

type loadState struct{ loading, failed bool }

func loadFails(value int) bool { return value%5 == 0 }

func (m *model) startLoad(p place, value int) bool {
	if m.entities[p.id] == nil {
		return false
	}
	m.awaited[p], m.failed[p] = &load{p, value}, false
	m.loads = append(m.loads, m.awaited[p])
	return true
}

func (m *model) land(l *load) {
	if m.entities[l.id] == nil || m.awaited[l.place] != l {
		m.release(l)
		return
	}
	if !loadFails(l.value) {
		m.remove(l.id, l.kind)
	}
	m.awaited[l.place], m.failed[l.place] = nil, loadFails(l.value) || !m.set(l.id, l.kind, l.value)
	m.settle()
}

func (m *model) release(l *load) {
	if !loadFails(l.value) {
		m.finalize(l.kind, l.value)
	}
}

type test int

const (
	with test = iota
	without
	denseOrSparse
	added
	changed
	tests
)

type condition struct {
	test test
	kind kind
}

// selected returns, in order, the entities that meet all conditions.
func (m *model) selected(conditions []condition, since int) []int {
	var ids []int
	for id, e := range m.entities {
		if !slices.ContainsFunc(conditions, func(c condition) bool {
			has := m.has(id, c.kind)
			return ![...]bool{
				with:          has,
				without:       !has,
				denseOrSparse: m.has(id, dense) || m.has(id, sparse),
				added:         has && e[c.kind].added > since,
				changed:       has && e[c.kind].changed > since,
			}[c.test]
		}) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// digest is a hash of a sequence. Merging is associative and not commutative,
// so it tells whether a reduction keeps the order.
type digest struct{ hash, scale uint64 }

func digestOf(n int) digest { return digest{uint64(n), 1_000_003} }

func (d digest) Merge(later digest) digest {
	if d.scale == 0 {
		return later
	}
	return digest{d.hash*later.scale + later.hash, d.scale * later.scale}
}
