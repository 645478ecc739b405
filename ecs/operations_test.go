package ecs_test

// The components of the random programs, behind one interface of plain numbers.

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

type (
	ID      int
	Dense   struct{ n int }
	Boxed   struct{ text []string }
	Sparse  struct{ n int }
	Quiet   struct{ n int }
	Inner   struct{ n int }
	Derived struct{ n int }
	Letter  int
	Event   int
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

type denseAndSparse struct {
	ecs.Bundle
	Dense
	Sparse
}

// operations is all that a trial does with one kind of component.
type operations struct {
	options    [tests]ecs.Option
	get        func(ecs.Entity) (int, bool)
	set        func(ecs.Entity, int) error
	addDefault func(ecs.Entity) error
	remove     func(ecs.Entity) bool
	value      func(int) ecs.Value
	system     func(*rule, []ecs.Option) ecs.System

	// The rest need a Go type, which a dynamic component lacks.
	setAll    func(int, ...ecs.Filter) error
	removeAll func(...ecs.Filter) error
	load      func(e ecs.Entity, n int, gate <-chan struct{}) error
	loadState func(ecs.Entity) loadState
	watch     func(ecs.Entity) feed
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
		set:        func(e ecs.Entity, n int) error { return ecs.Set(w, e, wrap(n)) },
		addDefault: func(e ecs.Entity) error { return ecs.Add[T](w, e) },
		remove:     func(e ecs.Entity) bool { return ecs.Remove[T](w, e) },
		value:      func(n int) ecs.Value { return ecs.ValueOf(wrap(n)) },
		system:     func(r *rule, options []ecs.Option) ecs.System { return componentSystem(r, options, wrap, unwrap) },
		setAll:     func(n int, filters ...ecs.Filter) error { return ecs.SetAll(w, wrap(n), filters...) },
		removeAll:  func(filters ...ecs.Filter) error { return ecs.RemoveAll[T](w, filters...) },
		load: func(e ecs.Entity, n int, gate <-chan struct{}) error {
			value := wrap(n)
			return ecs.LoadAsync(w, e, func(ctx context.Context) (T, error) {
				select {
				case <-gate:
				case <-ctx.Done():
				}
				if loadFails(n) {
					return value, errors.New("not found")
				}
				return value, nil
			})
		},
		loadState: func(e ecs.Entity) loadState {
			return loadState{ecs.Has[ecs.Loading[T]](w, e), ecs.Has[ecs.LoadFailed[T]](w, e)}
		},
		watch: func(e ecs.Entity) feed { return feedOf(ecs.WatchEntity[T](w, e), unwrap) },
	}
}

// dynamicOperations has a component with the layout of Dense, but not its values.
func dynamicOperations(w *ecs.World) operations {
	d := must(w.Define("dynamic", layout.Of[Dense]()))
	column := func(n int) layout.Column { return layout.ColumnOf([]Dense{{n}}) }
	return operations{
		options: [tests]ecs.Option{with: d.With(), without: d.Without()},
		get: func(e ecs.Entity) (int, bool) {
			if found, ok := d.Get(e); ok {
				return layout.Values[Dense](found)[0].n, true
			}
			return 0, false
		},
		set: func(e ecs.Entity, n int) error { return d.Set(e, column(n)) },
		addDefault: func(e ecs.Entity) error {
			if _, ok := d.Get(e); ok {
				return nil
			}
			return d.Set(e, d.Default())
		},
		remove: d.Remove,
		value:  func(n int) ecs.Value { return must(d.Value(column(n))) },
		system: func(r *rule, options []ecs.Option) ecs.System {
			return ecs.Each1(r.name, func(t *ecs.Tick, ids ecs.Read[ID]) {
				values := layout.Values[Dense](t.Column(d))
				r.rows(t, ids, func(i int, _ bool, _ ecs.Entity, value int) (old any) {
					old, values[i].n = values[i].n, value
					return old
				})
			}, append(options, d.Write())...)
		},
	}
}

func (tr *trial) declare() {
	w := tr.world
	either := func() bool { return tr.random.IntN(2) == 0 }
	box := func(n int) Boxed { return Boxed{[]string{strconv.Itoa(n)}} }
	unbox := func(b Boxed) int { return must(strconv.Atoi(b.text[0])) }
	finalize := func(n int) { tr.finalized = append(tr.finalized, n) }
	check(tr.t, errors.Join(
		ecs.Declare(w, ecs.Component[Boxed]{Default: box(defaults[boxed]), Finalize: func(_ ecs.Entity, b Boxed) { finalize(unbox(b)) }}),
		ecs.Declare(w, ecs.Component[Sparse]{Default: Sparse{defaults[sparse]}, Sparse: true, Finalize: func(_ ecs.Entity, s Sparse) { finalize(s.n) }}),
		ecs.Declare(w, ecs.Component[Inner]{Default: Inner{defaults[inner]}, Sparse: either(), Within: ecs.With[Dense]{}}),
		ecs.Declare(w, ecs.Component[Quiet]{Default: Quiet{defaults[quiet]}, Sparse: either()}),
		ecs.Declare(w, ecs.Component[Derived]{Sparse: either()}),
		ecs.SetResource(w, digest{}),
	))
	idOf := func(r ecs.Relation) int { return int(get[ID](w, r.Target)) }
	tr.operations = [...]operations{
		dense:   operationsOf(w, func(n int) Dense { return Dense{n} }, func(d Dense) int { return d.n }),
		boxed:   operationsOf(w, box, unbox),
		sparse:  operationsOf(w, func(n int) Sparse { return Sparse{n} }, func(s Sparse) int { return s.n }),
		tag:     operationsOf(w, func(int) Frozen { return Frozen{} }, func(Frozen) int { return 0 }),
		quiet:   operationsOf(w, func(n int) Quiet { return Quiet{n} }, func(q Quiet) int { return q.n }),
		inner:   operationsOf(w, func(n int) Inner { return Inner{n} }, func(i Inner) int { return i.n }),
		derived: operationsOf(w, func(n int) Derived { return Derived{n} }, func(d Derived) int { return d.n }),
		dynamic: dynamicOperations(w),
		follows: operationsOf(w, func(n int) Follows { return Follows{ecs.Relation{Target: tr.handles[n]}} }, func(f Follows) int { return idOf(f.Relation) }),
		childOf: operationsOf(w, func(n int) ecs.ChildOf { return ecs.Parent(tr.handles[n]) }, func(c ecs.ChildOf) int { return idOf(c.Relation) }),
	}
}
