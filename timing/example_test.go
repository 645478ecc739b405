package timing_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/timing"
)

// Frames of any length become steps of 20 ms.
func Example() {
	accumulator, err := timing.NewAccumulator(timing.Config{Rate: 50})
	if err != nil {
		log.Fatal(err)
	}
	simulate := func(context.Context) error { return nil }

	for _, frame := range []float64{0.005, 0.02, 0.065} {
		steps, err := accumulator.Advance(context.Background(), frame, simulate)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d steps, then draw at %.2f\n", steps, accumulator.Alpha())
	}
	// Output:
	// 0 steps, then draw at 0.25
	// 1 steps, then draw at 0.25
	// 3 steps, then draw at 0.50
}

// A test runs a minute of a 60 Hz clock without waiting for it.
func ExampleFake() {
	ctx, cancel := context.WithCancel(context.Background())
	system, _ := actors.NewSystem(actors.Config{})
	defer system.Close(context.Background())

	var fake timing.Fake
	clock, _ := timing.NewClock(system, "clock", timing.Config{Fake: &fake})
	done := make(chan error)
	go func() { done <- clock.Run(ctx, func(context.Context) error { return nil }) }()

	_ = fake.AwaitClocks(ctx, 1)
	_ = fake.Advance(ctx, time.Minute)
	cancel()
	fmt.Println(<-done, clock.Status().Steps)
	// Output: <nil> 3600
}
