package ecs_test

// Random systems, each written twice: for the world and for the model.

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/atoll/atoll/ecs"
)

type (
	ID     int
	Dense  struct{ n int }
	Boxed  struct{ text []string }
	Sparse struct{ n int }
	Quiet  struct{ n int }
	Inner  struct{ n int }
	Letter int
	Event  int
)

type oddEntity struct {
	ecs.Bundle
	ID
	Dense
}

type evenEntity struct {
	ecs.Bundle
	oddEntity
	Sparse
}

type action int

const (
	write action = iota
	edit
	lookUp
	add
	claim
	remove
	despawn
	spawn
	send
	receive
	report
	watch
	actions
)

// rule is one random system.
type rule struct {
	*trial
	name       string
	action     action
	kind       kind
	conditions []condition
	period     int
	salt       uint64

	mutex   sync.Mutex
	visits  []visit
	removed []ecs.Entity
	last    int // the model's clock when it last ran
	holders int // entities in the model that have its kind
}

// visit is a row that a system was given, and what it read there.
type visit struct {
	entity ecs.Entity
	id     int
	seen   string
}

// choose returns what a rule does with a row in this tick: whether it acts, to
// which entity, and with which value. Values are ids, so that any can be a
// relation's target.
func (r *rule) choose(id int) (acts bool, target, value int) {
	random := rand.New(rand.NewPCG(r.salt+uint64(r.ticks), uint64(id)))
	target, value = r.known[random.IntN(len(r.known))], r.known[random.IntN(len(r.known))]
	odds := 3
	if r.action == despawn || r.action == spawn || r.kind == childOf {
		odds = 12
	}
	// Growth is kept in check, so that a trial stays quick.
	return random.IntN(odds) == 0 && (r.action != spawn || len(r.known) < 400), target, value
}

// offspring returns the even id of an entity that a row spawns in this tick.
func (r *rule) offspring(id int) int {
	return int(rand.NewPCG(r.salt-uint64(r.ticks), uint64(id)).Uint64()>>2) * 2
}

// rows logs each row of a span with what act read for it.
func (r *rule) rows(t *ecs.Tick, ids []ID, act func(i int, acts bool, target ecs.Entity, value int) any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for i, id := range ids {
		acts, target, value := r.choose(int(id))
		r.visits = append(r.visits, visit{t.Entity(i), int(id), fmt.Sprint(act(i, acts, r.handles[target], value))})
	}
}

// operations is all that a trial does with one kind of component.
type operations struct {
	options   [tests]ecs.Option
	get       func(ecs.Entity) (int, bool)
	set       func(ecs.Entity, int) error
	remove    func(ecs.Entity) bool
	setAll    func(int, ...ecs.Filter) error
	removeAll func(...ecs.Filter) error
	system    func(*rule, []ecs.Option) ecs.System
}

func operationsOf[T any](w *ecs.World, wrap func(int) T, unwrap func(T) int) operations {
	return operations{
		options: [...]ecs.Option{ecs.With[T]{}, ecs.Without[T]{}, ecs.AnyOf[Dense, Sparse]{}, ecs.Added[T]{}, ecs.Changed[T]{}},
		get: func(e ecs.Entity) (int, bool) {
			value, ok := ecs.Get[T](w, e)
			// Lookups begin in mid-run, and each must then agree with Get.
			if w.Tick() >= 8 {
				found, present := must(ecs.NewLookup[T](w)).Get(e)
				if present != ok || ok && unwrap(found) != unwrap(value) {
					panic(fmt.Sprint("a lookup of ", e, " gives ", found, " for ", value))
				}
			}
			if !ok {
				return 0, false
			}
			return unwrap(value), true
		},
		set:       func(e ecs.Entity, n int) error { return ecs.Set(w, e, wrap(n)) },
		remove:    func(e ecs.Entity) bool { return ecs.Remove[T](w, e) },
		setAll:    func(n int, filters ...ecs.Filter) error { return ecs.SetAll(w, wrap(n), filters...) },
		removeAll: func(filters ...ecs.Filter) error { return ecs.RemoveAll[T](w, filters...) },
		system:    func(r *rule, options []ecs.Option) ecs.System { return componentSystem(r, options, wrap, unwrap) },
	}
}

func (tr *trial) declare() {
	w := tr.world
	boxedValue := func(b Boxed) int { return must(strconv.Atoi(b.text[0])) }
	check(tr.t, ecs.Declare(w, ecs.Component[Boxed]{Finalize: func(_ ecs.Entity, b Boxed) { tr.finalized = append(tr.finalized, boxedValue(b)) }}))
	check(tr.t, ecs.Declare(w, ecs.Component[Sparse]{Sparse: true, Finalize: func(_ ecs.Entity, s Sparse) { tr.finalized = append(tr.finalized, s.n) }}))
	check(tr.t, ecs.Declare(w, ecs.Component[Inner]{Sparse: tr.random.IntN(2) == 0, Within: ecs.With[Dense]{}}))
	check(tr.t, ecs.Declare(w, ecs.Component[Quiet]{Sparse: tr.random.IntN(2) == 0}))
	idOf := func(r ecs.Relation) int { return int(get[ID](w, r.Target)) }
	tr.operations = [...]operations{
		operationsOf(w, func(n int) Dense { return Dense{n} }, func(d Dense) int { return d.n }),
		operationsOf(w, func(n int) Boxed { return Boxed{[]string{strconv.Itoa(n)}} }, boxedValue),
		operationsOf(w, func(n int) Sparse { return Sparse{n} }, func(s Sparse) int { return s.n }),
		operationsOf(w, func(int) Frozen { return Frozen{} }, func(Frozen) int { return 0 }),
		operationsOf(w, func(n int) Quiet { return Quiet{n} }, func(q Quiet) int { return q.n }),
		operationsOf(w, func(n int) Inner { return Inner{n} }, func(i Inner) int { return i.n }),
		operationsOf(w, func(n int) Follows { return Follows{ecs.Relation{Target: tr.handles[n]}} }, func(f Follows) int { return idOf(f.Relation) }),
		operationsOf(w, func(n int) ecs.ChildOf { return ecs.Parent(tr.handles[n]) }, func(c ecs.ChildOf) int { return idOf(c.Relation) }),
	}
}

func componentSystem[T any](r *rule, options []ecs.Option, wrap func(int) T, unwrap func(T) int) ecs.System {
	switch r.action {
	case write:
		return ecs.Each2(r.name, func(t *ecs.Tick, ids ecs.Read[ID], column ecs.WriteOptional[T]) {
			r.rows(t, ids, func(i int, _ bool, _ ecs.Entity, value int) (old any) {
				if column != nil {
					old, column[i] = unwrap(column[i]), wrap(value)
				}
				return old
			})
		}, options...)
	case edit:
		return ecs.Each2(r.name, func(t *ecs.Tick, ids ecs.Read[ID], column ecs.Edit[T]) {
			r.rows(t, ids, func(i int, acts bool, _ ecs.Entity, value int) any {
				old := unwrap(column.Get(i))
				if acts {
					column.Set(i, wrap(value))
				}
				return old
			})
		}, options...)
	case lookUp:
		return ecs.Each3(r.name, func(t *ecs.Tick, ids ecs.Read[ID], others ecs.Lookup[T], all ecs.All[T]) {
			r.rows(t, ids, func(_ int, _ bool, target ecs.Entity, _ int) any {
				if value, ok := others.Get(target); ok {
					return []int{unwrap(value), unwrap(all.Values[slices.Index(all.Entities, target)]), len(all.Values)}
				}
				return nil
			})
		}, options...)
	case add, claim:
		return acting(r, options, func(adder ecs.Adder[T], _ int, target ecs.Entity, value int) {
			map[action]func(ecs.Target, T){add: adder.Add, claim: adder.Claim}[r.action](target, wrap(value))
		})
	case remove:
		return acting(r, options, func(remover ecs.Remover[T], _ int, target ecs.Entity, _ int) { remover.Remove(target) })
	case watch:
		return ecs.Once(r.name, func(_ *ecs.Tick, gone *ecs.Removed[T]) { r.removed = slices.Clone(*gone) }, ecs.Every(r.period))
	default:
		return otherSystem(r, options)
	}
}

// acting returns a system that has effects through P, and reads nothing.
func acting[P any](r *rule, options []ecs.Option, act func(params P, id int, target ecs.Entity, value int)) ecs.System {
	return ecs.Each(r.name, func(t *ecs.Tick, q *struct {
		ids    ecs.Read[ID]
		params P
	},
	) {
		r.rows(t, q.ids, func(i int, acts bool, target ecs.Entity, value int) any {
			if acts {
				act(q.params, int(q.ids[i]), target, value)
			}
			return nil
		})
	}, options...)
}

func otherSystem(r *rule, options []ecs.Option) ecs.System {
	type family struct {
		even     ecs.Spawner[evenEntity]
		odd      ecs.Spawner[oddEntity]
		children ecs.Relater[ecs.ChildOf]
	}
	type reports struct {
		events ecs.Emitter[Event]
		digest ecs.Reduce[digest]
	}
	switch r.action {
	case despawn:
		return acting(r, options, func(d ecs.Despawner, _ int, target ecs.Entity, _ int) { d.Despawn(target) })
	case spawn:
		return acting(r, options, func(f family, id int, _ ecs.Entity, value int) {
			born := ID(r.offspring(id))
			parent := f.even.Spawn(evenEntity{oddEntity: oddEntity{ID: born, Dense: Dense{value}}, Sparse: Sparse{value}})
			f.children.Relate(f.odd.Spawn(oddEntity{ID: born + 1, Dense: Dense{value}}), parent, ecs.ChildOf{})
		})
	case send:
		return acting(r, options, func(s ecs.Sender[Letter], _ int, target ecs.Entity, value int) { s.Send(target, Letter(value)) })
	case report:
		return acting(r, options, func(q reports, id int, _ ecs.Entity, _ int) {
			q.events.Push(Event(id))
			q.digest.Add(digestOf(id))
		})
	default:
		return ecs.Each2(r.name, func(t *ecs.Tick, ids ecs.Read[ID], inbox ecs.Inbox[Letter]) {
			r.rows(t, ids, func(i int, _ bool, _ ecs.Entity, _ int) any { return inbox[i] })
		}, options...)
	}
}

// replay runs the rule on the model. The model chooses the rows and says what
// each must have read; from the world it takes only their order within ranges.
func (r *rule) replay(m *model) {
	visits := r.visits
	r.visits = nil
	if r.ticks%r.period != 0 {
		equal(r.t, r.name+": rows in a skipped tick", len(visits), 0)
		return
	}
	m.clock++
	since := r.last
	r.last = m.clock
	if r.action == watch {
		r.replayRemovals(m, since)
		return
	}
	slices.SortStableFunc(visits, func(a, b visit) int {
		return cmp.Compare(int(a.entity.Index())/r.rangeSize, int(b.entity.Index())/r.rangeSize)
	})
	var ids []int
	for _, v := range visits {
		ids = append(ids, v.id)
	}
	slices.Sort(ids)
	equal(r.t, r.name+": rows", fmt.Sprint(ids), fmt.Sprint(r.expectedRows(m, since)))

	r.holders = len(m.selected([]condition{{with, r.kind}}, 0))
	if r.action == report {
		m.digest = digest{}
	}
	if r.action != write && r.action != edit {
		m.clock++ // A system sees the work of its own commands.
	}
	for _, v := range visits {
		equal(r.t, fmt.Sprintf("%s: read for %d", r.name, v.id), v.seen, fmt.Sprint(r.replayRow(m, v.id)))
	}
	if r.action == receive {
		m.mail = nil
	}
	m.settle()
}

func (r *rule) expectedRows(m *model, since int) []int {
	return slices.DeleteFunc(m.selected(r.conditions, since), func(id int) bool {
		return r.action == edit && !m.has(id, r.kind) ||
			r.action == receive && !slices.ContainsFunc(m.mail, func(l letter) bool { return l.to == id })
	})
}

// replayRemovals compares counts, as an entity may have come and gone in one
// tick with a handle that the trial never learnt, and then those it did learn.
func (r *rule) replayRemovals(m *model, since int) {
	want := slices.DeleteFunc(slices.Clone(m.removed[r.kind]), func(c cell) bool { return c.changed <= since })
	equal(r.t, r.name+": removals", len(r.removed), len(want))
	for _, c := range want {
		if e, ok := r.handles[c.value]; ok && !slices.Contains(r.removed, e) {
			r.t.Fatalf("%s: missed the removal from %d", r.name, c.value)
		}
	}
}

func (r *rule) replayRow(m *model, id int) (seen any) {
	acts, target, value := r.choose(id)
	switch k := r.kind; {
	case (r.action == write || r.action == edit) && m.has(id, k):
		seen = m.entities[id][k].value
		if acts || r.action == write {
			m.set(id, k, value)
		}
	case r.action == lookUp && m.has(target, k):
		found := m.entities[target][k].value
		seen = []int{found, found, r.holders}
	case r.action == receive:
		var values []int
		for _, l := range m.mail {
			if l.to == id {
				values = append(values, l.value)
			}
		}
		seen = values
	case !acts:
	case r.action == add || r.action == claim:
		if r.action == claim && m.has(target, k) || !m.set(target, k, value) {
			m.finalize(k, value)
		}
	case r.action == remove:
		m.remove(target, k)
	case r.action == despawn:
		m.despawn(target)
	case r.action == spawn:
		born := r.offspring(id)
		m.spawn(born, value)
		m.spawn(born+1, value)
		m.set(born+1, childOf, born)
	case r.action == send:
		m.mail = append(m.mail, letter{target, value})
	case r.action == report:
		m.events = append(m.events, id)
		m.digest = m.digest.Merge(digestOf(id))
	}
	return seen
}
