package ecs

import (
	"context"

	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/layout"
)

// controls is what an engine may do to a world beyond its public methods.
// [control.World] documents them.
type controls struct{ world *World }

func init() {
	control.Provide(func(w *World) control.World[Migration] { return controls{w} })
}

func (c controls) Send(input layout.Column) (uint64, error) {
	return c.world.send(input.Type(), input.Pointer())
}

func (c controls) Replay(ctx context.Context, step float64, arrivals []control.Arrival) error {
	c.world.inputs.replaying.Store(true)
	defer c.world.inputs.replaying.Store(false)
	return c.world.stepWith(ctx, step, arrivals)
}

func (c controls) Taken() uint64                      { return c.world.inputs.taken }
func (c controls) Redrain(arrivals []control.Arrival) { c.world.redrain(arrivals) }
func (c controls) Repair(m Migration) error           { return c.world.repair(m) }
func (c controls) Halt(cause error)                   { c.world.haltFor(cause) }
func (c controls) Gather(ctx context.Context) error   { return c.world.gather(ctx) }
func (c controls) Reshare(ctx context.Context) error  { return c.world.reshare(ctx) }
