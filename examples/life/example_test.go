package life_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/life"
)

// A glider moves one place down and to the right in four generations.
func Example() {
	ctx := context.Background()
	glider, err := life.ReadRLE(strings.NewReader("x = 3, y = 3\nbo$2bo$3o!"))
	check(err)

	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	check(world.Add(life.Systems()...))
	check(life.Populate(world, glider))
	for range 4 {
		check(world.Step(ctx, 1))
	}

	rows := slices.Repeat([]string{"...."}, 4)
	for cell := range life.Cells(world) {
		rows[cell.Y] = rows[cell.Y][:cell.X] + "O" + rows[cell.Y][cell.X+1:]
	}
	fmt.Println(strings.Join(rows, "\n"))
	check(world.Close(ctx))
	// Output:
	// ....
	// ..O.
	// ...O
	// .OOO
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
