package ecs

import (
	"slices"
	"strconv"
	"strings"
)

// schedule is a world's systems and the plan for running them.
type schedule struct {
	systems []*system // in the order added
	named   map[string]*system
	// stages is nil until a tick needs it, and again after any change.
	stages   []*stage
	outboxes []*outbox // scratch for a sync
	// applying is set once the outboxes are routed: the ranges then list what is
	// left to apply.
	applying bool
	links    []func() // close the links to system actors
}

// Add adds systems, which act as if they ran one after another in the order
// added. If one cannot be scheduled, the error says why, and it and those after
// it are left out.
func (w *World) Add(systems ...System) error {
	if err := w.idle("Add"); err != nil {
		return err
	}
	for _, definition := range systems {
		if err := w.add(definition); err != nil {
			return cannotSchedule(definition.name, err)
		}
	}
	return nil
}

func cannotSchedule(name string, cause error) error {
	return problem(CodeSchedule, `system "$system$"`, name).CausedBy(cause)
}

func (w *World) add(definition System) error {
	sc := &w.schedule
	switch {
	case definition.name == "":
		return problem(CodeSchedule, "needs a name")
	case sc.named[definition.name] != nil:
		return problem(CodeSchedule, "has the name of an earlier system")
	case len(sc.systems) == maxSystems:
		return problem(CodeLimit, "is past the limit of $limit$ systems", maxSystems)
	}
	s := definition.build(w)
	if s.check(); s.err != nil {
		return s.err
	}
	all := append(slices.Clip(sc.systems), s)
	if slices.ContainsFunc(all, func(s *system) bool { return len(s.before)+len(s.after) > 0 }) {
		if _, err := ordered(all); err != nil {
			return err
		}
	}
	sc.systems, sc.stages = all, nil
	put(&sc.named, s.name, s)
	for _, enrol := range s.enrol {
		enrol(s)
	}
	return nil
}

// ordered returns the systems in the order added, but with each moved up as far
// as needed to precede those that must follow it. It ignores unknown names.
func ordered(systems []*system) ([]*system, error) {
	named := make(map[string]*system, len(systems))
	for _, s := range systems {
		named[s.name] = s
	}
	earlier := map[*system][]*system{}
	for _, s := range systems {
		for _, name := range s.after {
			earlier[s] = append(earlier[s], named[name])
		}
		for _, name := range s.before {
			earlier[named[name]] = append(earlier[named[name]], s)
		}
	}
	var order, path []*system
	placed := map[*system]bool{nil: true} // false while on the path
	var place func(*system) error
	place = func(s *system) error {
		if done, seen := placed[s]; done {
			return nil
		} else if seen {
			return cycle(append(path[slices.Index(path, s):], s))
		}
		placed[s], path = false, append(path, s)
		for _, before := range earlier[s] {
			if err := place(before); err != nil {
				return err
			}
		}
		placed[s], path, order = true, path[:len(path)-1], append(order, s)
		return nil
	}
	for _, s := range systems {
		if err := place(s); err != nil {
			return nil, err
		}
	}
	return order, nil
}

func cycle(path []*system) error {
	names := make([]string, len(path))
	for i, s := range path {
		names[i] = strconv.Quote(s.name)
	}
	return problem(CodeSchedule, "closes an ordering cycle: $cycle$; drop one Before or After", strings.Join(names, " after "))
}

// complete returns an error if s counts on a system that was never added.
func (sc *schedule) complete(s *system) error {
	for _, name := range slices.Concat(s.before, s.after) {
		if sc.named[name] == nil {
			return problem(CodeSchedule, `is ordered against "$other$", which was never added$hint$`, name, nearest(name, sc.named))
		}
	}
	for _, inbox := range s.sends {
		if inbox.message.receiver == nil {
			return noReceiver(inbox.message.typ.String())
		}
	}
	return nil
}
