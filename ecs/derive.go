package ecs

// Derive returns a system that keeps a component D on each entity for as long
// as a rule on its component S holds. It adds D when the rule comes to hold,
// updates D when the rule's value changes, and removes D when the rule no longer
// holds or the entity has lost S. Nothing else should add or change D.
func Derive[S any, D comparable](name string, rule func(S) (value D, holds bool), options ...Option) System {
	type query struct {
		source ReadOptional[S]
		derived[D]
		_ AnyOf[S, D]
	}
	return newSystem(name, eachSpan, options, rule == nil, func(t *Tick, q *query) {
		q.keep(t, q.source != nil, func(i int) (D, bool) { return rule(q.source[i]) })
	})
}

// Derive2 is [Derive] for a rule on two components.
func Derive2[A, B any, D comparable](name string, rule func(A, B) (value D, holds bool), options ...Option) System {
	type query struct {
		a ReadOptional[A]
		b ReadOptional[B]
		derived[D]
		_ AnyOf[A, D]
	}
	return newSystem(name, eachSpan, options, rule == nil, func(t *Tick, q *query) {
		q.keep(t, q.a != nil && q.b != nil, func(i int) (D, bool) { return rule(q.a[i], q.b[i]) })
	})
}

// derived is the params that look after a derived component. Updates are
// commands too, so only the rows that differ count as changed.
type derived[D comparable] struct {
	current ReadOptional[D]
	adder   Adder[D]
	remover Remover[D]
}

// keep applies a rule to each row, if the span has the rule's sources.
func (d *derived[D]) keep(t *Tick, sourced bool, rule func(row int) (D, bool)) {
	for i := range t.Len() {
		var value D
		holds := sourced
		if holds {
			value, holds = rule(i)
		}
		if holds && (d.current == nil || d.current[i] != value) {
			d.adder.Add(t.Entity(i), value)
		} else if !holds && d.current != nil {
			d.remover.Remove(t.Entity(i))
		}
	}
}
