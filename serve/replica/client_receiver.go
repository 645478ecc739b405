package replica

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/atoll/atoll/serve/replica/internal/wire"
)

// A receiver applies records to a client whose mutex is held.
type receiver struct{ c *Client }

func (r receiver) Welcome(w wire.Welcome) error {
	c := r.c
	var catalog catalog
	if err := json.Unmarshal(w.Catalog, &catalog); err != nil || !(catalog.Step > 0) {
		return failure(CodeProtocol, "the room's catalog cannot be read").CausedBy(err)
	}
	if c.session != w.Session {
		c.abandonPending(failure(CodeSessionLost, "the room has forgotten the session"))
	}
	for _, input := range c.pending {
		if !unchanged(input.name, c.catalog.Inputs, catalog.Inputs) {
			return failure(CodeModel, "the room's input %s has changed while one was unacknowledged", input.name)
		}
	}
	maps.DeleteFunc(c.events, func(name string, _ [][]byte) bool { return !unchanged(name, c.catalog.Components, catalog.Components) })
	c.session, c.self, c.catalog = w.Session, entityOf(w.Index, w.Generation), catalog
	c.welcomed, c.written = true, c.acked
	c.reset(catalog, c.config.Delay)
	return nil
}

// unchanged reports whether a type of one catalog is the same in the next.
func unchanged(name string, before, after []description) bool {
	i := find(after, name)
	return i >= 0 && after[i].Schema.Equal(before[find(before, name)].Schema)
}

func (r receiver) Frame(f wire.Frame) error {
	c := r.c
	if !c.welcomed || len(f.Receipts) > len(c.pending) {
		return failure(CodeProtocol, "a frame comes before the welcome, or acknowledges inputs that were never sent")
	}
	for i, tick := range f.Receipts {
		if waiter := c.pending[i].receipt; waiter != nil {
			waiter <- receipt{tick: tick}
		}
	}
	c.pending = slices.Delete(c.pending, 0, len(f.Receipts))
	c.acked += uint64(len(f.Receipts))
	c.written, c.applied, c.seen = max(c.written, c.acked), f.Applied, c.seen+1
	c.begin(f.Tick, f.Full)
	return nil
}

func (r receiver) Entry(e wire.Entry) error {
	c := r.c
	if e.Component >= len(c.catalog.Components) {
		return failure(CodeProtocol, "a frame has component %d, which the catalog lacks", e.Component)
	}
	if shared := &c.catalog.Components[e.Component]; shared.Kind == eventKind {
		events := c.events[shared.Name]
		c.events[shared.Name] = append(events[len(events)/maxEvents:], slices.Clone(e.Value))
	} else {
		c.apply(e)
	}
	return nil
}

func (receiver) Goodbye(g wire.Goodbye) error {
	switch g.Advice {
	case wire.Move:
		return &Moved{g.Text}
	case wire.Stop:
		return failure(CodeRefused, "the server says: %s", g.Text)
	default:
		return failure(CodeUnavailable, "the server says: %s", g.Text)
	}
}

type discard struct{}

func (discard) Welcome(wire.Welcome) error { return nil }
func (discard) Frame(wire.Frame) error     { return nil }
func (discard) Entry(wire.Entry) error     { return nil }
func (discard) Goodbye(wire.Goodbye) error { return nil }
