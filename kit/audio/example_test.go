package audio_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/linalg"
)

type Position struct{ linalg.Vec3 }

// A bee hums on the left, and in the second tick something falls, 4 m to the right.
func Example() {
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{})
	check(err)
	defer engine.Close(ctx)
	library, err := assets.New(fstest.MapFS{"thud.wav": wavOf(1), "bee.wav": wavOf(0.5)}, assets.Config{})
	check(err)
	defer library.Close(ctx)

	world, point := engine.World(), linalg.Vec3{X: 4}
	check(world.Add(ecs.Once("fall", func(t *ecs.Tick, sounds *ecs.Emitter[audio.Sound]) {
		if t.Number == 2 {
			sounds.Push(audio.Sound{Clip: "thud.wav", Near: 1, Position: point}) // an ecs.Emitter[audio.Sound], in any system
		}
	})))
	err = audio.Add(world, func(p Position) audio.Pose { return audio.Pose{Position: p.Vec3} }) // after your systems
	check(err)
	_, err = ecs.Spawn(world, audio.Source{Sound: audio.Sound{Clip: "bee.wav", Loop: true, Pan: -1}})
	check(err)
	_, err = ecs.Spawn(world, audio.Listener{}) // or on the camera's entity
	check(err)

	var file bytes.Buffer
	clips, err := audio.FromLibrary(ctx, library, "thud.wav", "bee.wav") // or any func(name string) *audio.Clip
	check(err)
	player, err := audio.Start(engine.Actors(), &file, audio.Config{Clips: clips})
	check(err)
	err = player.Attach(world)
	check(err)
	for range 2 {
		check(engine.Step(ctx))
	}
	err = player.Close(ctx) // finishes the file
	check(err)

	heard, err := audio.ReadWAV(&file)
	check(err)
	left, right := heard.Channels()[0], heard.Channels()[1]
	fmt.Println(heard.Frames(), "frames; the second tick begins with", left[800], right[800])
	// Output: 1600 frames; the second tick begins with 0.5 0.25
}

// wavOf returns a file of one frame.
func wavOf(sample float32) *fstest.MapFile {
	var file bytes.Buffer
	writer, err := audio.NewWriter(&file, audio.Config{Format: audio.WAVFloat})
	check(err)
	check(writer.Write([]float32{sample, sample}))
	check(writer.Close())
	return &fstest.MapFile{Data: file.Bytes()}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
