//go:build !race

// The race detector makes a sync.Pool forget at random.

package gameplay_test

import "testing"

func TestSteadyTickAllocatesNothing(t *testing.T) {
	e := newVillage(t, sample("wolves")+"[nodes.echo]\non = 'talk'\nrepeat = true\ndelay = '50ms'\nset.hurried = 'not hurried'", 1)
	succeed(t, populate(e))
	run(t, e, 200)
	if count := testing.AllocsPerRun(1, func() { run(t, e, 50) }); count != 0 {
		t.Errorf("got %v allocations", count)
	}
}
