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
// beside the naive model, and on one shard against many. A failure repeats with
// -run 'TestRandomPrograms/seed_N$'.
func TestRandomPrograms(t *testing.T) {
	seeds := uint64(48)
	if debug.Enabled {
		seeds = 8
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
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

// trial is a world and the model, taken through the same steps.
type trial struct {
	t          *testing.T
	random     *rand.Rand
	world      *ecs.World
	rangeSize  int
	model      model
	operations [kinds]operations
	rules      []*rule

	ticks     int
	nextID    int
	known     []int // ids to aim at, of which some are dead
	handles   map[int]ecs.Entity
	finalized []int
}

func runTrial(t *testing.T, seed uint64, config ecs.Config) string {
	tr := &trial{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), world: newWorld(t, config), rangeSize: config.RangeSize,
		model: model{entities: map[int]map[kind]cell{}, clock: 1}, handles: map[int]ecs.Entity{},
	}
	tr.declare()
	tr.spawnMany(40 + 2*config.RangeSize)
	tr.addRule(receive)
	var checksums []ecs.Checksum
	for tr.ticks < 16 {
		// Systems keep coming, so that some are added late.
		for range tr.random.IntN(max(1, 6-tr.ticks)) {
			if a := action(tr.random.IntN(int(actions))); a != receive {
				tr.addRule(a)
			}
		}
		for range tr.random.IntN(8) {
			tr.change()
		}
		tr.compare()
		tr.ticks++
		step(t, tr.world, 1)
		for _, r := range tr.rules {
			r.replay(&tr.model)
		}
		tr.compare()
		checksums = append(checksums, must(tr.world.Checksum()))
	}
	if shards := tr.world.Shards(); config.Inline < 0 && (len(shards) < 2 || shards[len(shards)-1].Tasks == 0) {
		t.Fatalf("a shard did no work: %v", shards)
	}
	check(t, tr.world.Close(t.Context()))
	for id := range tr.model.entities {
		tr.model.despawn(id)
	}
	tr.compareFinalized()
	return fmt.Sprint(checksums, tr.finalized)
}

// conditions returns a few that do not contradict each other or a need for the kind.
func (tr *trial) conditions(needed kind, among test) (conditions []condition, options []ecs.Option) {
	for _, k := range tr.random.Perm(int(kinds))[:tr.random.IntN(3)] {
		if c := (condition{test(tr.random.IntN(int(among))), kind(k)}); c != (condition{without, needed}) {
			conditions, options = append(conditions, c), append(options, tr.operations[k].options[c.test])
		}
	}
	return conditions, options
}

func (tr *trial) addRule(a action) {
	r := &rule{trial: tr, action: a, kind: kind(tr.random.IntN(int(kinds))), period: max(1, tr.random.IntN(6)-2), salt: tr.random.Uint64()}
	if a <= lookUp {
		r.kind %= follows
	}
	if a == watch {
		tr.model.clock++
		r.last = tr.model.clock
	}
	var options []ecs.Option
	r.conditions, options = tr.conditions(r.kind, tests)
	r.name = fmt.Sprintf("rule %d (action %d, kind %d, %v)", len(tr.rules), a, r.kind, r.conditions)
	check(tr.t, tr.world.Add(tr.operations[r.kind].system(r, append(options, ecs.Every(r.period)))))
	tr.rules = append(tr.rules, r)
}

func (tr *trial) spawnMany(n int) {
	batch := make([]oddEntity, n)
	for i := range batch {
		tr.nextID += 2
		batch[i] = oddEntity{ID: ID(tr.nextID + 1), Dense: Dense{i}}
		tr.model.spawn(tr.nextID+1, i)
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
	k := kind(tr.random.IntN(int(kinds)))
	id, value := tr.known[tr.random.IntN(len(tr.known))], tr.known[tr.random.IntN(len(tr.known))]
	conditions, options := tr.conditions(k, added)
	if k == inner {
		conditions, options = nil, nil
	}
	var filters []ecs.Filter
	for _, option := range options {
		filters = append(filters, option.(ecs.Filter))
	}
	selected := m.selected(conditions, 0)
	equal(tr.t, "Count", must(w.Count(filters...)), len(selected))

	switch roll := tr.random.IntN(20); {
	case roll < 7:
		equal(tr.t, "Set succeeded", tr.operations[k].set(tr.handles[id], value) == nil, m.set(id, k, value))
	case roll < 10:
		equal(tr.t, "Remove", tr.operations[k].remove(tr.handles[id]), m.has(id, k))
		m.remove(id, k)
	case roll < 12:
		equal(tr.t, "Despawn", w.Despawn(tr.handles[id]), m.entities[id] != nil)
		m.despawn(id)
	case roll < 14:
		tr.spawnMany(tr.random.IntN(30))
	case roll < 16 && k != childOf:
		check(tr.t, tr.operations[k].setAll(value, filters...))
		each(selected, func(id int) { m.set(id, k, value) })
	case roll == 16:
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

func each(ids []int, do func(int)) {
	for _, id := range ids {
		do(id)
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
		case 1:
			tr.nextID += 2
			must(ecs.Spawn(tr.world, evenEntity{oddEntity: oddEntity{ID: ID(tr.nextID), Dense: Dense{value}}, Sparse: Sparse{value}}))
			tr.model.spawn(tr.nextID, value)
		case 2, 3, 4:
			tr.operations[k].remove(e)
			tr.model.remove(id, k)
		default:
			check(tr.t, tr.operations[k].set(e, value))
			if !tr.model.set(id, k, value) {
				tr.model.finalize(k, value)
			}
		}
		tr.model.settle()
	}
	slices.Sort(visited)
	equal(tr.t, "entities visited", fmt.Sprint(visited), fmt.Sprint(selected))
}

func (tr *trial) compare() {
	t, m, w := tr.t, &tr.model, tr.world
	tr.learn()
	equal(t, "Len", w.Len(), len(m.entities))
	children := map[int][]ecs.Entity{}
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
			children[m.entities[id][childOf].value] = append(children[m.entities[id][childOf].value], e)
		}
	}
	for id := range m.entities {
		slices.SortFunc(children[id], func(a, b ecs.Entity) int { return int(a.Index()) - int(b.Index()) })
		if got := slices.Collect(ecs.Sources[ecs.ChildOf](w, tr.handles[id])); !slices.Equal(got, children[id]) {
			t.Fatalf("tick %d: children of %d: got %v, want %v", tr.ticks, id, got, children[id])
		}
	}
	equal(t, "events", fmt.Sprint(ecs.Drain[Event](w, nil)), fmt.Sprint(m.events))
	m.events = nil
	total, _ := ecs.GetResource[digest](w)
	equal(t, "reduction", total, m.digest)
	tr.compareFinalized()
}

func (tr *trial) compareFinalized() {
	if got, want := slices.Sorted(slices.Values(tr.finalized)), slices.Sorted(slices.Values(tr.model.finalized)); !slices.Equal(got, want) {
		tr.t.Fatalf("tick %d: finalized %v, want %v", tr.ticks, got, want)
	}
}
