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

// A value eases up, falls in a straight line, and starts again.
func ExampleTrack() {
	height, err := timing.FloatTrack([]timing.Key[float64]{
		{Time: 0, Value: 0, Curve: timing.OutQuad},
		{Time: 1, Value: 8},
		{Time: 2, Value: 0},
	}, timing.TrackConfig{Wrap: timing.Loop})
	if err != nil {
		log.Fatal(err)
	}
	var cursor timing.Cursor
	for seconds := 0.0; seconds < 3; seconds += 0.5 {
		fmt.Print(height.Sample(&cursor, seconds), ";")
	}
	// Output: 0;6;8;4;0;6;
}

func ExampleSpring() {
	spring := timing.Spring{Stiffness: 180, Damping: 14, Target: 5}
	for range 3 {
		spring.Advance(0.25)
		fmt.Printf("%.2f\n", spring.Position)
	}
	// Output:
	// 5.69
	// 4.92
	// 5.01
}
