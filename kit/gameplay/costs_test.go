//go:build !race

// The race detector makes a sync.Pool forget at random, and large files slow.

package gameplay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atoll/atoll/kit/gameplay"
)

func TestSteadyTickAllocatesNothing(t *testing.T) {
	e := newVillage(t, sample("wolves")+"[nodes.echo]\non = 'talk'\nrepeat = true\ndelay = '50ms'\nset.hurried = 'not hurried'", 1)
	succeed(t, populate(e))
	run(t, e, 200)
	if count := testing.AllocsPerRun(5, func() { run(t, e, 50) }); count != 0 {
		t.Errorf("got %v allocations", count)
	}
}

func TestSmallFileCannotBecomeHuge(t *testing.T) {
	var wide, deep strings.Builder
	fmt.Fprintf(&wide, "define.long = '1%s'\n", strings.Repeat("+1", 999))
	for i := range 200 {
		fmt.Fprintf(&wide, "actions.a%d.allow = 'long > 0'\n", i)
		fmt.Fprintf(&deep, "actions.a%d.needs = 'a%d'\n", i, i+1)
	}
	for text, want := range map[string]string{wide.String(): "more than 262144 parts", deep.String(): "more than 100 deep"} {
		_, err := gameplay.LoadRules[Hero](file(text), "f.toml")
		expectMistake(t, err, want)
	}
}

func TestCheckOfFloatsAllocatesNothing(t *testing.T) {
	type facts struct{ Health float32 }
	rules := must(gameplay.LoadRules[facts](file(`actions.run.allow = "health > 0.5"`), "f.toml"))
	if count := testing.AllocsPerRun(10, func() { must(rules.Check("run", facts{-1.2345678e-20})) }); count != 0 {
		t.Errorf("got %v allocations", count)
	}
}
