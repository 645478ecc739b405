package diagnostics

import (
	"errors"
	"slices"
)

// maxDepth is the most records in a chain of causes. A chain that outgrows it
// loses its middle, and keeps its root and its newest records.
const maxDepth = 32

// CausedBy returns a copy of r with err as its cause. The record holds on to
// its causes, so they stay traceable when a [Bus] has forgotten them.
func (r *Record) CausedBy(err error) *Record {
	if record, ok := err.(*Record); ok && record == nil { //nolint:errorlint // Only a nil pointer itself is no cause.
		err = nil
	}
	amended := *r
	amended.cause, amended.ancestors, amended.Omitted = err, 0, 0
	if parent := amended.Parent(); parent != nil {
		amended.ancestors = parent.ancestors + 1
	}
	if amended.ancestors >= maxDepth {
		return shorten(Trace(&amended))
	}
	return &amended
}

// shorten links copies of the chain's newest records to its root. Halving the
// chain keeps the cost per record constant in a failure that feeds itself.
func shorten(chain []*Record) *Record {
	cut := len(chain) - maxDepth/2
	omitted := cut - 1
	for _, r := range chain[1:cut] {
		omitted += r.Omitted
	}
	parent := chain[0]
	for i, r := range chain[cut:] {
		kept := *r
		kept.cause, kept.ancestors = parent, i+1
		kept.Omitted += omitted
		parent, omitted = &kept, 0
	}
	return parent
}

// Trace returns the records in err's chain, from root cause to effect.
func Trace(err error) []*Record {
	var chain []*Record
	for r, _ := errors.AsType[*Record](err); r != nil; r = r.Parent() {
		chain = append(chain, r)
	}
	slices.Reverse(chain)
	return chain
}
