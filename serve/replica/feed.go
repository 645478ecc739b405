package replica

import (
	"cmp"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

// A feed follows the log of one type of shared event. Ticks drain it, so that a
// world is the same whether or not it is served.
type feed interface {
	// appendNew appends a section with the events since its last call.
	appendNew(b []byte, w *ecs.World) ([]byte, error)
	drain(w *ecs.World)
}

type feedOf[E any] struct {
	place   int
	passed  int // events at the start of the log that appendNew has had
	scratch []byte
	drained []E
}

func addFeed[E any](m *model, w *ecs.World, place int) error {
	err := ecs.DeclareEvent[E](w)
	if err == nil && len(m.feeds) == 0 {
		err = m.addDrain(w)
	}
	if err == nil {
		m.feeds = append(m.feeds, &feedOf[E]{place: place})
	}
	return err
}

// addDrain puts drainEvents before all systems so far. That keeps it first, also
// if a later one is moved up.
func (m *model) addDrain(w *ecs.World) error {
	plan, err := w.Plan()
	if err != nil {
		return failure(CodeModel, "ShareEvent cannot order the systems added so far; call it before them, or after those that they count on").CausedBy(err)
	}
	var all []string
	for _, stage := range plan {
		all = append(all, stage.Systems...)
	}
	return w.Add(ecs.Serial("replica events", m.drainEvents, ecs.Before(all...)))
}

func (f *feedOf[E]) appendNew(b []byte, w *ecs.World) (_ []byte, err error) {
	s, events := wire.BeginSection(b, f.place), ecs.Peek[E](w)
	for i := f.passed; i < len(events); i++ {
		if f.scratch, err = layout.Encode(f.scratch[:0], &events[i]); err != nil {
			return b, err
		}
		s.Set(solitary.Index(), solitary.Generation(), f.scratch)
	}
	f.passed = len(events)
	return s.End(), nil
}

func (f *feedOf[E]) drain(w *ecs.World) {
	f.passed, f.drained = 0, ecs.Drain(w, f.drained[:0])
	clear(f.drained)
}

// drainEvents starts a tick. The last one may not have been published.
func (m *model) drainEvents(_ *ecs.Tick, w *ecs.World) {
	if r := m.room.Load(); r != nil {
		r.news.collect(m.feeds, w)
	}
	for _, f := range m.feeds {
		f.drain(w)
	}
}

// news is the events that wait for a publish.
type news struct {
	sections []byte
	err      error // ends the room, and not the tick that met it
}

func (n *news) collect(feeds []feed, w *ecs.World) {
	for _, f := range feeds {
		var err error
		n.sections, err = f.appendNew(n.sections, w)
		n.err = cmp.Or(n.err, err)
	}
}
