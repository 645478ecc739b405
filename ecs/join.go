package ecs

// A selection with sparse components walks the smallest list that all its
// entities are in, and tests each. Entities that lie side by side in every
// column still make one span.

import "slices"

// chooseDriver narrows the walk to a set, if one is smaller than the tables.
func (c *cursor) chooseDriver(r *entityRange) {
	fewest := 0
	for _, t := range r.tables {
		if len(t.slots) > 0 && c.matched[t.archetype.id] {
			fewest += len(t.slots)
		}
	}
	for _, p := range c.presences {
		if !p.wanted || !p.component.sparse {
			continue
		}
		id := p.component.id
		if set := at(r.setOf, id); set == nil {
			c.tables = nil
			return
		} else if len(set.slots) <= fewest {
			fewest, c.tables = len(set.slots), r.setOf[id:id+1]
		}
	}
}

func (c *cursor) nextJoined() bool {
	base := c.span.home.base
	for ; c.table < len(c.tables); c.table, c.row = c.table+1, 0 {
		t := c.tables[c.table]
		if len(t.slots) == 0 || t.archetype != nil && !c.matched[t.archetype.id] {
			continue
		}
		for ; c.row < len(t.slots); c.row++ {
			from, first := c.row, base+uint32(t.slots[c.row])
			if !c.accepts(first) {
				continue
			}
			for c.row++; c.row < len(t.slots); c.row++ {
				if index := base + uint32(t.slots[c.row]); !c.follows(first, index, c.row-from) || !c.accepts(index) {
					break
				}
			}
			c.bindFrom(first, t.slots[from:c.row])
			return true
		}
	}
	return false
}

// accepts reports whether the live entity with some index is selected.
func (c *cursor) accepts(index uint32) bool {
	w := c.world
	if t, _ := w.rowOf(index); !c.matched[t.archetype.id] {
		return false
	}
	for _, p := range c.presences {
		if p.component.sparse && w.has(p.component, index) != p.wanted {
			return false
		}
	}
	for _, choices := range c.anyOf {
		if !slices.ContainsFunc(choices, func(choice *component) bool { return w.has(choice, index) }) {
			return false
		}
	}
	for _, f := range c.changes {
		if col, row := w.find(f.component, index); f.stamps(col).get(row) <= c.since {
			return false
		}
	}
	return true
}

// follows reports whether, in every column, one entity lies so far behind another.
func (c *cursor) follows(first, index uint32, distance int) bool {
	for i := range c.terms {
		firstCol, firstRow := c.world.find(c.terms[i].component, first)
		col, row := c.world.find(c.terms[i].component, index)
		if col != firstCol || col != nil && row != firstRow+distance {
			return false
		}
	}
	return true
}

// bindFrom binds a span that starts at the entity with some index.
func (c *cursor) bindFrom(first uint32, slots []uint16) {
	c.span.slots = slots
	for i := range c.terms {
		col, row := c.world.find(c.terms[i].component, first)
		// Claiming one more row keeps a mark from covering the rows behind the span.
		c.bind(i, col, row, row+len(slots)+1)
	}
}
