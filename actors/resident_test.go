package actors_test

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/atoll/atoll/actors"
)

func TestResidentActorKeepsItsGoroutineUntilItEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		var goroutines journal[string]
		p := &probe{before: func(*actors.Context, int) { goroutines.add(strings.Fields(string(debug.Stack()))[1]) }}
		ref := p.spawn(system, "resident", actors.KeepGoroutine())
		link := notes(ref, actors.LinkConfig{})
		for n := range 5 {
			check(t, link.Send(t.Context(), n))
			synctest.Wait()
		}
		want(t, "handled", len(p.all()), 5)
		want(t, "goroutines", len(slices.Compact(goroutines.all())), 1)
		want(t, "pinned", ref.Stats().Pinned, false)
	})
}
