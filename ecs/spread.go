package ecs

// Every node of a spread world knows every entity, and applies every command in
// the order of one machine. It runs systems on its own ranges alone, so of the
// other ranges, the values that systems write in place fall behind. They catch
// up when a stage looks them up, and at a Gather.

import (
	"context"
	"slices"
)

// Peers is the way from one node of a spread world to the others. Package
// serve/cluster has one for a network.
type Peers interface {
	// Share gives the other nodes this node's part of a round, and returns the
	// part of each node, in their order. That of the caller is not looked at. All
	// are valid until the next call.
	Share(ctx context.Context, part []byte) ([][]byte, error)
}

// spread is a world's place among its nodes.
type spread struct {
	peers       Peers
	node, nodes int
	lead        *lead // of node 0
	// These list, by name, the components that have been written in place since
	// their values, and since their stamps, last crossed.
	unshared, ungathered []*component
	part                 []byte
	ranking              State // only its times are used
}

// The first byte of what the leader tells the other nodes.
const (
	orderGather byte = iota
	orderTick
	orderReplay
)

// spreadable refuses what needs all values at once, or lives outside the world.
func (w *World) spreadable(call string) error {
	if w.failure != nil {
		return w.failure
	}
	if err := w.idle(call); err != nil {
		return err
	}
	if w.spread != nil {
		return problem(CodeMisuse, "the world is spread over nodes already")
	}
	for _, s := range w.schedule.systems {
		if err := s.spreadable(); err != nil {
			return cannotSchedule(s.name, err)
		}
	}
	for _, c := range w.named {
		if c.finalize != nil {
			return errFinalizer(c.name)
		}
	}
	if w.loads.running > 0 {
		return errSpreadLoad
	}
	return w.plan()
}

func (s *system) spreadable() error {
	const refusal = "cannot run in a world that is spread over nodes, as "
	switch {
	case s.mode == serial:
		return problem(CodeSchedule, refusal+"it is serial; use Each or Once, with Inputs for its inputs")
	case s.resident:
		return problem(CodeSchedule, refusal+"it keeps columns on a device")
	case s.onActor:
		return problem(CodeSchedule, refusal+"its actor would see only one node's rows")
	}
	return nil
}

func errFinalizer(name string) error {
	return problem(CodeComponent, "$component$ has a finalizer, which a world that is spread over nodes would run on each", name)
}

var errSpreadLoad = problem(CodeMisuse, "a LoadAsync would end in another tick on each node of a spread world; send its result as an input")

func (w *World) owns(r *entityRange) bool {
	return w.spread == nil || r.index%w.spread.nodes == w.spread.node
}

// EntitiesByNode returns how many entities each node runs the systems on.
func (s *Spread) EntitiesByNode() []int {
	w := s.world
	if w.readable(); w.spread == nil {
		return []int{w.live}
	}
	counts := make([]int, w.spread.nodes)
	for _, r := range w.ranges {
		for _, t := range r.tables {
			counts[r.index%len(counts)] += len(t.slots)
		}
	}
	return counts
}

// caughtUp follows a restore, after which this node alone has the world.
func (sp *spread) caughtUp() {
	if sp == nil {
		return
	}
	if sp.unshared, sp.ungathered = sp.unshared[:0], sp.ungathered[:0]; sp.lead != nil {
		sp.lead.stale = true
	}
}

// shareLookups readies what a stage looks up.
func (w *World) shareLookups(ctx context.Context, st *stage) error {
	if l := w.spread.lead; l != nil && !l.recovering {
		return l.beforeStage(ctx, st)
	}
	return w.crossLookups(ctx, st)
}

// shareEffects fills the outboxes of the other nodes' ranges.
func (w *World) shareEffects(ctx context.Context, st *stage) error {
	if l := w.spread.lead; l != nil && !l.recovering {
		return l.afterStage(ctx, st)
	}
	return w.crossEffects(ctx, st)
}

func (w *World) crossLookups(ctx context.Context, st *stage) error {
	sp := w.spread
	var wanted []*component
	sp.unshared = slices.DeleteFunc(sp.unshared, func(c *component) bool {
		if slices.ContainsFunc(st.systems, func(s *system) bool { return s.isDueByPeriod(w.tick+1) && slices.Contains(s.lookups, c.name) }) {
			wanted = append(wanted, c)
			return true
		}
		return false
	})
	if len(wanted) == 0 {
		return nil
	}
	return w.shareColumns(ctx, wanted, nil)
}

// crossEffects also notes what the stage has written. The last stage has a round
// even without effects, so that no tick ends before it has succeeded on every node.
func (w *World) crossEffects(ctx context.Context, st *stage) error {
	sp, needed := w.spread, w.isLast(st)
	for _, s := range st.systems {
		if !s.due || sp.nodes == 1 {
			continue
		}
		needed = needed || len(s.ports) > 0
		for _, name := range s.writes {
			for _, list := range [...]*[]*component{&sp.unshared, &sp.ungathered} {
				if c := w.named[name]; !slices.Contains(*list, c) {
					*list = insertByName(*list, c)
				}
			}
		}
	}
	if !needed {
		return nil
	}
	return w.round(ctx, func(x *crossing, r *entityRange) {
		for _, s := range st.systems {
			if s.due && len(s.ports) > 0 {
				x.outbox(s, r)
			}
		}
	})
}

func (w *World) isLast(st *stage) bool { return st == w.schedule.stages[len(w.schedule.stages)-1] }

// crossAll is each node's part in a gather.
func (w *World) crossAll(ctx context.Context) error {
	sp := w.spread
	w.captureKinds(&sp.ranking)
	w.captureMarks(&sp.ranking)
	sp.ranking.times = append(sp.ranking.times, w.newStamp()) // It ends the last rank.
	if err := w.shareColumns(ctx, sp.ungathered, &sp.ranking); err != nil {
		return err
	}
	sp.unshared, sp.ungathered = sp.unshared[:0], sp.ungathered[:0]
	return nil
}

// shareColumns sends stamps too if it is given a way to rank them.
func (w *World) shareColumns(ctx context.Context, components []*component, ranking *State) error {
	return w.round(ctx, func(x *crossing, r *entityRange) {
		for _, c := range components {
			if set := at(r.setOf, c.id); set != nil {
				x.column(&set.columns[0], len(set.slots), ranking)
			}
			for _, t := range r.tables {
				if col := t.column(c); col != nil {
					x.column(col, len(t.slots), ranking)
				}
			}
		}
	})
}

// round sends what cross makes of this node's ranges, and has it take in what
// the others have made of theirs.
func (w *World) round(ctx context.Context, cross func(*crossing, *entityRange)) error {
	sp := w.spread
	pass := func(x *crossing, node int) {
		x.agree(w.tick)
		x.agree(uint64(w.live))
		for i := node; i < len(w.ranges) && x.err == nil && sp.nodes > 1; i += sp.nodes {
			cross(x, w.ranges[i])
		}
	}
	out := crossing{data: sp.part[:0], sending: true}
	if pass(&out, sp.node); out.err != nil {
		return problem(CodeComponent, "a value cannot be sent to the other nodes").CausedBy(out.err)
	}
	sp.part = out.data
	parts, err := sp.peers.Share(ctx, sp.part)
	if err != nil {
		return err
	}
	for node := range sp.nodes {
		if node == sp.node {
			continue
		}
		in := crossing{data: at(parts, node)}
		if pass(&in, node); in.err != nil || len(in.data) > 0 {
			return problem(CodeMisuse, "the world on node $node$ is not in the state of this one; was it changed between ticks, or is a system not repeatable?", node).CausedBy(in.err)
		}
	}
	return nil
}
