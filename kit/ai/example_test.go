package ai_test

import (
	"fmt"
	"log"

	"github.com/atoll/atoll/kit/ai"
	"github.com/atoll/atoll/linalg"
)

// A guard walks round a wall, until it sees the thief behind it.
func Example() {
	yard, err := ai.NewTerrain(ai.TerrainConfig{Width: 9, Height: 6})
	if err != nil {
		log.Fatal(err)
	}
	for y := range int32(4) {
		yard.Set(ai.Tile{X: 4, Y: y}, ai.Wall)
	}
	thief, senses := linalg.Vec3{X: 7.5, Y: 1.5}, ai.Senses{Range: 1, Sight: 8, FieldOfView: 3}

	type guard struct { // In a system, these point into the columns of a row.
		agent *ai.Agent
		path  *ai.Path
	}
	var finder ai.Finder
	sees := func(g guard) bool { return senses.Notices(g.agent.Position, g.agent.Velocity, thief, yard.Hides) }
	plan := func(g guard) bool {
		return finder.Find(&yard, yard.TileAt(g.agent.Position), ai.Tile{X: 8, Y: 0}, g.path) == nil
	}
	walk := func(g guard) ai.Status {
		g.agent.Move(g.agent.Follow(&yard, g.path), 0.05)
		return ai.Running
	}
	tree, err := ai.NewTree(ai.Priority(ai.If(sees), ai.Sequence(ai.If(plan), ai.Do(walk))))
	if err != nil {
		log.Fatal(err)
	}

	g := guard{&ai.Agent{Position: linalg.Vec3{X: 1.5, Y: 1.5}, MaxSpeed: 2, MaxAcceleration: 20}, new(ai.Path)}
	var memory ai.Memory
	status := ai.Running
	for status == ai.Running {
		status = tree.Tick(g, &memory)
	}
	fmt.Printf("%v at tile %v, on a path that costs %.1f\n", status, yard.TileAt(g.agent.Position), g.path.Cost)
	// Output: success at tile {4 4}, on a path that costs 11.1
}
