package audio_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/linalg"
)

type Position struct{ linalg.Vec3 }

func Example() {
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	click, _ := audio.NewClip(48_000, []float32{1}) // or ReadWAV, or FromLibrary
	var file bytes.Buffer
	player, err := audio.Start(engine.Actors(), &file, audio.Config{Clips: func(string) *audio.Clip { return click }})
	if err != nil {
		log.Fatal(err)
	}
	knock := ecs.Once("knock", func(t *ecs.Tick, sounds *ecs.Emitter[audio.Sound]) {
		if t.Number == 2 {
			sounds.Push(audio.Sound{Clip: "click", Near: 1, Position: linalg.Vec3{X: 4}})
		}
	})
	pose := func(p Position) audio.Pose { return audio.Pose{Position: p.Vec3} }
	if err := errors.Join(engine.Add(knock), audio.Add[Position](engine.World(), pose), player.Attach(engine.World()), engine.Step(ctx), engine.Step(ctx), player.Close(ctx)); err != nil {
		log.Fatal(err)
	}

	heard, _ := audio.ReadWAV(&file)
	left, right := heard.Channels()[0], heard.Channels()[1]
	fmt.Println(heard.Frames(), "frames; the second tick begins with", left[800], right[800])
	// Output: 1600 frames; the second tick begins with 0 0.25
}
