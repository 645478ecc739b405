package ecs

// placement decides which range a new entity goes to. Its choices depend on the
// order of spawns and despawns alone.
//
// Range 0 takes anything, so a small world is one range. Past it, an archetype
// shares a range with 63 others until it has spawned a 64th of a range, and then
// gets ranges of its own, which keeps tables long. Among the ranges that would
// do, the lowest wins.
type placement struct {
	// The groups of archetypes that share, and how many archetypes ever have.
	groups  []*home
	sharers int

	vacant indexSet // empty ranges
	// epoch grows whenever the choice for some archetype may have changed.
	epoch uint64
}

// home lists the ranges, with room, that are set aside for one archetype or for
// a group of them.
type home struct {
	indexSet
	owner *archetype // nil for a group
	group int
}

const sharersPerRange = 64

func (p *placement) sharedBy(a *archetype) *home {
	if a.shared == nil {
		a.shared = p.group(p.sharers / sharersPerRange)
		p.sharers++
	}
	return a.shared
}

func (p *placement) group(n int) *home {
	for len(p.groups) <= n {
		p.groups = append(p.groups, &home{group: len(p.groups)})
	}
	return p.groups[n]
}

// reserve promises up to n places in one range to new entities of an
// archetype, and returns their table and how many it promised.
func (w *World) reserve(a *archetype, n int) (*table, int, error) {
	r := w.ranges[0]
	if r.room == 0 {
		home := &a.home
		if a.spawned+n <= int(w.mask)/sharersPerRange {
			home = w.placement.sharedBy(a)
		}
		if i := home.first(); i < w.placement.vacant.first() {
			r = w.ranges[i]
		} else if r = w.occupy(home); r == nil {
			return nil, 0, problem(CodeLimit, "all 2^32 entity indices are in ranges that are in use")
		}
	}
	t := r.recent
	if t == nil || t.archetype != a {
		var err error
		if t, err = r.tableFor(a); err != nil {
			w.review(r)
			return nil, 0, err
		}
	}
	n = min(n, r.room)
	r.room -= n
	a.spawned += n
	w.live += n
	if end := int(r.base) + int(w.mask) + 1 - r.room; end > len(w.records) {
		w.extendRecords(end)
	}
	if r.room == 0 {
		w.review(r)
	}
	return t, n, nil
}

// occupy sets the lowest vacant range, or a new one, aside for home.
func (w *World) occupy(home *home) *entityRange {
	r := at(w.ranges, w.placement.vacant.first())
	if r == nil {
		if len(w.ranges) == w.tables.limit-1 {
			return nil
		}
		r = w.addRange()
	}
	w.placement.vacant.remove(r.index)
	r.home = home
	home.add(r.index)
	return r
}

func (w *World) extendRecords(end int) {
	if len(w.ranges) > 1 {
		end = (end + int(w.mask)) &^ int(w.mask)
	}
	if end > cap(w.records) {
		// Growing by a quarter wastes at most two bytes an entity.
		w.records = resized(w.records, max(end, cap(w.records)+cap(w.records)/4+16))
	}
	w.records = w.records[:end]
	w.fitFinders()
}

// review files a range by the room that it now has.
func (w *World) review(r *entityRange) {
	w.placement.epoch++
	switch {
	case r.home == nil:
	case r.room > int(w.mask):
		r.home.remove(r.index)
		r.home = nil
		w.placement.vacant.add(r.index)
	case r.room > 0:
		r.home.add(r.index)
	default:
		r.home.remove(r.index)
	}
}

// admit returns an error unless n more entities are within the limit.
func (w *World) admit(n int) error {
	if n > w.config.MaxEntities-w.live {
		return pastLimit("entities", "max_entities", w.config.MaxEntities)
	}
	return nil
}
