package ecs

import (
	"context"
	"errors"
	"iter"
	"math/bits"

	"github.com/atoll/atoll/diagnostics"
)

// World holds entities, their components, resources and systems.
//
// One goroutine at a time may use a World. The exceptions say so: [Send],
// [World.Monitor] and the Watch functions.
type World struct {
	// A range is 1<<shift indices; mask takes a slot from an index, or a row
	// from a location.
	shift, mask uint32
	records     []record
	ranges      []*entityRange
	live        int
	lastSet     lastSet

	// busy is zero when entities may change at once. See guard.go.
	busy     uint32
	deferred []func() error

	// stamp is the time of change detection. It grows with each run of a system.
	stamp uint64

	catalog
	tables    tableDirectory
	placement placement
	resources stores
	eventLogs stores
	inputs    inputs
	filtered  filtered
	residency residency
	unsettled []*entityRange
	settling  bool

	config    Config
	schedule  schedule
	crew      crew
	observers observers
	loads     loads
	keeping   keeping
	spread    *spread // nil on one machine
	auditor   func(system string, sum [16]byte)
	tick      uint64
	step      float64
	ticking   bool
	failure   error
}

// NewWorld returns an empty world. Close it to stop its shards.
func NewWorld(config Config) (*World, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	w := &World{
		config:    config,
		shift:     uint32(bits.TrailingZeros(uint(config.RangeSize))),
		mask:      uint32(config.RangeSize - 1),
		stamp:     1,
		placement: placement{epoch: 1},
	}
	w.crew.world = w
	w.resources, w.eventLogs = stores{role: resourceRole, world: w}, stores{role: eventRole, world: w}
	w.tables.init(w.shift)
	w.addRange()
	return w, nil
}

// Len returns the number of live entities.
func (w *World) Len() int { return w.live }

// Tick returns the number of ticks completed.
func (w *World) Tick() uint64 { return w.tick }

// Err returns the failure that halted the world, or nil.
func (w *World) Err() error { return w.failure }

// Alive reports whether e has been spawned and not despawned.
func (w *World) Alive(e Entity) bool {
	i := int(e.Index())
	return i < len(w.records) && w.records[i].generation == e.Generation() && w.records[i].location > w.mask
}

// Entities yields every entity in index order. Changes made meanwhile take
// effect when the loop ends.
func (w *World) Entities() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.beginLoop()
		defer w.endLoop()
		for i, rec := range w.records {
			if rec.location > w.mask && !yield(entityAt(uint32(i), rec.generation)) {
				return
			}
		}
	}
}

// Close runs the finalizers of all components, ends subscriptions and loads,
// and stops the shards. The world can still be read, but not changed.
func (w *World) Close(ctx context.Context) error {
	if w.busy&closed != 0 {
		return nil
	}
	if err := w.crew.awaitStraggler(ctx); err != nil {
		return err
	}
	if err := w.idle("Close"); err != nil {
		return err
	}
	var errs []error
	healthy := w.failure == nil
	if w.reclaim(); healthy {
		errs = append(errs, w.failure) // A device may have lost its columns.
	}
	w.busy |= closed
	w.observers.close(errClosed)
	for _, closeLink := range w.schedule.links {
		closeLink()
	}
	errs = append(errs, w.loads.close(ctx))
	if unseen := w.inputs.close(errClosed); unseen > 0 {
		w.report(diagnostics.Warn(CodeClosed, "$count$ inputs were waiting when the world closed", diagnostics.With("count", unseen)))
	}
	return errors.Join(append(errs, w.finalizeAll(), w.crew.close(ctx))...)
}

// haltFor stops the world between two ticks.
func (w *World) haltFor(cause error) {
	w.halt(diagnostics.Error(CodeHalted, "the world has halted").CausedBy(cause).At(w.tick).From(w.config.Name))
}

// halt stops the world until it is restored.
func (w *World) halt(failure *diagnostics.Record) {
	if w.failure == nil {
		w.failure = failure
		w.inputs.close(failure)
		w.observers.close(failure)
		w.report(failure)
	}
}

func (w *World) report(record *diagnostics.Record) {
	if w.config.Actors != nil {
		w.config.Actors.Report(record)
	}
}
