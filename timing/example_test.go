package timing_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/timing"
)

// Frames of any length become steps of 20 ms.
func Example() {
	ctx, config := context.Background(), atoll.Config{Clock: timing.Config{Rate: 50}}
	engine, err := atoll.New(config)
	check(err)
	defer engine.Close(ctx)
	frames := []float64{0.005, 0.02, 0.065}
	draw := func(alpha float64) { fmt.Printf("tick %d, and %.2f of the next\n", engine.World().Tick(), alpha) }

	accumulator, err := timing.NewAccumulator(config.Clock)
	check(err)
	for _, frameSeconds := range frames {
		_, err = accumulator.Advance(ctx, frameSeconds, engine.Step)
		check(err)
		draw(accumulator.Alpha()) // blend the last two states
	}
	// Output:
	// tick 0, and 0.25 of the next
	// tick 1, and 0.25 of the next
	// tick 4, and 0.50 of the next
}

// A test runs, stalls and single-steps a 60 Hz engine without waiting for it.
func ExampleFake() {
	ctx, cancel := context.WithCancel(context.Background())
	var fake timing.Fake
	engine, err := atoll.New(atoll.Config{Clock: timing.Config{Fake: &fake}})
	check(err)
	defer engine.Close(context.Background())

	done := make(chan error)
	go func() { done <- engine.Run(ctx) }()
	err = fake.AwaitClocks(ctx, 1)
	check(err)
	err = fake.Advance(ctx, time.Second) // returns when exactly 60 ticks have run
	check(err)
	fake.Stall(10 * time.Second) // as if the process had frozen
	err = fake.Advance(ctx, 0)   // 15 ticks run, and 585 are dropped
	check(err)

	clock := engine.Clock()
	clock.Pause()
	err = clock.Step(1)
	check(err)
	err = clock.Settle(ctx) // the step has run
	check(err)

	cancel()
	fmt.Println(<-done, clock.Status().Steps, clock.Status().Dropped)
	// Output: <nil> 76 585
}

// A value eases up, falls in a straight line, and starts again.
func ExampleTrack() {
	height, err := timing.FloatTrack([]timing.Key[float64]{
		{Time: 0, Value: 0, Curve: timing.OutQuad},
		{Time: 1, Value: 8},
		{Time: 2, Value: 0},
	}, timing.TrackConfig{Wrap: timing.Loop})
	check(err)
	var cursor timing.Cursor
	for seconds := 0.0; seconds < 3; seconds += 0.5 {
		y := height.Sample(&cursor, seconds)
		fmt.Print(y, ";")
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

func ExampleClip() {
	type Pose struct {
		Position linalg.Vec3
		Sprite   int
	}
	type Player struct{ Cursors [2]timing.Cursor }

	path, err := timing.VectorTrack([]timing.Key[linalg.Vec3]{{Time: 0}, {Time: 2, Value: linalg.Vec3{X: 8}}}, timing.TrackConfig{})
	check(err)
	frames, err := timing.NewTrack([]timing.Key[int]{{Time: 0, Value: 3}, {Time: 1, Value: 4}}, timing.TrackConfig{Interpolation: timing.Hold}, nil)
	check(err)
	poses, players, i, seconds := make([]Pose, 1), make([]Player, 1), 0, 3.5

	clip, err := timing.NewClip(timing.Loop,
		timing.Bind(path, func(p *Pose) *linalg.Vec3 { return &p.Position }),
		timing.Bind(frames, func(p *Pose) *int { return &p.Sprite }),
	)
	check(err)
	clip.Sample(&poses[i], players[i].Cursors[:], seconds)
	fmt.Println(poses[i])
	// Output: {{6 0 0} 4}
}

func ExampleMoveVector() {
	pos, vel, target, seconds := make([]linalg.Vec3, 2), make([]linalg.Vec3, 2), linalg.Vec3{Y: 5}, 0.25
	step := timing.NewSpringStep(180, 14, seconds)
	for i := range pos {
		pos[i], vel[i] = timing.MoveVector(step, pos[i], vel[i], target)
	}
	fmt.Printf("%.2f\n", pos[1].Y)
	// Output: 5.69
}

// Two half-lives close three quarters of a gap.
func ExampleSmooth() {
	zoom, wanted, halfLife, seconds := 1.0, 5.0, 0.1, 0.2
	facing, aim := linalg.IdentityQuat[float64](), linalg.AxisAngle(linalg.DVec3{Y: 1}, 2)
	zoom = timing.Smooth(zoom, wanted, halfLife, seconds)
	facing = facing.Slerp(aim, timing.Smoothing(halfLife, seconds))
	_, radians := facing.AxisAngle()
	fmt.Printf("%.2f %.2f\n", zoom, radians)
	// Output: 4.00 1.50
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
