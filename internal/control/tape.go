package control

import (
	"context"

	"github.com/atoll/atoll/layout"
)

// ArrivalKind says what an [Arrival] is. Logs store these numbers.
type ArrivalKind uint8

const (
	// Sent is an input from ecs.Send.
	Sent ArrivalKind = iota + 1
	// Loaded is the value that an ecs.LoadAsync gave.
	Loaded
	// NotLoaded is a load that failed. Its Data is the reason, as text.
	NotLoaded
	// Unwanted is a load that ended when no entity waited for it any more.
	Unwanted
	// Drained is an event log that was emptied since the tick before.
	Drained
)

// An Arrival is one thing that a tick took from outside the world. A state and
// the arrivals of each tick since are all that it takes to repeat a run.
type Arrival struct {
	Kind ArrivalKind
	// Name is that of the input's type, the Loading component or the event's type.
	Name string
	// Schema describes Data, if that is a value.
	Schema *layout.Schema
	// Number is that of an input, or tells a load from others.
	Number uint64
	// Entity is the one that a load is for.
	Entity uint64
	Data   []byte
}

// A Tape steps a world and notes what each tick takes from outside. Values are
// encoded before any system sees them. The arrivals that it returns are valid
// until its next call.
type Tape interface {
	// Step runs a tick, and returns what that took, even if it failed.
	Step(ctx context.Context, step float64) ([]Arrival, error)
	// Retry runs a tick that failed once more, on a restored world, with the given
	// arrivals in place of those that are waiting. Unlike a replay it counts as the
	// tick's real run.
	Retry(ctx context.Context, step float64, arrivals []Arrival) error
	// Drained returns an arrival for each event log emptied since the last tick.
	Drained() []Arrival
	// Edited follows a change between two ticks. It notes the events that were
	// pushed, so that a later drain of them is an arrival too.
	Edited()
	// Supervise says whether the caller will restore the world if it halts. While
	// that is so, the world goes on accepting inputs after a failure.
	Supervise(on bool)
	// Close ends the noting.
	Close()
}
