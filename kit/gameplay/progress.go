package gameplay

import "slices"

// Progress is one instance of a [Script] whose facts are an F. The zero value
// is at the start. Keep it in a component or a resource, and snapshots hold it.
//
// It knows nodes and variables by name, so it goes on under a script that has
// gained, lost or reordered some. It holds slices: a copy is no instance of its own.
type Progress[F any] struct{ state state }

type state struct {
	now       moment
	marks     []mark     // of the nodes that have begun
	variables []variable // that have been set
	pending   []pending  // the soonest first
}

// moment is a time in the life of an instance. Each beginning and each finish
// of a node has the next number, which orders those within a tick.
type moment struct {
	number  uint64
	seconds float64
}

type mark struct {
	node            string
	count           uint64 // of its finishes
	began, finished moment // the latest
}

type variable struct {
	name  string
	value float64
}

// pending is a node whose delay is running.
type pending struct {
	node string
	due  float64
}

// Count returns how often a node has finished.
func (p *Progress[F]) Count(node string) int {
	if i := slices.IndexFunc(p.state.marks, func(m mark) bool { return m.node == node }); i >= 0 {
		return int(p.state.marks[i].count)
	}
	return 0
}

// Done reports whether a node has finished at least once.
func (p *Progress[F]) Done(node string) bool { return p.Count(node) > 0 }
