package ecs_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
)

// TestRandomPrograms runs random systems, with random changes between ticks,
// beside the naive model, and on one shard against many, where the world is also
// wrecked and restored now and then. A failure repeats with
// -run 'TestRandomPrograms/seed_N$'.
func TestRandomPrograms(t *testing.T) {
	count := seeds(32, 12)
	if debug.Enabled {
		count = 6
	}
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			size := []int{1, 4, 16, 128}[seed%4]
			one := runTrial(t, seed, ecs.Config{Shards: 1, RangeSize: size})
			many := runTrial(t, seed, ecs.Config{Shards: []int{2, 3, 7}[seed%3], RangeSize: size, Inline: -1, Unfused: seed%5 == 0})
			equal(t, "checksums and finalizers in order", many, one)
			if seed%3 == 0 {
				equal(t, "with shards that borrow ranges", runTrial(t, seed, ecs.Config{Shards: 4, RangeSize: size, Inline: 1}), one)
			}
		})
	}
}

const trialTicks = 16

// trial is a world and the model, taken through the same steps.
type trial struct {
	t          *testing.T
	random     *rand.Rand
	world      *ecs.World
	rangeSize  int
	model      model
	operations [kinds]operations
	rules      []*rule

	inputs      []order         // of this tick
	gates       []chan struct{} // one for each of the model's loads
	patterns    []pattern
	subscribers []*subscriber

	ticks     int
	nextID    int
	known     []int // ids to aim at, of which some are dead
	handles   map[int]ecs.Entity
	finalized []int
}

func runTrial(t *testing.T, seed uint64, config ecs.Config) string {
	tr := &trial{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), world: newWorld(t, config), rangeSize: config.RangeSize,
		model:   model{entities: map[int]map[kind]cell{}, clock: 1, awaited: map[place]*load{}, failed: map[place]bool{}},
		handles: map[int]ecs.Entity{},
	}
	tr.declare()
	tr.spawnMany(40 + 2*config.RangeSize)
	tr.addRule(receive)
	var checksums []ecs.Checksum
	for tr.ticks < trialTicks {
		// Systems keep coming, so that some are added late.
		for range tr.random.IntN(max(1, 8-tr.ticks)) {
			if a := action(tr.random.IntN(int(actions))); a != receive {
				tr.addRule(a)
			}
		}
		for range tr.random.IntN(10) {
			tr.change()
		}
		if config.Shards > 1 && len(tr.gates) == 0 {
			tr.interrupt()
		}
		tr.compare()
		tr.tick()
		checksums = append(checksums, must(tr.world.Checksum()))
	}
	if shards := tr.world.Shards(); config.Inline < 0 && (len(shards) < 2 || shards[len(shards)-1].Tasks == 0) {
		t.Fatalf("a shard did no work: %v", shards)
	}
	each(tr.finishLoads(len(tr.gates)), tr.model.release)
	check(t, tr.world.Close(t.Context()))
	for _, s := range tr.subscribers {
		equal(t, "update after the world closed", s.poll(), "closed")
	}
	for id := range tr.model.entities {
		tr.model.despawn(id)
	}
	tr.compareFinalized()
	return fmt.Sprint(checksums, tr.finalized)
}

// interrupt wrecks the world, and brings it back from a State or a snapshot.
func (tr *trial) interrupt() {
	t, w, finalized := tr.t, tr.world, len(tr.finalized)
	state, file := capture(t, w), save(t, w)
	for i, e := range slices.Collect(w.Entities()) {
		if i%(1+tr.ticks%3) == 0 {
			w.Despawn(e)
		}
	}
	must(ecs.SpawnAll(w, make([]evenEntity, tr.ticks%5*tr.rangeSize)))
	if tr.ticks%4 < 2 {
		check(t, w.Shrink())
	}
	if tr.ticks%2 == 0 {
		check(t, w.Restore(t.Context(), state))
	} else {
		check(t, loadInto(t, w, file, ecs.Migration{}))
	}
	tr.finalized = tr.finalized[:finalized]
	equal(t, "snapshot after a restore", string(save(t, w)), string(file))
}

// tick takes the world through one tick, and then the model.
func (tr *trial) tick() {
	if tr.random.IntN(2) == 0 {
		tr.subscribe()
	}
	tr.sendInputs()
	finished := tr.finishLoads(tr.random.IntN(len(tr.gates) + 1))
	tr.ticks++
	step(tr.t, tr.world, 1)

	tr.model.clock++
	each(finished, tr.model.land)
	for _, r := range tr.plannedRules() {
		r.replay(&tr.model)
	}
	tr.compare()
	tr.compareUpdates()
}

// conditions returns a few that do not contradict each other or a need for the kind.
func (tr *trial) conditions(needed kind, among test) (conditions []condition, options []ecs.Option) {
	for _, k := range tr.random.Perm(int(kinds))[:tr.random.IntN(3)] {
		if c := (condition{test(tr.random.IntN(int(among))), kind(k)}); c != (condition{without, needed}) && tr.operations[k].options[c.test] != nil {
			conditions, options = append(conditions, c), append(options, tr.operations[k].options[c.test])
		}
	}
	return conditions, options
}

func filtersOf(options []ecs.Option) (filters []ecs.Filter) {
	for _, option := range options {
		filters = append(filters, option.(ecs.Filter))
	}
	return filters
}

func (tr *trial) addRule(a action) {
	r := &rule{trial: tr, action: a, kind: kind(tr.random.IntN(int(kinds))), salt: tr.random.Uint64()}
	switch {
	case a == derive || a == derive2:
		r.kind %= inner
	case a <= lookUp && r.kind >= follows, a <= watch && r.kind == dynamic:
		r.action, r.kind = write, dynamic
	case a == watch:
		tr.model.clock++
		r.last = tr.model.clock
	}
	var options []ecs.Option
	if r.action != watch && r.action < serial {
		r.conditions, options = tr.conditions(r.kind, tests)
	}
	r.name = fmt.Sprintf("rule %d (action %d, kind %d, %v)", len(tr.rules), r.action, r.kind, r.conditions)
	system := otherSystem
	if r.action <= watch {
		system = tr.operations[r.kind].system
	}
	check(tr.t, tr.world.Add(system(r, append(options, r.timing()...))))
	tr.rules = append(tr.rules, r)
}

// newID returns an even id, which like the odd one after it is not in use.
func (tr *trial) newID() int {
	tr.nextID += 2
	return tr.nextID
}

func (tr *trial) spawnMany(n int) {
	batch := make([]oddEntity, n)
	for i := range batch {
		batch[i] = oddEntity{ID: ID(tr.newID() + 1), Dense: Dense{i}}
		tr.model.spawn(int(batch[i].ID), i)
	}
	must(ecs.SpawnAll(tr.world, batch))
	tr.learn()
}

// learn notes the handles of new entities, and forgets most of the dead.
func (tr *trial) learn() {
	tr.known = slices.DeleteFunc(tr.known, func(id int) bool {
		return !tr.world.Alive(tr.handles[id]) && len(tr.known) > 8 && tr.random.IntN(8) == 0
	})
	for e := range tr.world.Entities() {
		if id := int(get[ID](tr.world, e)); tr.handles[id] == 0 {
			tr.handles[id], tr.known = e, append(tr.known, id)
		}
	}
	if len(tr.known) == 0 {
		tr.known = []int{3}
	}
}

// change makes one random change from outside a tick.
func (tr *trial) change() {
	m, w := &tr.model, tr.world
	m.clock++
	o := tr.randomOrder(tr.random)
	k, value := o.kind, o.value
	conditions, options := tr.conditions(k, added)
	if k == inner {
		conditions, options = nil, nil
	}
	filters, selected := filtersOf(options), m.selected(conditions, 0)
	equal(tr.t, "Count", must(w.Count(filters...)), len(selected))

	switch roll := tr.random.IntN(20); {
	case roll < 11:
		born := tr.newID() + 1
		equal(tr.t, fmt.Sprint("answer to ", o), tr.carryOut(o, born), m.carryOut(o, born))
	case roll < 13:
		tr.spawnPrefab()
	case roll < 14:
		tr.spawnMany(tr.random.IntN(30))
	case roll < 16 && k != childOf && k != dynamic:
		check(tr.t, tr.operations[k].setAll(value, filters...))
		each(selected, func(id int) { m.set(id, k, value) })
	case roll == 16 && k != dynamic:
		check(tr.t, tr.operations[k].removeAll(filters...))
		each(selected, func(id int) { m.remove(id, k) })
	case roll == 17 && len(selected) < len(m.entities)*2/3:
		check(tr.t, w.DespawnAll(filters...))
		each(selected, m.despawn)
	case roll == 18:
		check(tr.t, w.Shrink())
	default:
		tr.changeInLoop(k%follows, options, selected, value)
	}
	m.settle()
	tr.learn()
}

func each[T any](list []T, do func(T)) {
	for _, item := range list {
		do(item)
	}
}

// changeInLoop moves, spawns and despawns entities while a query visits them.
func (tr *trial) changeInLoop(k kind, options []ecs.Option, selected []int, value int) {
	var visited []int
	for e, row := range must(ecs.NewQuery[ecs.Read[ID]](tr.world, options...)).Rows() {
		id := int((*row.Columns)[row.Index])
		visited = append(visited, id)
		switch tr.random.IntN(12) {
		case 0:
			tr.world.Despawn(e)
			tr.model.despawn(id)
			tr.model.settle()
		case 1:
			born := tr.newID()
			must(ecs.Spawn(tr.world, evenEntity{oddEntity: oddEntity{ID: ID(born), Dense: Dense{value}}, Sparse: Sparse{value}}))
			tr.model.spawn(born, value)
		case 2, 3, 4:
			tr.operations[k].remove(e)
			tr.model.remove(id, k)
		default:
			check(tr.t, tr.operations[k].set(e, value))
			if !tr.model.set(id, k, value) {
				tr.model.finalize(k, value)
			}
		}
	}
	slices.Sort(visited)
	equal(tr.t, "entities visited", fmt.Sprint(visited), fmt.Sprint(selected))
}

func (tr *trial) compare() {
	t, m, w := tr.t, &tr.model, tr.world
	tr.learn()
	equal(t, "Len", w.Len(), len(m.entities))
	children := map[int][]int{}
	for _, id := range slices.Sorted(maps.Keys(tr.handles)) {
		e := tr.handles[id]
		if w.Alive(e) != (m.entities[id] != nil) {
			t.Fatalf("tick %d: entity %d is alive: %v", tr.ticks, id, w.Alive(e))
		}
		for k := range kinds {
			if value, ok := tr.operations[k].get(e); ok != m.has(id, k) || value != m.entities[id][k].value {
				t.Fatalf("tick %d: entity %d, kind %d: got %d, %v, want %v", tr.ticks, id, k, value, ok, m.entities[id])
			}
		}
		if m.has(id, childOf) {
			children[m.entities[id][childOf].value] = append(children[m.entities[id][childOf].value], id)
		}
	}
	for id := range m.entities {
		if got, want := slices.Collect(ecs.Sources[ecs.ChildOf](w, tr.handles[id])), tr.inIndexOrder(children[id]); !slices.Equal(got, want) {
			t.Fatalf("tick %d: children of %d: got %v, want %v", tr.ticks, id, got, want)
		}
	}
	for p, awaited := range m.awaited {
		if m.entities[p.id] != nil {
			equal(t, fmt.Sprint("load of ", p), tr.operations[p.kind].loadState(tr.handles[p.id]), loadState{awaited != nil, m.failed[p]})
		}
	}
	equal(t, "events", fmt.Sprint(ecs.Drain[Event](w, nil)), fmt.Sprint(m.events))
	m.events = nil
	total, _ := ecs.GetResource[digest](w)
	equal(t, "reduction", total, m.digest)
	tr.compareFinalized()
}

func (tr *trial) inIndexOrder(ids []int) (entities []ecs.Entity) {
	for _, id := range ids {
		entities = append(entities, tr.handles[id])
	}
	slices.SortFunc(entities, func(a, b ecs.Entity) int { return int(a.Index()) - int(b.Index()) })
	return entities
}

func (tr *trial) compareFinalized() {
	if got, want := slices.Sorted(slices.Values(tr.finalized)), slices.Sorted(slices.Values(tr.model.finalized)); !slices.Equal(got, want) {
		tr.t.Fatalf("tick %d: finalized %v, want %v", tr.ticks, got, want)
	}
}
