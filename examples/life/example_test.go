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
	glider := life.Pattern{Cells: []life.Cell{{X: 1}, {X: 2, Y: 1}, {Y: 2}, {X: 1, Y: 2}, {X: 2, Y: 2}}}

	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	check(world.Add(life.Systems()...))
	check(life.Populate(world, glider))
	for range 4 {
		check(world.Step(ctx, 1))
	}

	rows := slices.Repeat([]string{"...."}, 4)
	for _, cell := range ecs.EntitiesWith[life.Cell](world) {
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
