package gpu_test

import (
	"fmt"
	"log"

	"github.com/atoll/atoll/gpu"
)

// Passes may be added in any order, and one that no output needs is left out.
func ExampleGraph() {
	const shadows, scene, screen gpu.NamedResource = "shadows", "scene", "screen"
	pass := func(name string) gpu.Pass {
		return gpu.Pass{Name: name, Record: func(*gpu.Encoder) error { return nil }}
	}
	var graph gpu.Graph
	err := graph.Add(
		pass("tone map").Reading(scene).Writing(screen),
		pass("histogram").Reading(scene).Writing(gpu.NamedResource("counts")),
		pass("light").Reading(shadows).Writing(scene),
		pass("cast shadows").Writing(shadows),
	)
	if err != nil {
		log.Fatal(err)
	}
	if err := graph.SetOutputs(screen); err != nil {
		log.Fatal(err)
	}
	plan, err := graph.Plan()
	if err != nil {
		log.Fatal(err)
	}
	for _, pass := range plan {
		fmt.Println(pass.Name)
	}
	// Output:
	// cast shadows
	// light
	// tone map
}
