package layout

import (
	"context"
	"strconv"
)

// Kernel is code that works on columns: the way a circuit, a guest or a shader
// becomes a system. A kernel keeps no state between calls.
type Kernel interface {
	// Ports lists the data that the kernel uses. It is asked once.
	Ports() []Port

	// Run starts work on all spans of a call and may return before it ends.
	// It calls done exactly once, from any goroutine, and touches nothing of
	// the call after that. A call that ends in an error fails the tick, so no
	// partial output is ever built upon.
	Run(ctx context.Context, call *Call, done func(error))
}

// Access is the way in which a kernel uses a port.
type Access uint8

const (
	// Read is a component of the rows given, which the kernel does not change.
	Read Access = iota
	// Write is a component of the rows given, which the kernel may change.
	Write
	// Lookup is a component of every entity that has it, as one column.
	Lookup
	// Resource is a value that belongs to the world, as a column of one.
	Resource
	// Entities is the handle of each row given, as a column of uint64. Its port
	// has no name or type.
	Entities
	// Holders is the handle of each value of the Lookup port just before it, as
	// a column of uint64. Its port has no name or type.
	Holders

	// The others have no column. They allow [Effects], whose values are plain.

	// Spawn makes entities from a component, or from a bundle of them.
	Spawn
	// Despawn ends entities. Its port has no name or type.
	Despawn
	// Add gives entities a component or a bundle, overwriting what they have.
	Add
	// Claim is Add for entities that lack the component.
	Claim
	// Remove takes a component from entities.
	Remove
	// Send sends entities a message of the port's type.
	Send
)

var accessNames = [...]string{
	"read", "write", "lookup", "resource", "entities", "holders", "spawn", "despawn", "add", "claim", "remove", "send",
}

// String returns the name of the constant, in lower case.
func (a Access) String() string {
	if int(a) < len(accessNames) {
		return accessNames[a]
	}
	return "access " + strconv.Itoa(int(a))
}

// IsEffect reports whether a port with this access takes effects.
func (a Access) IsEffect() bool { return Spawn <= a && a <= Send }

// Port is one piece of data that a kernel uses.
type Port struct {
	// Name is the stable name of the component or resource. If it is empty,
	// Type alone says which is meant.
	Name string
	// Type is the type that the kernel expects. If it is nil, any will do.
	Type   *Type
	Access Access
}

// PortOf returns the port for the component, resource or message T.
func PortOf[T any](access Access) Port { return Port{Type: Of[T](), Access: access} }

// Call is the work of one tick. Its memory is reused by the next.
type Call struct {
	Tick  uint64  // from 1; 0 outside a world, as in a pipeline
	Step  float64 // seconds
	Spans []Span

	// Parallel calls work once for each span, spread over the caller's shards,
	// and returns when all are done. Calls with the same worker, which is less
	// than Workers, never overlap. It may be used only until Run returns, on
	// Run's goroutine; a panic in work resurfaces there.
	Parallel func(work func(worker int, span *Span))
	Workers  int

	// These are what a world gives a [Resident] kernel in place of the three
	// fields above. Each port has an entry in Stocks or in Resources.
	Stocks    []*Stock
	Resources []Column
	Runs      []Run
}

// Span is consecutive rows.
type Span struct {
	Len int
	// Range is the index of the world's range that holds the rows, which no
	// number of shards changes; 0 outside a world.
	Range int
	// Columns has an entry for each port. Those of Read, Write and Entities
	// ports are Len long; the others are the same in every span.
	Columns []Column
	// Effects starts empty, and is for the kernel to fill.
	Effects Effects
}
