package replica

// Each type of a client's input is an engine input of its own, so that a log has
// its schema and a later build can read it. An engine keeps the order only within
// a type, so all that a room sends is numbered, and a tick merges it again.

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

const inputSystem = "replica inputs"

// lastOrder is for all rooms, as only the order within one tick matters.
var lastOrder atomic.Uint64

// A sender is where an input is from. A seated one has only a Link.
type sender struct {
	Link     uint64
	Member   ecs.Entity
	Sequence uint64
}

// An envelope is a client's input as the engine logs it.
type envelope[T any] struct {
	Order uint64
	From  sender
	Input T
}

func (e envelope[T]) order() uint64 { return e.Order }

func seal[T any](from sender, input T) envelope[T] { return envelope[T]{lastOrder.Add(1), from, input} }

// A tray holds a tick's inputs of one type until it is their turn.
type tray interface {
	apply(t *ecs.Tick, w *ecs.World, index int)
	empty()
}

type trayOf[T any] struct {
	inputs []T
	run    func(*ecs.Tick, *ecs.World, T)
}

func (tr *trayOf[T]) apply(t *ecs.Tick, w *ecs.World, index int) { tr.run(t, w, tr.inputs[index]) }

func (tr *trayOf[T]) empty() {
	clear(tr.inputs)
	tr.inputs = tr.inputs[:0]
}

type arrival struct {
	order uint64
	tray  tray
	index int
}

// collect returns a system that has each T run in its turn.
func collect[T interface{ order() uint64 }](m *model, name string, run func(*ecs.Tick, *ecs.World, T)) ecs.System {
	tray := &trayOf[T]{run: run}
	return ecs.OnInput(name, func(_ *ecs.Tick, _ *ecs.World, input T) {
		m.arrivals = append(m.arrivals, arrival{input.order(), tray, len(tray.inputs)})
		tray.inputs = append(tray.inputs, input)
	}, ecs.Before(inputSystem))
}

func (m *model) applyArrivals(t *ecs.Tick, w *ecs.World) {
	defer m.dropArrivals()
	slices.SortFunc(m.arrivals, func(a, b arrival) int { return cmp.Compare(a.order, b.order) })
	for _, a := range m.arrivals {
		a.tray.apply(t, w, a.index)
	}
}

func (m *model) dropArrivals() {
	for _, a := range m.arrivals {
		a.tray.empty()
	}
	m.arrivals = m.arrivals[:0]
}

func addInput[T any](m *model, w *ecs.World, apply func(*ecs.Tick, *ecs.World, ecs.Entity, T)) error {
	name, err := ecs.DeclareEnvelope[envelope[T], T](w, "replica:")
	if err != nil {
		return err
	}
	err = w.Add(collect(m, name, func(t *ecs.Tick, w *ecs.World, e envelope[T]) {
		if member, due := m.accept(t, w, e.From); due {
			apply(t, w, member, e.Input)
		}
	}))
	if err == nil {
		m.newDoors = append(m.newDoors, func() door { return new(doorOf[T]) })
	}
	return err
}

// A door takes one connection's inputs of one type into the engine.
type door interface {
	// vet decodes and validates an input.
	vet(data []byte) error
	// send queues the input that was vetted last.
	send(c *conn, from sender) error
}

type doorOf[T any] struct{ input, vetted T }

func (d *doorOf[T]) vet(data []byte) error {
	var zero T // The world may keep what the last value holds.
	d.vetted = zero
	err := decode(data, &d.vetted)
	d.input = d.vetted
	if validator, ok := any(&d.vetted).(interface{ Validate() error }); ok && err == nil {
		return validator.Validate()
	}
	return err
}

// A journal sets aside an input that fails its tick, and restores the world, upon
// which the client resumes and would send it for ever. So the inputs that may be
// second attempts get a receipt.
func (d *doorOf[T]) send(c *conn, from sender) error {
	if from.Sequence > c.resentTo.Load() {
		return atoll.Send(c.room.engine, seal(from, d.input))
	}
	c.room.mu.Lock()
	defer c.room.mu.Unlock()
	return post(c.room, c, seal(from, d.input))
}
