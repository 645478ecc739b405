package ecs

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// stage is the systems between two syncs.
type stage struct {
	systems []*system
	passes  []*pass
	reason  string // for the sync before it
}

// pass is systems that each range goes through in one visit, while it is in cache.
type pass struct {
	systems []*system
	cost    time.Duration // of all ranges, when it last ran
}

// Plan is the order of a tick: stages, with a sync after each.
type Plan []Stage

// Stage is the systems between two syncs, in order.
type Stage struct {
	Systems []string
	// Reason says why the first of them cannot share the stage before.
	Reason string
}

// Plan returns the order of a tick. It follows from the declarations of the
// systems alone.
func (w *World) Plan() (Plan, error) {
	w.readable()
	if err := w.plan(); err != nil {
		return nil, err
	}
	return planOf(w.schedule.stages), nil
}

func planOf(stages []*stage) Plan {
	plan := make(Plan, len(stages))
	for i, st := range stages {
		plan[i].Reason = st.reason
		for _, s := range st.systems {
			plan[i].Systems = append(plan[i].Systems, s.name)
		}
	}
	return plan
}

// String returns a line for each stage, and between them the reason for the sync.
func (p Plan) String() string {
	var text strings.Builder
	for i, st := range p {
		if i > 0 {
			fmt.Fprintf(&text, "sync: %s\n", st.Reason)
		}
		fmt.Fprintf(&text, "stage %d: %s\n", i+1, strings.Join(st.Systems, ", "))
	}
	return text.String()
}

// plan makes the stages, unless they are known.
func (w *World) plan() error {
	sc := &w.schedule
	if sc.stages != nil {
		return nil
	}
	order, err := ordered(sc.systems)
	if err != nil {
		return err
	}
	stages := []*stage{}
	for _, s := range order {
		if err := sc.complete(s); err != nil {
			return cannotSchedule(s.name, err)
		}
		for _, c := range s.removes {
			s.deferRemoval(c)
		}
		last := at(stages, len(stages)-1)
		if reason := last.excludes(s); last == nil || reason != "" {
			last = &stage{reason: reason}
			stages = append(stages, last)
		}
		last.add(s, w.config.Unfused)
	}
	sc.stages = stages
	return nil
}

func (s *system) deferRemoval(c *component) {
	include(&s.defers, c.name)
	for _, dependent := range c.dependents {
		s.deferRemoval(dependent)
	}
}

func (st *stage) add(s *system, unfused bool) {
	st.systems = append(st.systems, s)
	last := at(st.passes, len(st.passes)-1)
	if last == nil || unfused || s.delegate != nil || last.systems[0].delegate != nil {
		last = &pass{cost: math.MaxInt64}
		st.passes = append(st.passes, last)
	}
	last.systems = append(last.systems, s)
}

// excludes says why a system cannot join the stage, or returns "".
func (st *stage) excludes(later *system) string {
	if st == nil {
		return ""
	}
	for _, earlier := range st.systems {
		if reason := conflict(earlier, later); reason != "" {
			return reason
		}
	}
	return ""
}

// conflict says why running two systems side by side could differ from running
// one after the other, or returns "".
func conflict(a, b *system) string {
	for _, s := range [...]*system{a, b} {
		if s.mode == serial {
			return fmt.Sprintf("%q is serial", s.name)
		}
	}
	if name, ok := overlap(a.writes, b.lookups); ok {
		return fmt.Sprintf("%q writes %s, which %q looks up", a.name, name, b.name)
	}
	if name, ok := overlap(a.lookups, b.writes); ok {
		return fmt.Sprintf("%q looks up %s, which %q writes", a.name, name, b.name)
	}
	if name, ok := overlap(a.defers, b.uses); ok {
		return fmt.Sprintf("%q changes %s, which %q uses", a.name, name, b.name)
	}
	if a.despawns && b.seesEntities {
		return fmt.Sprintf("%q despawns entities, which %q may use", a.name, b.name)
	}
	if a.spawns && b.mode == eachSpan && !b.restricted() {
		return fmt.Sprintf("%q spawns entities, which %q may use", a.name, b.name)
	}
	return ""
}

func overlap(a, b []string) (string, bool) {
	i := slices.IndexFunc(a, func(name string) bool { return slices.Contains(b, name) })
	return at(a, i), i >= 0
}
