package ecs_test

// The random systems of program_test.go, written again for the model.

import (
	"cmp"
	"fmt"
	"slices"
)

// replay runs the rule on the model.
func (r *rule) replay(m *model) {
	defer func() { r.visits, r.removed, r.answers = nil, nil, nil }()
	if !r.due(m) {
		equal(r.t, r.name+": work in a skipped tick", len(r.visits)+len(r.removed)+len(r.answers), 0)
		return
	}
	m.clock++
	since := r.last
	r.last = m.clock
	switch r.action {
	case watch:
		r.replayRemovals(m, since)
	case derive, derive2:
		r.replayDerivation(m, since)
	case serial, onInput:
		var answers []any
		for i, o := range r.orders() {
			answers = append(answers, m.carryOut(o, r.offspring(i)+1))
		}
		equal(r.t, r.name+": answers", fmt.Sprint(r.answers), fmt.Sprint(answers))
	default:
		r.replayRows(m, since)
	}
}

func (r *rule) replayDerivation(m *model, since int) {
	ids := m.selected(r.conditions, since)
	m.clock++
	for _, id := range ids {
		e := m.entities[id]
		value, holds := r.derivation(e[r.kind].value, 0)
		if r.action == derive2 {
			value, holds = r.derivation(e[r.kind].value, e[inner].value)
			holds = holds && m.has(id, inner)
		}
		if !holds || !m.has(id, r.kind) {
			m.remove(id, derived)
		} else if !m.has(id, derived) || e[derived].value != value.n {
			m.set(id, derived, value.n)
		}
	}
}

// replayRows lets the model choose the rows and say what each must have read.
// From the world it takes only their order within ranges.
func (r *rule) replayRows(m *model, since int) {
	visits := r.visits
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
		if want := fmt.Sprint(r.replayRow(m, v.id)); v.seen != want {
			r.t.Fatalf("%s: read %s for %d, want %s", r.name, v.seen, v.id, want)
		}
	}
	if r.action == receive {
		m.mail = nil
	}
	m.settle()
}

func (r *rule) expectedRows(m *model, since int) []int {
	return slices.DeleteFunc(m.selected(r.conditions, since), func(id int) bool {
		return (r.action == edit || r.action == write && r.kind == dynamic) && !m.has(id, r.kind) ||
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
	case r.action == removeBundle:
		m.remove(target, dense)
		m.remove(target, sparse)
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
