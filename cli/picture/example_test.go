package picture_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/picture"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

func Example() {
	type Star struct{ Position linalg.Vec3 }
	view := picture.Dots(func(s *Star) linalg.Vec3 { return s.Position })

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

func ExampleGroups() {
	type Person struct {
		At   linalg.Vec3
		Sick bool
	}
	town := cli.Model[struct{}]{Name: "town", Setup: func(run *cli.Run[struct{}]) error {
		_, err := ecs.SpawnAll(run.World, []Person{{}, {linalg.Vec3{X: 1}, true}})
		return err
	}}
	program := cli.Program{Name: "sim", Models: []cli.AnyModel{town}}

	view := picture.Groups(
		picture.GroupOf("well", func(p *Person) (linalg.Vec3, bool) { return p.At, !p.Sick }),
		picture.GroupOf("sick", func(p *Person) (linalg.Vec3, bool) { return p.At, p.Sick }),
	)
	program.Extensions = append(program.Extensions, picture.Flag(picture.Views{"town": view}))

	folder, err := os.MkdirTemp("", "town")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	world := filepath.Join(folder, "world.toml")
	for _, arguments := range [][]string{{"init", "town", world}, {"run", world, "--png", filepath.Join(folder, "town.png")}} {
		fmt.Println(arguments[0], program.Execute(context.Background(), arguments, io.Discard, os.Stderr))
	}
	// Output:
	// init 0
	// run 0
}
