package ai

// Status is how a node of a behaviour tree stands after a tick.
type Status uint8

// The statuses. A node that is Running is resumed in the next tick; after the
// other two, it starts afresh.
const (
	Failure Status = iota
	Success
	Running
)

// String returns "failure", "success" or "running".
func (s Status) String() string { return [...]string{"failure", "success", "running"}[min(s, Running)] }

// A Node is a part of a behaviour [Tree]. It may be used in several places and
// trees. C is what its functions act on.
type Node[C any] struct {
	kind     kind
	count    int
	act      func(C) Status
	holds    func(C) bool
	children []Node[C]
	// The node and those under it keep their state in Memory.slots[slot:end].
	slot, end int
}

type kind uint8

const (
	kindNone kind = iota
	kindDo
	kindIf
	kindWait
	kindSequence
	kindSelector
	kindPriority
	kindParallel
	kindWhile
	kindNot
	kindRepeat
	kindTimeout
)

func (k kind) String() string {
	return [...]string{"Node", "Do", "If", "Wait", "Sequence", "Selector", "Priority", "Parallel", "While", "Not", "Repeat", "Timeout"}[k]
}

// Do calls act in each tick, until it returns other than Running. It is not
// told when it is abandoned.
func Do[C any](act func(C) Status) Node[C] { return Node[C]{kind: kindDo, act: act} }

// If succeeds if a condition holds, and fails otherwise.
func If[C any](holds func(C) bool) Node[C] { return Node[C]{kind: kindIf, holds: holds} }

// Wait is Running for so many ticks, and succeeds in the next.
func Wait[C any](ticks int) Node[C] { return Node[C]{kind: kindWait, count: ticks} }

// Sequence runs its children in turn, until one fails. It resumes at the one
// that was running.
func Sequence[C any](children ...Node[C]) Node[C] {
	return Node[C]{kind: kindSequence, children: children}
}

// Selector tries its children in turn, until one succeeds. It resumes at the
// one that was running.
func Selector[C any](children ...Node[C]) Node[C] {
	return Node[C]{kind: kindSelector, children: children}
}

// Priority is a [Selector] that tries from its first child in every tick. If an
// earlier one does not fail, the one that was running is abandoned.
func Priority[C any](children ...Node[C]) Node[C] {
	return Node[C]{kind: kindPriority, children: children}
}

// Parallel runs, in each tick, all its children that have yet to succeed. It
// succeeds when all have, and abandons the rest when one fails.
func Parallel[C any](children ...Node[C]) Node[C] {
	return Node[C]{kind: kindParallel, children: children}
}

// While runs its child if a condition holds, which it tests in every tick.
// Otherwise it abandons the child, and fails.
func While[C any](holds func(C) bool, child Node[C]) Node[C] {
	return Node[C]{kind: kindWhile, holds: holds, children: []Node[C]{child}}
}

// Not swaps its child's success and failure.
func Not[C any](child Node[C]) Node[C] { return Node[C]{kind: kindNot, children: []Node[C]{child}} }

// Repeat runs its child until that has succeeded so many times, at most once in
// a tick, or fails. With 0 times, only a failure ends it.
func Repeat[C any](times int, child Node[C]) Node[C] {
	return Node[C]{kind: kindRepeat, count: times, children: []Node[C]{child}}
}

// Timeout abandons its child, and fails, if that is still running after so many ticks.
func Timeout[C any](ticks int, child Node[C]) Node[C] {
	return Node[C]{kind: kindTimeout, count: ticks, children: []Node[C]{child}}
}
