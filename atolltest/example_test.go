package atolltest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/atolltest"
	"github.com/atoll/atoll/ecs"
)

type Age struct{ Seconds float64 }

func setup(e *atoll.Engine) error {
	if _, err := ecs.SpawnAll(e.World(), make([]Age, 100)); err != nil {
		return err
	}
	return e.Add(ecs.Each1("age", func(t *ecs.Tick, ages ecs.Write[Age]) {
		for i := range ages {
			ages[i].Seconds += t.Step
		}
	}))
}

func Example() {
	t := printingT{} // A test has its own.

	atolltest.SameResult(t, atoll.Trial{Setup: setup})
	fmt.Println("the model has one result")

	// On one range, no shard count could make a difference.
	atolltest.SameResult(t, atoll.Trial{Setup: func(*atoll.Engine) error { return nil }})
	// Output:
	// the model has one result
	// FAIL: the runs agree, which proves nothing: the world never outgrew one range of 4 entities; give it more
}

type printingT struct{ testing.TB }

func (printingT) Helper()                  {}
func (printingT) Context() context.Context { return context.Background() }
func (printingT) Fatal(values ...any)      { fmt.Println("FAIL:", fmt.Sprint(values...)) }
