package ecs

import (
	"context"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/debug"
)

// Tick is what a system knows of the tick that it runs in, and of its rows.
type Tick struct {
	Span
	// Number counts ticks from 1.
	Number uint64
	// Step is the simulated time of one tick, in seconds.
	Step float64
}

// Check fails the tick, and does not return, if err is not nil.
func (t *Tick) Check(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// abort is a panic that carries a failure which needs no stack.
type abort struct{ err error }

// recovered turns the value of a panic into the cause of a failed tick.
func recovered(value any) error {
	if a, ok := value.(abort); ok {
		return a.err
	}
	return diagnostics.Recovered(value)
}

// System is a piece of a tick, not yet part of a world. Add it with [World.Add].
type System struct {
	name  string
	build func(*World) *system
}

// Each returns a system that is called for each span of the rows that it
// selects. Q is a struct whose fields are [Param]s:
//
//	type hunt struct {
//		Positions ecs.Read[Position]
//		Prey      ecs.Lookup[Health]
//		Bites     ecs.Sender[Bite]
//		_         ecs.Without[Asleep]
//	}
//
// Spans of different ranges run at the same time, so run must change nothing
// but through its params.
func Each[Q any](name string, run func(t *Tick, q *Q), options ...Option) System {
	return newSystem(name, eachSpan, options, run == nil, run)
}

// Each1 is [Each] for a function of one param.
func Each1[A Param](name string, run func(*Tick, A), options ...Option) System {
	return newSystem(name, eachSpan, options, run == nil, func(t *Tick, a *A) { run(t, *a) })
}

// Each2 is [Each] for a function of two params.
func Each2[A, B Param](name string, run func(*Tick, A, B), options ...Option) System {
	return newSystem(name, eachSpan, options, run == nil, func(t *Tick, q *struct {
		a A
		b B
	}) {
		run(t, q.a, q.b)
	})
}

// Each3 is [Each] for a function of three params.
func Each3[A, B, C Param](name string, run func(*Tick, A, B, C), options ...Option) System {
	return newSystem(name, eachSpan, options, run == nil, func(t *Tick, q *struct {
		a A
		b B
		c C
	}) {
		run(t, q.a, q.b, q.c)
	})
}

// Each4 is [Each] for a function of four params.
func Each4[A, B, C, D Param](name string, run func(*Tick, A, B, C, D), options ...Option) System {
	return newSystem(name, eachSpan, options, run == nil, func(t *Tick, q *struct {
		a A
		b B
		c C
		d D
	}) {
		run(t, q.a, q.b, q.c, q.d)
	})
}

// Once returns a system that is called once a tick, with no rows. Q is a param
// or a struct of them, without columns or filters. Unlike a [Serial] system, it
// shares its stage with others.
func Once[Q any](name string, run func(t *Tick, q *Q), options ...Option) System {
	return newSystem(name, once, options, run == nil, run)
}

// Serial returns a system that has the world to itself, once a tick. It may use
// every function that takes a World, and its changes take effect at once. There
// is a sync before and after it.
func Serial(name string, run func(t *Tick, w *World), options ...Option) System {
	return newSystem(name, serial, options, run == nil, func(t *Tick, _ *struct{}) { run(t, t.cursor.world) })
}

type mode uint8

const (
	eachSpan mode = iota
	once
	serial
)

// system is a System within a world.
type system struct {
	*declaration
	name string
	mode mode
	// newQuery makes a query struct, and the call of the user's function on it.
	newQuery func(*Tick) (query unsafe.Pointer, call func())
	// delegate, if set, runs the system on all ranges in place of the shards.
	delegate func(context.Context) error
	resident bool // it is a kernel that keeps columns on a device
	onActor  bool

	runners  []*runner // by shard
	outboxes []*outbox // by range
	due      bool      // it runs in this tick
	// It last ran at since, and now runs at stamp.
	since, stamp, addedAt uint64
}

func newSystem[Q any](name string, mode mode, options []Option, missing bool, run func(*Tick, *Q)) System {
	options = slices.Clone(options)
	return System{name, func(w *World) *system {
		s := &system{declaration: declare[Q](w, options), name: name, mode: mode}
		if missing {
			s.failf("its function is nil")
		}
		s.newQuery = func(t *Tick) (unsafe.Pointer, func()) {
			q := new(Q)
			return unsafe.Pointer(q), func() { run(t, q) }
		}
		return s
	}}
}

// check finds what makes a system impossible whatever the others are.
func (s *system) check() {
	selects := s.selects()
	switch {
	case s.mode == eachSpan && !selects:
		s.failf("has no column or filter, so it has no rows; use Once to run it once a tick")
	case s.mode != eachSpan && selects:
		s.failf("runs without rows, so it takes no column or filter; use Each")
	case s.takesInputs && s.period > 1:
		s.failf("would miss the inputs of the ticks that Every skips")
	}
	if s.world.spread != nil {
		s.fail(s.spreadable())
	}
	if name, ok := overlap(s.writes, s.lookups); ok {
		s.failf("writes $component$ and also looks it up; write to a second component and copy it in a later system", name)
	}
}

// begin readies the system for its stage, on the goroutine that ticks.
func (s *system) begin() {
	w := s.world
	if s.due = s.isDue(w.tick + 1); !s.due {
		return
	}
	s.since, s.stamp = s.stamp, w.newStamp()
	s.update(w)
	s.runners = lengthen(s.runners, len(w.crew.shards))
	if len(s.ports) > 0 {
		s.outboxes = lengthen(s.outboxes, len(w.ranges))
	}
	for _, prepare := range s.prepare {
		prepare()
	}
}

// runner is one shard's instance of a system.
type runner struct {
	cursor
	system *system
	tick   Tick
	query  unsafe.Pointer
	call   func()
	outbox *outbox // of the current range, once it has been needed
}

// runner returns a shard's runner, ready for the current stage.
func (s *system) runner(shard int) *runner {
	r := s.runners[shard]
	if r == nil {
		r = &runner{system: s}
		r.query, r.call = s.newQuery(&r.tick)
		r.init(s.declaration, r.query, &r.tick.Span)
		for _, attach := range s.attach {
			attach(r)
		}
		s.runners[shard] = r
	}
	if r.stamp != s.stamp {
		r.since, r.stamp = s.since, s.stamp
		r.tick.Number, r.tick.Step = s.world.tick+1, s.world.step
		for _, refresh := range s.refresh {
			refresh(r.query)
		}
	}
	return r
}

// run takes one range through the system.
func (r *runner) run(home *entityRange) {
	r.outbox = nil
	if !r.world.owns(home) {
		for _, inbox := range r.system.receives {
			home.dropMail(inbox)
		}
		return
	}
	if r.system.mode != eachSpan {
		r.tick.home = home
		r.call()
	} else {
		for _, inbox := range r.system.receives {
			home.openMail(inbox)
		}
		for r.open(home); r.next(); {
			if debug.Enabled {
				r.callChecked()
			} else {
				r.call()
			}
		}
		for _, inbox := range r.system.receives {
			home.closeMail(inbox)
		}
	}
	if r.outbox != nil && !r.outbox.pending {
		r.outbox.split(r.world.shift)
	}
}
