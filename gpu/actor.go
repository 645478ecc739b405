package gpu

import (
	"context"
	"time"

	"github.com/atoll/atoll/actors"
)

// Actor owns a device and its queue on one thread, and shares them between
// clients. Any goroutine may use it.
type Actor struct{ ref *actors.Ref[*deviceOwner] }

// Spawn starts an actor, and waits until it has opened its device. Errors of
// the device, failed work and losses become records on the system's bus. The
// hooks of the config run on the actor.
func Spawn(ctx context.Context, system *actors.System, config Config) (*Actor, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	ref, err := actors.Spawn(system, "gpu", func() *deviceOwner { return &deviceOwner{config: config, reopenPeriod: time.Second} },
		actors.Pinned(), actors.Supervise(actors.Supervision{OnPanic: actors.Resume}))
	if err != nil {
		return nil, err
	}
	if _, err := actors.Ask(ctx, ref, (*deviceOwner).openFirst, struct{}{}); err != nil {
		_ = ref.Close(ctx) // If ctx has ended, this aborts the actor.
		return nil, err
	}
	return &Actor{ref: ref}, nil
}

// Ref returns the underlying actor, to watch it.
func (a *Actor) Ref() actors.Actor { return a.ref }

// Close refuses new work, does what is queued, and closes the device. So does
// closing the actor's system.
func (a *Actor) Close(ctx context.Context) error { return a.ref.Close(ctx) }

// ActorStats describes an actor at one moment.
type ActorStats struct {
	// Device is of the present device, and starts afresh after a loss.
	Device  Stats
	Clients []ClientStats
	Losses  int
}

// ClientStats is the memory and work of one client.
type ClientStats struct {
	Name               string
	Priority           int
	Bytes, BudgetBytes int
	Objects            int
	// Done counts the work that has run, and Failed the part that failed.
	Queued, Done, Failed int
}

// Stats returns who holds how much of the device.
func (a *Actor) Stats(ctx context.Context) (ActorStats, error) {
	return actors.Ask(ctx, a.ref, (*deviceOwner).stats, struct{}{})
}
