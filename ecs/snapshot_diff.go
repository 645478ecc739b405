package ecs

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/atoll/atoll/layout"
)

// Difference is the first place in which two snapshots differ.
type Difference struct {
	// Entity is zero if the place is not in an entity.
	Entity Entity
	// Name is that of a component, or says what else differs, such as
	// "resource main.Score" or "tick".
	Name string
	// Field is the path within the value, such as ".Hull.Armour", or empty.
	Field string
	A, B  string

	ticks [2]uint64 // of the snapshots, if the place is not the tick itself
}

// String says where the difference is, and gives both values.
func (d *Difference) String() string {
	place := d.Name + d.Field
	if d.Entity != 0 {
		place = fmt.Sprintf("entity %v: %s", d.Entity, place)
	}
	text := fmt.Sprintf("%s is %s in the first and %s in the second", place, d.A, d.B)
	if d.ticks[0] != d.ticks[1] {
		text += fmt.Sprintf(" (they are of ticks %d and %d)", d.ticks[0], d.ticks[1])
	}
	return text
}

const absent = "absent"

// Diff returns the first difference between two snapshots, or nil if their worlds
// would go on alike. It looks at entities in index order, then at resources,
// events and kept state, and last at the tick and what users do not see, such as
// the order of rows. Labels are not compared.
func Diff(a, b *Snapshot) (*Difference, error) {
	d := differ{sides: [2]*Snapshot{a, b}}
	if d.compare("range size", a.head.RangeSize, b.head.RangeSize); d.hidden != nil {
		return d.hidden, nil
	}
	d.compare("tick", a.head.Tick, b.head.Tick)
	for i := 0; i < max(a.head.Ranges, b.head.Ranges) && !d.done(); i++ {
		d.compareRange(i)
	}
	d.compareGlobals()
	d.compare("count of ranges", a.head.Ranges, b.head.Ranges)
	d.compare("count of loads", a.head.Loads, b.head.Loads)
	d.compare("record of spawns", a.head.Families, b.head.Families)
	d.compare("record of seen changes", a.head.Marks, b.head.Marks)
	if d.err != nil {
		return nil, d.err
	}
	if d.found == nil {
		return d.hidden, nil
	}
	d.found.ticks = [2]uint64{a.head.Tick, b.head.Tick}
	return d.found, nil
}

type differ struct {
	sides   [2]*Snapshot
	scratch [2][]byte
	// hidden is the first difference that is not one of values.
	found, hidden *Difference
	err           error
}

func (d *differ) done() bool { return d.found != nil || d.err != nil }

func (d *differ) compare(what string, a, b any) {
	if d.hidden != nil {
		return
	}
	x, y := fmt.Sprint(a), fmt.Sprint(b)
	if x == y {
		return
	}
	from := 0
	for from < min(len(x), len(y)) && x[from] == y[from] {
		from++
	}
	excerpt := func(text string) string {
		if len(text) <= 60 {
			return text
		}
		return "…" + text[max(0, from-20):min(len(text), from+40)] + "…"
	}
	d.hidden = &Difference{Name: what, A: excerpt(x), B: excerpt(y)}
}

// value is one that is still encoded.
type value struct {
	schema *layout.Schema
	data   []byte
}

// rangeView is the values of a range, by slot and name.
type rangeView struct {
	entities []Entity
	values   []map[string]value
	// order is what else decides how the range goes on.
	order [3][]any
}

func (d *differ) view(side, index int) (v rangeView) {
	s := d.sides[side]
	if index >= s.head.Ranges {
		return v
	}
	r, err := s.parseRange(index, &d.scratch[side])
	if err != nil {
		d.err = err
		return v
	}
	v.entities, v.values = make([]Entity, r.used), make([]map[string]value, r.used)
	v.order[0] = []any{r.slots, r.records}
	for _, t := range r.savedTables {
		v.order[1] = append(v.order[1], t.slots)
		for _, slot := range t.slots {
			v.entities[slot] = entityAt(uint32(index*s.head.RangeSize+int(slot)), r.records[slot].generation)
		}
		for _, c := range t.columns {
			v.order[2] = append(v.order[2], c.added, c.changed)
			d.split(s, c, func(row int, one value) { put(&v.values[t.slots[row]], s.head.Kinds[c.kind].Name, one) })
		}
	}
	for _, mail := range r.savedMail {
		counts := map[Entity]int{}
		d.split(s, mail.savedColumn, func(i int, one value) {
			if to, slot := mail.to[i], int(mail.to[i].Index())%s.head.RangeSize; at(v.entities, slot) == to && to != 0 {
				put(&v.values[slot], fmt.Sprintf("%s[%d]", s.head.Kinds[mail.kind], counts[to]), one)
				counts[to]++
			}
		})
	}
	return v
}

func (d *differ) split(s *Snapshot, c savedColumn, visit func(int, value)) {
	k, data := s.head.Kinds[c.kind], c.data
	count := c.count
	if len(data) == 0 {
		count = min(count, maxRangeSize) // They have no content, and may be very many.
	}
	for i := range count {
		rest, err := k.Schema.Skip(data)
		if err != nil {
			d.err = damaged(k.String(), err)
			return
		}
		visit(i, value{k.Schema, data[:len(data)-len(rest)]})
		data = rest
	}
}

func (d *differ) compareRange(index int) {
	a, b := d.view(0, index), d.view(1, index)
	for slot := 0; slot < max(len(a.entities), len(b.entities)) && !d.done(); slot++ {
		x, y := at(a.entities, slot), at(b.entities, slot)
		if x == y {
			d.compareValues(x, at(a.values, slot), at(b.values, slot))
			continue
		}
		handle := func(e Entity) string {
			if e == 0 {
				return absent
			}
			return e.String()
		}
		d.found = &Difference{Entity: cmp.Or(x, y), Name: "the entity", A: handle(x), B: handle(y)}
	}
	for i, what := range [...]string{"slots", "row order", "change ticks"} {
		d.compare(fmt.Sprintf("the %s of range %d", what, index), a.order[i], b.order[i])
	}
}

func (d *differ) compareGlobals() {
	var values [2]map[string]value
	var removals [2][]removalState
	for side, s := range d.sides {
		lists, removed, err := s.parseGlobals()
		d.err, removals[side] = cmp.Or(d.err, err), removed
		for _, list := range lists {
			k := s.head.Kinds[list.kind]
			d.split(s, list, func(i int, one value) {
				name := k.String()
				if role(k.Role) == eventRole {
					name += "[" + strconv.Itoa(i) + "]"
				}
				put(&values[side], name, one)
			})
		}
	}
	d.compareValues(0, values[0], values[1])
	d.compare("list of unseen removals", removals[0], removals[1])
}

func (d *differ) compareValues(e Entity, a, b map[string]value) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	// Of two events of one log, the shorter name is the earlier.
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(stem(a), stem(b)), len(a)-len(b), cmp.Compare(a, b)) })
	for _, name := range slices.Compact(names) {
		switch x, y := a[name], b[name]; {
		case d.done():
			return
		case x.schema == nil:
			d.found = &Difference{Entity: e, Name: name, A: absent, B: "present"}
		case y.schema == nil:
			d.found = &Difference{Entity: e, Name: name, A: "present", B: absent}
		case !bytes.Equal(x.data, y.data) || !x.schema.Equal(y.schema):
			d.compareFields(e, name, x, y)
		}
	}
}

func stem(name string) string {
	if i := strings.LastIndexByte(name, '['); i >= 0 {
		return name[:i]
	}
	return name
}

func (d *differ) compareFields(e Entity, name string, values ...value) {
	var paths []string
	var texts [2]map[string]string
	for side, v := range values {
		_, err := v.schema.Leaves(v.data, func(path, text string) {
			paths = append(paths, path)
			put(&texts[side], path, text)
		})
		d.err = cmp.Or(d.err, err)
	}
	for _, path := range paths {
		if x, y := cmp.Or(texts[0][path], absent), cmp.Or(texts[1][path], absent); x != y {
			d.found = &Difference{Entity: e, Name: name, Field: path, A: x, B: y}
			return
		}
	}
}
