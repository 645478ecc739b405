package wgsl_test

import (
	"fmt"
	"log"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/kit/spatial/wgsl"
	"github.com/atoll/atoll/linalg"
)

// A program that counts each bird's neighbours. Give it to Systems.Compile.
func ExampleWithGrid() {
	type Bird struct {
		At    linalg.Vec3
		Crowd uint32
	}
	program, err := wgsl.WithGrid(gpu.Program{
		Name:  "count",
		Ports: []gpu.Port{gpu.Write[Bird]("bird")},
		Source: `
			fn position_of(row: u32) -> vec3f { return bird(row).At; }
			fn update(row: u32) {
				var crowd = 0u;
				var near = grid_within(bird(row).At, 5);
				while grid_next(&near) { crowd += u32(near.hit.place != grid_place(row)); }
				set_bird(row, Bird(bird(row).At, crowd));
			}`,
	}, spatial.Config[float32]{Cell: 5, Bounds: linalg.AABB{Max: linalg.Vec3{X: 100, Y: 100, Z: 50}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(program.Before), "passes build the grid")
	// Output: 6 passes build the grid
}
