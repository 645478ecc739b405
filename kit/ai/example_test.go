package ai_test

import (
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/ai"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

// A guard walks round a wall, until it sees the thief behind it.
func Example() {
	yard, err := ai.NewTerrain(ai.TerrainConfig{Width: 9, Height: 6})
	check(err)
	for y := range int32(4) {
		yard.Set(ai.Tile{X: 4, Y: y}, ai.Wall)
	}
	thief, senses := linalg.Vec3{X: 7.5, Y: 1.5}, ai.Senses{Hearing: 1, Sight: 8, FieldOfView: 3}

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
	check(err)

	g := guard{&ai.Agent{Position: linalg.Vec3{X: 1.5, Y: 1.5}, MaxSpeed: 2, MaxAcceleration: 20}, new(ai.Path)}
	var memory ai.Memory
	status := ai.Running
	for status == ai.Running {
		status = tree.Tick(g, &memory)
	}
	fmt.Printf("%v at tile %v, on a path that costs %.1f\n", status, yard.TileAt(g.agent.Position), g.path.Cost)
	// Output: success at tile {4 4}, on a path that costs 11.1
}

// An agent goes round a rock, and comes to rest behind it.
func ExampleAgent() {
	const radius, step = 0.3, 0.02
	agent := ai.Agent{MaxSpeed: 2, MaxAcceleration: 10}
	goal, rocks := linalg.Vec3{X: 10}, []linalg.Sphere{{Center: linalg.Vec3{X: 5, Y: 0.1}, Radius: 1}}
	touched := false
	for range 600 {
		agent.Move(agent.Arrive(goal).PlusScaled(agent.Avoid(rocks, radius, 1), 4), step)
		touched = touched || rocks[0].Contains(agent.Position)
	}
	fmt.Printf("at %.1f; touched: %v\n", agent.Position.X, touched)
	// Output: at 10.0; touched: false
}

// An agent aligns with the neighbour that it sees, and not the one behind a wall.
func ExampleSenses_Scan() {
	terrain, err := ai.NewTerrain(ai.TerrainConfig{Width: 5, Height: 1})
	check(err)
	terrain.Set(ai.Tile{X: 3}, ai.Wall)
	senses, me := ai.Senses{Sight: 9}, ai.Agent{Position: terrain.Center(ai.Tile{X: 2}), MaxSpeed: 1, MaxAcceleration: 1}
	others := []ai.Agent{
		{Position: terrain.Center(ai.Tile{X: 0}), Velocity: linalg.Vec3{Y: 1}},
		{Position: terrain.Center(ai.Tile{X: 4}), Velocity: linalg.Vec3{X: 1}},
	}
	var grid spatial.Grid[float32] // In a system, this is the Grid of a spatial.Near.
	check(grid.Build(ecs.Team{}, []linalg.Vec3{others[0].Position, others[1].Position}))

	flock := ai.Flock{Spacing: 0.5}
	for hit := range senses.Scan(&grid, me.Position, me.Velocity, terrain.Hides) {
		flock.Add(hit.Offset, others[hit.Index].Velocity)
	}
	fmt.Println(me.Align(&flock))
	// Output: {0 1 0}
}

func ExampleFinder() {
	from, to, exits := ai.Tile{X: 3, Y: 7}, ai.Tile{X: 5, Y: 7}, []ai.Tile{{X: 0, Y: 7}, {X: 255, Y: 7}}
	var path ai.Path
	var field ai.FlowField

	terrain, err := ai.NewTerrain(ai.TerrainConfig{Width: 256, Height: 256, TileSize: 2})
	check(err)
	terrain.Set(ai.Tile{X: 4, Y: 7}, ai.Wall)

	var finder ai.Finder
	err = finder.Find(&terrain, from, to, &path) // A*, for one agent
	check(err)
	err = finder.Flood(&terrain, exits, &field) // from every tile to its nearest exit, for a crowd
	check(err)

	next, _ := field.Next(from)
	fmt.Println(path.Cost, next)
	// Output: 4 {2 7}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
