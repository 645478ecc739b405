package gpu

import (
	"errors"
	"testing"
)

func TestAGraphCountsTheUsesOfAResource(t *testing.T) {
	const depth, color NamedResource = "depth", "color"
	pass := func(name string) Pass {
		return Pass{Name: name, Record: func(*Encoder) error { return nil }}
	}
	var g Graph
	err := errors.Join(
		g.Add(pass("draw").Writing(depth, color), pass("fog").Reading(depth).Writing(color), pass("off").Reading(depth)),
		g.Enable("off", false), g.SetOutputs(color),
	)
	if err != nil {
		t.Fatal(err)
	}
	for resource, want := range map[PassResource]int{depth: 2, color: 3, NamedResource("other"): 0, nil: 0} {
		if got := g.Uses(resource); got != want {
			t.Errorf("%v has %d uses, want %d", resource, got, want)
		}
	}
}
