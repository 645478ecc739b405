package ecs

import (
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"
)

// archetype is a set of components that are stored in tables.
//
// One that a restore has brought may be dormant: known by its key alone, for the
// sake of placement, as the world may never have met its components.
type archetype struct {
	id         int // given out at run time: no order may depend on it
	number     int // its place among all, dormant or not
	key        string
	components []*component // by name
	positions  []uint16     // by component id: one more than its place in components

	spawned int                // entities ever spawned with these components
	home    home               // the ranges set aside for them
	shared  *home              // those it shares while it is rare
	spare   [][]unsafe.Pointer // by component: memory for its next full columns
}

const dormant = -1 // as an id

func archetypeKey(names []string) string {
	var key []byte
	for _, name := range names {
		key = strconv.AppendQuote(key, name)
	}
	return string(key)
}

// namesOf is the inverse of archetypeKey.
func namesOf(key string) []string {
	names := []string{}
	for key != "" {
		quoted, _ := strconv.QuotedPrefix(key)
		name, _ := strconv.Unquote(quoted)
		names, key = append(names, name), key[len(quoted):]
	}
	return names
}

func (a *archetype) has(c *component) bool { return at(a.positions, c.id) != 0 }

// tableDirectory numbers the archetypes and tables of a world. Shards add to
// it during a sync, under the mutex.
type tableDirectory struct {
	mutex      sync.Mutex
	archetypes []*archetype // by id
	all        []*archetype // by number
	byKey      map[string]*archetype
	// byID is replaced when it grows, so a shard reads its own entries unlocked.
	byID  atomic.Pointer[[]*table]
	used  int
	free  []uint32
	limit int
	found []*component // those with a finder
}

func (d *tableDirectory) init(shift uint32) {
	d.used, d.limit = 1, 1<<(32-shift)
	d.byID.Store(new(make([]*table, 8)))
}

// archetypeOf keeps the slice. No archetype is ever freed, so whether a sync
// passes the limit does not depend on the order in which its shards get here.
func (d *tableDirectory) archetypeOf(components []*component) (*archetype, error) {
	slices.SortFunc(components, byName)
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.name
	}
	key := archetypeKey(names)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if a := d.byKey[key]; a != nil && a.id != dormant {
		return a, nil
	}
	if len(d.archetypes) == maxComponentSets {
		return nil, problem(CodeLimit, "entities have had more than $limit$ different sets of components; "+
			"make components that combine freely Sparse", maxComponentSets)
	}
	a := d.keyed(key)
	a.id, a.components = len(d.archetypes), components
	for i, c := range components {
		a.positions = lengthen(a.positions, c.id+1)
		a.positions[c.id] = uint16(i + 1)
	}
	d.archetypes = append(d.archetypes, a)
	return a, nil
}

// keyed returns the archetype with a key, which is dormant if it is new.
func (d *tableDirectory) keyed(key string) *archetype {
	a := d.byKey[key]
	if a == nil {
		a = &archetype{id: dormant, number: len(d.all), key: key}
		a.home.owner = a
		d.all = append(d.all, a)
		put(&d.byKey, key, a)
	}
	return a
}

// toggled returns the archetype that differs from a in having or lacking c.
func (d *tableDirectory) toggled(a *archetype, c *component) (*archetype, error) {
	components := slices.DeleteFunc(slices.Clone(a.components), func(other *component) bool { return other == c })
	if !a.has(c) {
		components = append(components, c)
	}
	return d.archetypeOf(components)
}

// enrol gives t an id.
func (d *tableDirectory) enrol(t *table) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	switch last := len(d.free) - 1; {
	case last >= 0:
		t.id, d.free = d.free[last], d.free[:last]
	case d.used == d.limit:
		return problem(CodeLimit, "more than $limit$ tables, one for each set of components in each range; "+
			"lower ecs.range_size, or make components that come and go Sparse", d.limit-1)
	default:
		t.id = uint32(d.used)
		d.used++
	}
	t.origin = t.id << t.home.world.shift
	if byID := *d.byID.Load(); int(t.id) == len(byID) {
		d.byID.Store(new(resized(byID, 2*len(byID))))
		for _, c := range d.found {
			if !c.sparse {
				c.finder.columns = resized(c.finder.columns, 2*len(byID))
			}
		}
	}
	(*d.byID.Load())[t.id] = t
	return nil
}

// fullColumn returns memory for a whole range of an archetype's ith component.
// A plentiful archetype gets it in batches, which the allocator lays end to end:
// the processor's prefetcher then runs on from one range into the next.
func (d *tableDirectory) fullColumn(a *archetype, i, size int) unsafe.Pointer {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	a.spare = lengthen(a.spare, len(a.components))
	if len(a.spare[i]) == 0 {
		shape := a.components[i].shape
		for range max(1, min(a.spawned/size/8, 16, (1<<20)/max(1, size*int(shape.Size)))) {
			a.spare[i] = append(a.spare[i], shape.Make(size))
		}
	}
	data := a.spare[i][0]
	a.spare[i] = slices.Delete(a.spare[i], 0, 1)
	return data
}

// withdraw frees the id of an empty table, between ticks.
func (d *tableDirectory) withdraw(t *table) {
	t.home.world.placement.epoch++
	t.resize(0)
	(*d.byID.Load())[t.id] = nil
	d.free = append(d.free, t.id)
}
