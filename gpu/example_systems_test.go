package gpu_test

import (
	"context"
	"fmt"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
)

type (
	Position struct{ linalg.Vec3 }
	Velocity struct{ linalg.Vec3 }
	Frozen   struct{}
)

func ExampleNewSystems() {
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{})
	check(err)
	defer engine.Close(ctx)

	actor, err := gpu.Spawn(ctx, engine.Actors(), gpu.Config{})
	check(err)
	systems, err := gpu.NewSystems(ctx, actor, gpu.ClientConfig{Name: "world"})
	check(err)
	kernel, err := systems.Compile(ctx, gpu.Program{
		Name:   "move",
		Source: `fn update(row: u32) { set_pos(row, pos(row) + vel(row) * tick.step); }`,
		Ports:  []gpu.Port{gpu.Write[Position]("pos"), gpu.Read[Velocity]("vel")},
	})
	check(err)
	err = engine.Add(ecs.OnKernel("move", kernel, ecs.Without[Frozen]{}))
	check(err)

	ball, err := ecs.Spawn(engine.World(), Position{})
	check(err)
	check(ecs.Set(engine.World(), ball, Velocity{linalg.Vec3{X: 6}}))
	for range 30 {
		check(engine.Step(ctx))
	}
	position, _ := ecs.Get[Position](engine.World(), ball) // This reads the column back.
	fmt.Printf("%.2f\n", position.X)
	// Output: 3.00
}

// Each car parks behind those before it.
func ExamplePrefixSum() {
	type Car struct{ Length, Start uint32 }
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{})
	check(err)
	defer engine.Close(ctx)
	actor, err := gpu.Spawn(ctx, engine.Actors(), gpu.Config{})
	check(err)
	systems, err := gpu.NewSystems(ctx, actor, gpu.ClientConfig{})
	check(err)

	kernel, err := systems.Compile(ctx, gpu.Program{
		Name: "park",
		Source: `
			fn measure(row: u32) { starts[row_number(row)] = car(row).Length; }
			fn update(row: u32) { set_car(row, Car(car(row).Length, starts[row_number(row)])); }`,
		Ports:   []gpu.Port{gpu.Write[Car]("car")},
		Scratch: []gpu.Scratch{{Name: "starts", Type: "u32", PerRow: 1}},
		Before:  []gpu.Prepass{gpu.EachRow("measure"), gpu.PrefixSum("starts")},
	})
	check(err)
	check(engine.Add(ecs.OnKernel("park", kernel)))
	_, err = ecs.SpawnAll(engine.World(), []Car{{Length: 4}, {Length: 12}, {Length: 3}})
	check(err)
	check(engine.Step(ctx))
	for _, car := range ecs.EntitiesWith[Car](engine.World()) {
		fmt.Println(car.Start)
	}
	// Output:
	// 0
	// 4
	// 16
}
