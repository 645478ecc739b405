package ecs

import (
	"slices"
	"strings"

	"github.com/atoll/atoll/internal/memory"
)

// regroup puts the rows of a loaded State into the tables that they belong in,
// once components have been dropped or have become sparse or dense. Rows keep
// their order as far as they stay together.
func (s *State) regroup() {
	families := map[string]int{}
	for i, f := range s.families {
		families[f.key] = i
	}
	for i := range s.ranges {
		g := regrouping{State: s, families: families, places: map[[2]int]int{}}
		s.ranges[i].tables = g.regroup(&s.ranges[i])
	}
}

type regrouping struct {
	*State
	families map[string]int
	tables   []tableState
	places   map[[2]int]int // in tables, by family and, for a set, kind
}

// cell is one value.
type cell struct {
	*columnState
	row int
}

func (g *regrouping) regroup(r *rangeState) []tableState {
	dense := make([][]cell, r.used)
	for _, t := range r.tables {
		for i := range t.columns {
			for row, slot := range t.slots {
				if c := (cell{&t.columns[i], row}); g.kinds[c.kind].role == denseRole {
					dense[slot] = append(dense[slot], c)
				} else {
					g.addRow(inSet, c.kind, slot, c)
				}
			}
		}
	}
	for _, t := range r.tables {
		for row := 0; t.family != inSet && row < len(t.slots); row++ {
			cells := dense[t.slots[row]]
			slices.SortFunc(cells, func(a, b cell) int { return strings.Compare(g.kinds[a.kind].name, g.kinds[b.kind].name) })
			g.addRow(g.familyOf(cells), 0, t.slots[row], cells...)
		}
	}
	return g.tables
}

func (g *regrouping) familyOf(cells []cell) int {
	names := make([]string, len(cells))
	for i, c := range cells {
		names[i] = g.kinds[c.kind].name
	}
	key := archetypeKey(names)
	if _, ok := g.families[key]; !ok {
		g.families[key] = len(g.State.families)
		g.State.families = append(g.State.families, family{key: key})
	}
	return g.families[key]
}

func (g *regrouping) addRow(family, kind int, slot uint16, cells ...cell) {
	place, ok := g.places[[2]int{family, kind}]
	if !ok {
		t := tableState{family: family}
		for _, c := range cells {
			t.columns = append(t.columns, columnState{kind: c.kind, values: memory.Vector{Shape: c.values.Shape}})
		}
		place, g.tables = len(g.tables), append(g.tables, t)
		g.places[[2]int{family, kind}] = place
	}
	t := &g.tables[place]
	t.slots = append(t.slots, slot)
	for i, from := range cells {
		to := &t.columns[i]
		to.values.Append(from.values.At(from.row))
		if from.added != nil {
			to.added = append(to.added, from.added[from.row])
		}
		if from.changed != nil {
			to.changed = append(to.changed, from.changed[from.row])
		}
	}
}
