package ecs_test

// Random changes by those who have the whole world: callers between ticks,
// serial systems and inputs.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/atoll/atoll/ecs"
)

type verb int

const (
	toSet verb = iota
	toGet
	toAddDefault
	toRemove
	toRemoveBundle
	toDespawn
	toSpawn
	toLoad
	toSetResource
)

var verbs = []verb{toSet, toSet, toSet, toSet, toGet, toAddDefault, toAddDefault, toRemove, toRemove, toRemoveBundle, toDespawn, toSpawn, toLoad, toLoad, toSetResource}

// order is one change to one entity.
type order struct {
	verb      verb
	kind      kind
	id, value int
}

func (tr *trial) randomOrder(random *rand.Rand) order {
	o := order{pick(random, verbs), kind(random.IntN(int(kinds))), pick(random, tr.known), pick(random, tr.known)}
	if o.verb == toLoad && o.kind == dynamic {
		o.kind = boxed
	}
	// Loads crowd on a few entities, so that one overtakes another.
	if o.verb == toLoad && random.IntN(2) == 0 {
		o.kind, o.id = boxed, tr.known[0]
	}
	return o
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

// carryOut gives an order to the world, and returns what that answered. A spawn
// gets the id born, which is odd.
func (tr *trial) carryOut(o order, born int) (answer any) {
	w, e, operations := tr.world, tr.handles[o.id], tr.operations[o.kind]
	switch o.verb {
	case toSet:
		return operations.set(e, o.value) == nil
	case toGet:
		return fmt.Sprint(operations.get(e))
	case toAddDefault:
		return operations.addDefault(e) == nil
	case toRemove:
		return operations.remove(e)
	case toRemoveBundle:
		return ecs.Remove[denseAndSparse](w, e)
	case toDespawn:
		return w.Despawn(e)
	case toSpawn:
		return w.Alive(must(ecs.Spawn(w, oddEntity{ID: ID(born), Dense: Dense{o.value}})))
	case toLoad:
		gate := make(chan struct{})
		if operations.load(e, o.value, gate) != nil {
			return false
		}
		tr.gates = append(tr.gates, gate)
		return true
	default:
		return ecs.SetResource(w, digestOf(o.value)) == nil
	}
}

// carryOut is the same for the model.
func (m *model) carryOut(o order, born int) (answer any) {
	defer m.settle()
	alive, had := m.entities[o.id] != nil, m.has(o.id, o.kind)
	switch o.verb {
	case toSet:
		return m.set(o.id, o.kind, o.value)
	case toGet:
		return fmt.Sprint(m.entities[o.id][o.kind].value, had)
	case toAddDefault:
		return had || m.set(o.id, o.kind, defaults[o.kind])
	case toRemove:
		m.remove(o.id, o.kind)
		return had
	case toRemoveBundle:
		had = m.has(o.id, dense) || m.has(o.id, sparse)
		m.remove(o.id, dense)
		m.remove(o.id, sparse)
		return had
	case toDespawn:
		m.despawn(o.id)
		return alive
	case toSpawn:
		m.spawn(born, o.value)
	case toLoad:
		return m.startLoad(place{o.id, o.kind}, o.value)
	default:
		m.digest = digestOf(o.value)
	}
	return true
}

// sendInputs sends a few orders, if any system takes them.
func (tr *trial) sendInputs() {
	taken := slices.ContainsFunc(tr.rules, func(r *rule) bool { return r.action == onInput })
	tr.inputs = nil
	for range tr.random.IntN(5) {
		o := tr.randomOrder(tr.random)
		equal(tr.t, "Send succeeded", ecs.Send(tr.world, o) == nil, taken)
		tr.inputs = append(tr.inputs, o)
	}
}

// finishLoads lets n random loads end, one after another, and returns them.
func (tr *trial) finishLoads(n int) (finished []*load) {
	for range n {
		i := tr.random.IntN(len(tr.gates))
		close(tr.gates[i])
		finished = append(finished, tr.model.loads[i])
		tr.gates, tr.model.loads = slices.Delete(tr.gates, i, i+1), slices.Delete(tr.model.loads, i, i+1)
		for ecs.FinishedLoads(tr.world) < len(finished) {
			runtime.Gosched()
		}
	}
	return finished
}

// pattern is a prefab, and the values that the model expects of it.
type pattern struct {
	prefab *ecs.Prefab
	values map[kind]int
}

// vary returns a few random values, and what they make of a pattern's. Of two
// for one kind, the later counts.
func (tr *trial) vary(p pattern) (overrides []ecs.Value, values map[kind]int) {
	values = maps.Clone(p.values)
	for range tr.random.IntN(4) {
		k, value := kind(tr.random.IntN(int(kinds))), pick(tr.random, tr.known)
		overrides, values[k] = append(overrides, tr.operations[k].value(value)), value
	}
	return overrides, values
}

// spawnPrefab spawns a tree made from a kept prefab, and keeps a variant of that.
func (tr *trial) spawnPrefab() {
	if tr.patterns == nil {
		tr.patterns = []pattern{{must(tr.world.NewPrefab(ecs.ValueOf(oddEntity{Dense: Dense{1}}))), map[kind]int{dense: 1}}}
	}
	base := pick(tr.random, tr.patterns)
	overrides, values := tr.vary(base)
	tr.patterns = append(tr.patterns, pattern{must(base.prefab.With(overrides...)), values})

	id := tr.newID() + 1
	overrides, values = tr.vary(base)
	tr.model.spawnWith(id, values)
	must(tr.withChildren(base.prefab, id, tr.random.IntN(3)).Spawn(append(overrides, ecs.ValueOf(ID(id)))...))
}

// withChildren gives a prefab random descendants, which the model spawns at once.
func (tr *trial) withChildren(p *ecs.Prefab, parent, depth int) *ecs.Prefab {
	for range tr.random.IntN(2*depth + 1) {
		child, id := pick(tr.random, tr.patterns), tr.newID()+1
		tr.model.spawnWith(id, child.values)
		tr.model.set(id, childOf, parent)
		p = must(p.WithChildren(tr.withChildren(must(child.prefab.With(ecs.ValueOf(ID(id)))), id, depth-1)))
	}
	return p
}
