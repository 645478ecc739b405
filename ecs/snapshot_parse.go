package ecs

// Frames are taken apart here, and checked so far that no world which is made
// from them can break its invariants. Values stay encoded.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/atoll/atoll/layout"
)

// savedRange is a rangeState whose tables and mail are still encoded. A live
// record has a location that is not a slot.
type savedRange struct {
	rangeState
	savedTables []savedTable
	savedMail   []savedMail
}

type savedTable struct {
	family  int
	slots   []uint16
	columns []savedColumn
}

type savedColumn struct {
	kind, count    int
	data           []byte
	added, changed []rank
}

type savedMail struct {
	savedColumn
	to []Entity
}

const (
	unclaimed = math.MaxUint32 - 1 // the location of a slot that nothing has listed yet
	occupied  = math.MaxUint32
)

// parser reads a frame. After its first error it returns zeros.
type parser struct {
	*Snapshot
	data []byte
	err  error
}

func (p *parser) failf(format string, values ...any) {
	if p.err == nil {
		p.data, p.err = nil, fmt.Errorf(format, values...)
	}
}

func (p *parser) number(what string, most int) int {
	n, size := binary.Uvarint(p.data)
	if size <= 0 || most < 0 || n > uint64(most) {
		p.failf("%s is missing or out of range", what)
		return 0
	}
	p.data = p.data[size:]
	return int(n)
}

func (p *parser) bytes(n int) []byte {
	if n > len(p.data) {
		p.failf("%d bytes are missing", n-len(p.data))
		return nil
	}
	taken := p.data[:n:n]
	p.data = p.data[n:]
	return taken
}

func (p *parser) entities(n int) []Entity {
	data := p.bytes(8 * n)
	entities := make([]Entity, len(data)/8)
	copy(layout.ColumnOf(entities).Bytes(), data)
	return entities
}

func (p *parser) finish() error {
	if len(p.data) > 0 {
		p.failf("%d bytes are left over", len(p.data))
	}
	return p.err
}

// runs is the inverse of appendRuns, for values up to most.
func runs[T ~uint16](p *parser, n int, step T, most int) []T {
	values := make([]T, n)
	for rest := values; len(rest) > 0 && p.err == nil; {
		first := p.number("the start of a run", most)
		count := p.number("the length of a run", len(rest))
		if count == 0 || first+(count-1)*int(step) > most {
			p.failf("a run is out of range")
		}
		value, run := T(first), rest[:count]
		for i := range run {
			run[i], value = value, value+step
		}
		rest = rest[count:]
	}
	return values
}

func (p *parser) column(kind, count int) savedColumn {
	c := savedColumn{kind: kind, count: count}
	if size := p.bytes(4); size != nil {
		c.data = p.bytes(int(little.Uint32(size)))
	}
	if p.err == nil && count > 0 && len(c.data)/count < p.head.Kinds[kind].Schema.MinSize() {
		p.failf("%s has too few bytes", p.head.Kinds[kind])
	}
	return c
}

func (p *parser) kind(number int, roles ...role) int {
	if number < 0 || number >= len(p.head.Kinds) || !slices.Contains(roles, role(p.head.Kinds[number].Role)) {
		p.failf("kind %d is no %s", number, roles[0])
	}
	return number
}

// list reads values of a kind that is later than the one before.
func (p *parser) list(before *int, roles ...role) savedColumn {
	kind := p.kind(p.number("a kind", len(p.head.Kinds)), roles...)
	count := p.number("a count", maxCount)
	if kind <= *before || count == 0 {
		p.failf("a list is empty or out of order")
	}
	*before = kind
	return p.column(kind, count)
}

func (s *Snapshot) parseGlobals() (lists []savedColumn, removals []removalState, err error) {
	p := parser{Snapshot: s}
	p.data, p.err = s.globals.open(new([]byte))
	for n, before := p.number("the count of lists", len(s.head.Kinds)), -1; n > 0 && p.err == nil; n-- {
		list := p.list(&before, resourceRole, eventRole, keptRole)
		if p.err == nil && list.count > 1 && role(s.head.Kinds[list.kind].Role) != eventRole {
			p.failf("%s has several values", s.head.Kinds[list.kind])
		}
		lists = append(lists, list)
	}
	for n := p.number("the count of removal logs", maxComponents); n > 0 && p.err == nil; n-- {
		r := removalState{component: string(p.bytes(p.number("a name", len(p.data))))}
		r.entities = p.entities(p.number("a count of removals", maxCount))
		r.ranks = runs[rank](&p, len(r.entities), 0, latestRank)
		removals = append(removals, r)
	}
	if err := p.finish(); err != nil {
		return nil, nil, damaged("its resources and events", err)
	}
	return lists, removals, nil
}

// parseRange returns a range whose values are valid until scratch is used again.
func (s *Snapshot) parseRange(index int, scratch *[]byte) (*savedRange, error) {
	p, r := parser{Snapshot: s}, new(savedRange)
	p.data, p.err = s.ranges[index].open(scratch)
	if home := p.number("the home", math.MaxInt32); home%2 == 1 {
		r.family = home/2 + 1
	} else {
		r.group = home / 2
	}
	p.slots(r)
	for n := p.number("the count of tables", len(p.data)); n > 0 && p.err == nil; n-- {
		p.table(r)
	}
	for n, before := p.number("the count of mailboxes", len(s.head.Kinds)), -1; n > 0 && p.err == nil; n-- {
		messages := p.list(&before, messageRole)
		r.savedMail = append(r.savedMail, savedMail{messages, p.entities(messages.count)})
		if slices.ContainsFunc(r.savedMail[len(r.savedMail)-1].to, func(e Entity) bool { return int(e.Index())/s.head.RangeSize != index }) {
			p.failf("a message is for another range")
		}
	}
	err := p.finish()
	if err == nil {
		err = s.checkRange(index, r)
	}
	if err != nil {
		return nil, damaged(fmt.Sprint("range ", index), err)
	}
	return r, nil
}

func (p *parser) slots(r *savedRange) {
	r.floor = uint32(p.number("the floor", math.MaxUint32-1))
	r.top = uint32(p.number("the top", math.MaxUint32-1))
	r.used = p.number("the count of used slots", p.head.RangeSize)
	r.free = p.number("the count of free slots", r.used)
	r.room = p.head.RangeSize - r.used + r.free
	r.records = make([]record, r.used)
	for rest := r.records; len(rest) > 0 && p.err == nil; {
		rec := record{uint32(p.number("a generation", math.MaxUint32)), unclaimed}
		run := rest[:p.number("the length of a run", len(rest))]
		if rec.generation == 0 || len(run) == 0 {
			p.failf("a run of generations is out of range")
		}
		for i := range run {
			run[i] = rec
		}
		rest = rest[len(run):]
	}
	link := &r.freeHead
	for n := 0; n < r.free && p.err == nil; n++ {
		*link = uint32(p.number("a free slot", r.used-1))
		rec := &r.records[*link]
		if rec.location != unclaimed || rec.generation == math.MaxUint32 {
			p.failf("slot %d cannot be free", *link)
		}
		rec.location, link = 0, &rec.location
	}
}

func (p *parser) table(r *savedRange) {
	t, kinds := savedTable{family: inSet}, []int(nil)
	if which := p.number("a table", math.MaxInt32); which%2 == 1 {
		kinds = []int{p.kind(which/2, sparseRole)}
	} else if t.family = which / 2; t.family < len(p.columns) {
		kinds = p.columns[t.family]
	} else {
		p.failf("there is no archetype %d", t.family)
	}
	t.slots = runs[uint16](p, p.number("a count of rows", r.used), 1, r.used-1)
	for _, kind := range kinds {
		if p.kind(kind, denseRole, sparseRole); p.err != nil {
			return
		}
		c := p.column(kind, len(t.slots))
		if p.head.Kinds[kind].Added {
			c.added = runs[rank](p, c.count, 0, latestRank)
		}
		if p.head.Kinds[kind].Changed {
			c.changed = runs[rank](p, c.count, 0, latestRank)
		}
		t.columns = append(t.columns, c)
	}
	if p.err == nil {
		p.claim(r, t)
	}
}

// claim adds a table, whose rows must be entities that have no such row yet.
// Tables come in the order of their archetypes, and then sets in that of their kinds.
func (p *parser) claim(r *savedRange, t savedTable) {
	order := func(t savedTable) int {
		if t.family == inSet {
			return len(p.head.Families) + t.columns[0].kind
		}
		return t.family
	}
	if n := len(r.savedTables); len(t.slots) == 0 || n > 0 && order(t) <= order(r.savedTables[n-1]) {
		p.failf("a table is empty or out of order")
	}
	r.savedTables = append(r.savedTables, t)
	var seen indexSet
	for _, slot := range t.slots {
		switch location := &r.records[slot].location; {
		case t.family != inSet && *location == unclaimed:
			*location = occupied
		case t.family == inSet && *location == occupied && !seen.has(int(slot)):
			seen.add(int(slot))
		default:
			p.failf("slot %d has a row that it cannot have", slot)
			return
		}
	}
}

func (s *Snapshot) checkRange(index int, r *savedRange) error {
	for i := range r.records {
		if rec := &r.records[i]; rec.location == unclaimed {
			if rec.location = 0; rec.generation != math.MaxUint32 {
				return fmt.Errorf("slot %d is neither live, free nor retired", i)
			}
		}
	}
	housed := r.family != 0 || r.group != 0
	if r.family > len(s.head.Families) || r.group > s.groups() || index == 0 && housed || index > 0 && !housed && r.room < s.head.RangeSize {
		return errors.New("its home is wrong")
	}
	return nil
}
