package ecs

import (
	"cmp"
	"slices"
)

// Removed lists the entities that have lost a component, also by despawning,
// since the system last ran. Some may have it again by now. The list is the
// same for every span, so it suits a [Once] system.
type Removed[T any] []Entity

// removalLog holds the removals of a component that some system has yet to see.
type removalLog struct {
	entities []Entity
	stamps   []uint64 // ascending
	watchers []*system
	usage    usage
}

func (Removed[T]) bind(d *declaration, offset uintptr) {
	c := componentOf[T](d)
	d.see(c)
	var watcher *system
	d.enrol = append(d.enrol, func(s *system) {
		if c.removals == nil {
			c.removals, c.noticed, c.involved = &removalLog{}, true, true
			d.world.watched = append(d.world.watched, c)
		}
		watcher = s
		c.removals.watchers = append(c.removals.watchers, s)
		// What went before the system came is none of its business.
		s.addedAt = d.world.newStamp()
	})
	share(d, offset, func() Removed[T] {
		return slices.Clip(c.removals.entities[c.removals.upTo(max(watcher.since, watcher.addedAt)):])
	})
}

// upTo returns how many removals are not later than stamp.
func (l *removalLog) upTo(stamp uint64) int {
	n, _ := slices.BinarySearch(l.stamps, stamp+1)
	return n
}

func (l *removalLog) slowest() *system {
	return slices.MinFunc(l.watchers, func(a, b *system) int { return cmp.Compare(a.stamp, b.stamp) })
}

func (w *World) logRemoval(c *component, e Entity) {
	l := c.removals
	if len(l.entities) >= w.config.MaxQueued {
		w.halt(problem(CodeHalted, `system "$system$" has not run for too long`, l.slowest().name).
			CausedBy(pastLimit("unseen removals of "+c.name, "max_queued", w.config.MaxQueued)))
		return
	}
	l.entities, l.stamps = append(l.entities, e), append(l.stamps, w.stamp)
}

// trim forgets what every watcher has seen.
func (l *removalLog) trim() {
	l.usage.note(len(l.entities))
	if seen := l.upTo(l.slowest().stamp); seen > 0 {
		l.entities, l.stamps = slices.Delete(l.entities, 0, seen), slices.Delete(l.stamps, 0, seen)
	}
}
