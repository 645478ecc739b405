package ecs

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/atoll/atoll/layout"
)

// loads is the work that a world has under way outside its ticks.
type loads struct {
	tickets uint64
	// open holds, by ticket, the loads whose result no tick has taken.
	open    map[uint64]anyLoad
	running int // started, and not taken from finished
	// finished has room for all that may be running, so none waits to hand in its result.
	finished chan anyLoad
	// given is the results that a log has for this tick.
	given []anyLoad
	// adrift is set while open loads may lack a goroutine, or entities a load.
	adrift bool
}

// begin starts a load or, if the log may yet bring its result, holds it.
func (ls *loads) begin(l anyLoad, hold bool) {
	put(&ls.open, l.state().ticket, l)
	if hold {
		ls.adrift = true
	} else {
		ls.start(l)
	}
}

func (ls *loads) start(l anyLoad) {
	if ls.finished == nil {
		ls.finished = make(chan anyLoad, 3*maxLoads)
	}
	var ctx context.Context
	ctx, l.state().cancel = context.WithCancel(context.Background())
	ls.running++
	go func() {
		defer func() { ls.finished <- l }()
		l.run(ctx)
	}()
}

// drop forgets the open load with a ticket, if there is one, and tells its work to end.
func (ls *loads) drop(ticket uint64) {
	if l := ls.open[ticket]; l != nil && l.state().cancel != nil {
		l.state().cancel()
	}
	delete(ls.open, ticket)
}

// restored follows a restore to a state that had given out so many tickets.
func (ls *loads) restored(tickets uint64) {
	for ticket := range ls.open {
		if ticket > tickets {
			ls.drop(ticket)
		}
	}
	ls.tickets, ls.adrift = tickets, tickets > 0
}

// land takes in the results that are there as a tick starts.
func (ls *loads) land(w *World) error {
	if w.inputs.given {
		return ls.landGiven(w)
	}
	if ls.adrift {
		if err := ls.resume(w); err != nil {
			return err
		}
	}
	for range len(ls.finished) {
		l := <-ls.finished
		ls.running--
		if ticket := l.state().ticket; ls.open[ticket] != l {
			l.release()
		} else if err := ls.end(w, l); err != nil {
			return err
		}
	}
	return nil
}

func (ls *loads) landGiven(w *World) error {
	for _, l := range ls.given {
		if ls.drop(l.state().ticket); l.awaited(w) {
			if err := l.land(w); err != nil {
				return err
			}
		}
	}
	return nil
}

// end notes the result of a load on the tape, and then gives it to its entity.
func (ls *loads) end(w *World, l anyLoad) error {
	ls.drop(l.state().ticket)
	awaited := l.awaited(w)
	if tape := w.inputs.tape; tape != nil {
		tape.noteLoad(l, awaited)
	}
	if !awaited {
		l.release()
		return nil
	}
	return l.land(w)
}

var errWorkLost = errors.New("the world was restored to a time when this load was under way; start it again")

// resume, in the first live tick after a restore or a replay, starts the work
// that was held and fails the loads whose work is unknown.
func (ls *loads) resume(w *World) error {
	ls.adrift = false
	for _, name := range slices.Sorted(maps.Keys(w.named)) {
		marker, ok := markerOf(w.named[name].typ)
		if !ok {
			continue
		}
		if err := ls.failUnknown(w, marker); err != nil {
			return err
		}
	}
	for _, l := range ls.open {
		if l.state().cancel == nil {
			ls.start(l)
		}
	}
	return nil
}

func (ls *loads) failUnknown(w *World, marker loadMarker) error {
	c, err := cursorFor(w, marker.filter())
	if err != nil {
		return err
	}
	var waiting []Entity
	for span := range c.spans {
		waiting = span.appendEntities(waiting)
	}
	for _, e := range waiting {
		l, err := marker.standIn(w, e)
		if err != nil {
			return err
		}
		if known := ls.open[l.state().ticket]; known != nil && known.state().entity == e && known.marker() == l.marker() {
			continue
		}
		l.state().err = errWorkLost
		if err := ls.end(w, l); err != nil {
			return err
		}
	}
	return nil
}

func markerOf(typ *layout.Type) (loadMarker, bool) {
	if !typ.Go().Implements(reflect.TypeFor[loadMarker]()) {
		return nil, false
	}
	return reflect.TypeAssert[loadMarker](reflect.Zero(typ.Go()))
}

func (ls *loads) close(ctx context.Context) error {
	for ticket := range ls.open {
		ls.drop(ticket)
	}
	for ; ls.running > 0; ls.running-- {
		select {
		case l := <-ls.finished:
			l.release()
		case <-ctx.Done():
			return problem(CodeClosed, "$count$ loads have not ended", ls.running).CausedBy(context.Cause(ctx))
		}
	}
	return nil
}
