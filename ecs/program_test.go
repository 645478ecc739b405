package ecs_test

// Random systems, written for the world. replay_test.go has their twins.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/atoll/atoll/ecs"
)

type action int

const (
	// These work on the rule's kind, and up to lookUp not on a relation.
	write action = iota
	edit
	derive
	derive2
	lookUp
	add
	claim
	remove
	watch

	removeBundle
	despawn
	spawn
	send
	receive
	report
	serial
	onInput
	actions
)

// rule is one random system.
type rule struct {
	*trial
	name       string
	action     action
	kind       kind
	conditions []condition
	salt       uint64

	period      int
	conditional bool
	followers   []*rule

	mutex   sync.Mutex
	visits  []visit
	removed []ecs.Entity
	answers []any // of the world, to orders
	last    int   // the model's clock when it last ran
	holders int   // entities in the model that have its kind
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
	if r.action == despawn || r.action == spawn || r.action == removeBundle || r.kind == childOf {
		odds = 12
	}
	// Growth is kept in check, so that a trial stays quick.
	return random.IntN(odds) == 0 && (r.action != spawn || len(r.known) < 400), target, value
}

// offspring returns the even id of an entity that a row spawns in this tick.
func (r *rule) offspring(id int) int {
	return int(rand.NewPCG(r.salt-uint64(r.ticks), uint64(id)).Uint64()>>2) * 2
}

// derivation is the rule for Derived. Many sources give the same value.
func (r *rule) derivation(a, b int) (value Derived, holds bool) {
	n := (uint64(a+b) + r.salt) % 5
	return Derived{int(n)}, n != 0
}

// orders returns what a serial rule does in this tick.
func (r *rule) orders() []order {
	if r.action == onInput {
		return r.inputs
	}
	random := rand.New(rand.NewPCG(r.salt, uint64(r.ticks)))
	return []order{r.randomOrder(random), r.randomOrder(random), r.randomOrder(random)}
}

func (r *rule) obey(o order) {
	r.answers = append(r.answers, r.carryOut(o, r.offspring(len(r.answers))+1))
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
		return ecs.Each2(r.name, func(t *ecs.Tick, ids ecs.Read[ID], column ecs.WriteSome[T]) {
			r.rows(t, ids, func(i int, acts bool, _ ecs.Entity, value int) any {
				old := unwrap(column.Get(i))
				if acts {
					column.Set(i, wrap(value))
				}
				return old
			})
		}, options...)
	case derive:
		return ecs.Derive(r.name, func(source T) (Derived, bool) { return r.derivation(unwrap(source), 0) }, options...)
	case derive2:
		return ecs.Derive2(r.name, func(source T, inner Inner) (Derived, bool) { return r.derivation(unwrap(source), inner.n) }, options...)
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
	default:
		return ecs.Once(r.name, func(_ *ecs.Tick, gone *ecs.Removed[T]) { r.removed = slices.Clone(*gone) }, options...)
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
	case serial:
		return ecs.Serial(r.name, func(*ecs.Tick, *ecs.World) { each(r.orders(), r.obey) }, options...)
	case onInput:
		return ecs.OnInput(r.name, func(_ *ecs.Tick, _ *ecs.World, o order) { r.obey(o) }, options...)
	case removeBundle:
		return acting(r, options, func(remover ecs.Remover[denseAndSparse], _ int, target ecs.Entity, _ int) { remover.Remove(target) })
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
