package ecs

import (
	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// State is all that a world's later ticks depend on, copied into memory by
// [World.Capture]. It shares nothing with the world but strings and transient
// pointers. Any number of goroutines may restore or write one State at once.
//
// The zero State is empty. Capturing into a State again reuses its memory.
type State struct {
	origin    *byte // the identity of the world that it was captured from, if any
	tick      uint64
	rangeSize int // zero while the State is empty
	tickets   uint64
	sharers   int
	large     bool

	kinds    []kind
	families []family
	ranges   []rangeState
	// globals is the values of resources, event logs and kept state.
	globals  []columnState
	removals []removalState
	marks    []mark
	// times is the stamps of marks, ascending. See rankOf.
	times []uint64
}

// Tick returns the number of ticks that the world had completed.
func (s *State) Tick() uint64 { return s.tick }

// role is the part that a type plays in a world.
type role string

const (
	denseRole    role = "component"
	sparseRole   role = "sparse component"
	messageRole  role = "message"
	resourceRole role = "resource"
	eventRole    role = "event"
	keptRole     role = "kept state"
)

func (r role) isComponent() bool { return r == denseRole || r == sparseRole }

// kind is a type in a role, under its stable name.
type kind struct {
	role role
	name string
	typ  *layout.Type
	// These are set if a system filters by them, so that stamps are state.
	added, changed bool
	count          int // of values
}

func (k kind) String() string { return string(k.role) + " " + k.name }

// family is what placement remembers of an archetype.
type family struct {
	key     string
	spawned int
	group   int // plus one; zero if it has never shared
}

type rangeState struct {
	slots
	// At most one of these is not zero. They count from one.
	family, group int
	// records has the places in use. The location of a live one is right only
	// in a table with the origin that it had.
	records []record
	tables  []tableState
	mail    []mailState
}

type tableState struct {
	family  int // or inSet
	origin  uint32
	slots   []uint16
	columns []columnState
}

const inSet = -1

type columnState struct {
	kind           int
	values         memory.Vector
	added, changed []rank
}

type mailState struct {
	to []Entity
	columnState
}

type removalState struct {
	component string
	entities  []Entity
	ranks     []rank
}

// A rank is a stamp with all taken out of it that no result depends on: it is
// the number of times, of a State, that the stamp is later than.
type rank uint16

// mark is how far a system has seen changes and removals.
type mark struct {
	System   string `json:"system"`
	Changes  rank   `json:"changes"`
	Removals rank   `json:"removals"`
}

// extend makes room for one more element, and keeps the memory that it owns from
// an earlier use.
func extend[T any](list *[]T) *T {
	if n := len(*list); n < cap(*list) {
		*list = (*list)[:n+1]
	} else {
		*list = append(*list, *new(T))
	}
	return &(*list)[len(*list)-1]
}
