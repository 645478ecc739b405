package picture_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/cli/picture"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

func Example() {
	type Star struct{ Position linalg.Vec3 }
	view := picture.Dots(func(s *Star) linalg.Vec3 { return s.Position })
	// For --png, a program lists picture.Flag(picture.Views{"stars": view}) among its Extensions.

	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close(context.Background())
	if _, err := ecs.SpawnAll(world, []Star{{}, {linalg.Vec3{X: 1, Y: 1}}}); err != nil {
		log.Fatal(err)
	}
	drawn, err := view.Draw(world, "stars", 512)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(drawn.Bounds())
	// Output: (0,0)-(512,532)
}
