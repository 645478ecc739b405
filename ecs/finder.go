package ecs

import "unsafe"

// finder leads from a handle straight to the value of one component, not by way
// of range and table. A component has one once a Lookup has asked for it.
type finder struct {
	shift, mask uint32
	// records is the world's. For a sparse component it is a list of the same
	// length, whose locations are in the component's sets.
	records []record
	// columns has the address of the values in each table, or set, by its id.
	columns []unsafe.Pointer
}

func (w *World) finderFor(c *component) *finder {
	if c.finder != nil {
		return c.finder
	}
	c.finder, c.involved = &finder{shift: w.shift, mask: w.mask}, c.involved || c.sparse
	w.tables.found = append(w.tables.found, c)
	w.fitFinders()
	for t := range w.storage {
		w.tables.publish(t)
		for row := 0; t.archetype == nil && t.columns[0].component == c && row < len(t.slots); row++ {
			t.link(row)
		}
	}
	return c.finder
}

// fitFinders keeps every finder as long as the records, ranges and tables.
func (w *World) fitFinders() {
	for _, c := range w.tables.found {
		f := c.finder
		if !c.sparse {
			f.records, f.columns = w.records, lengthen(f.columns, len(*w.tables.byID.Load()))
			continue
		}
		if cap(f.records) != cap(w.records) {
			f.records = resized(f.records, cap(w.records))
		}
		f.records, f.columns = f.records[:len(w.records)], lengthen(f.columns, len(w.ranges)+1)
	}
}

// publish tells finders where the columns of t now are.
func (d *tableDirectory) publish(t *table) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for i := range t.columns {
		if f := t.columns[i].component.finder; f != nil && cap(t.slots) > 0 {
			f.columns[t.id] = t.columns[i].data
		} else if f != nil {
			f.columns[t.id] = nil
		}
	}
}
