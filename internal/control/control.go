// Package control is what an engine and the command line, and nothing else, do to
// a world: note what each tick takes from outside, repeat ticks from those notes,
// halt a world whose log has failed, and fit a loaded one to other settings.
// Package ecs implements it, and exports none of it.
//
// Unless a method says otherwise, it is for the goroutine that uses the world.
package control

import (
	"context"

	"github.com/atoll/atoll/layout"
)

// World controls an ecs.World. Migration stands for ecs.Migration, which cannot
// be named here, since ecs imports this package.
type World[Migration any] interface {
	// Send is ecs.Send for the one value of a column, and returns the input's
	// number. Numbers count from 1 in the order sent. Any goroutine may call it.
	Send(input layout.Column) (number uint64, err error)
	// Taken returns the number of the last input that a tick has taken. A restore
	// does not set it back.
	Taken() uint64

	// NewTape starts to note arrivals, with the inputs that are waiting. It fails
	// if the world has a tape, or takes an input that cannot be read back.
	NewTape() (Tape, error)
	// Replay runs one tick with what a tape noted when it first ran. Inputs that
	// are waiting stay so, and loads are not started. What a system sends to this
	// world is dropped, since a later tick's arrivals hold it. The tick is refused
	// if an arrival does not fit the world.
	Replay(ctx context.Context, step float64, arrivals []Arrival) error
	// Redrain empties the event logs that the arrivals name as [Drained].
	Redrain(arrivals []Arrival)
	// Repair runs the migration's hook, if it has one, on the world as it is. Unlike
	// a load, it leaves what the hook has done before it failed.
	Repair(m Migration) error
	// Halt stops the world between two ticks, as a tick that fails does.
	Halt(cause error)
	// WarnOfUndeclared reports, once each, the types that became known once a tick
	// or a tape had begun. With nothing to report it costs next to nothing.
	WarnOfUndeclared()
	// WarnOfUnsavable reports the known components that no snapshot can hold.
	WarnOfUnsavable()

	// Audit runs one tick, with a call of after behind each system that runs. The
	// checksum covers the world, the order of its rows, and the effects that the
	// system has ordered. So where two runs differ, the first checksum to differ
	// names the system at fault. The tick has the same result as any other, and is
	// far slower. after must not use the world.
	Audit(ctx context.Context, step float64, after func(system string, sum [16]byte)) error

	// Globals copies the resources and kept state.
	Globals(ctx context.Context) (Globals, error)
	// Rebase moves a loaded world from the Globals of one set-up to those of another.
	// A value or field in which the two differ follows, unless the world has changed
	// it: then it is held. A random.Generator or Stream follows in any case.
	Rebase(ctx context.Context, from, to Globals) (followed, held []string, err error)

	// Gather and Reshare are those of ecs.Spread, and do nothing for a world on one node.
	Gather(ctx context.Context) error
	Reshare(ctx context.Context) error
}

// Globals holds columns of one value, by names such as "resource main.Luck".
type Globals map[string]layout.Column

var provider any

// Provide is called once, by package ecs as it is initialized.
func Provide[W, Migration any](of func(*W) World[Migration]) { provider = of }

// Of returns the controls of a world: control.Of[ecs.Migration](world).
func Of[Migration, W any](world *W) World[Migration] {
	return provider.(func(*W) World[Migration])(world)
}
