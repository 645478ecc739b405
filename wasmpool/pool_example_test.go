package wasmpool_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

func ExamplePool() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	loader, err := wasmpool.NewLoader(ctx, wasmpool.Config{})
	check(err)
	defer loader.Close(ctx)
	module, err := loader.Load(ctx, guests.C)
	check(err)
	pool, err := wasmpool.NewPool(ctx, module, wasmpool.PoolConfig{})
	check(err)
	defer pool.Close(ctx)
	move, err := pool.Kernel(ctx, wasmpool.Contract{Name: "move", Ports: []layout.Port{
		layout.PortOf[guests.Position](layout.Write),
		layout.PortOf[guests.Velocity](layout.Read),
	}})
	check(err)

	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	defer world.Close(ctx)
	check(world.Add(ecs.OnKernel("move", move)))
	ball, err := ecs.Spawn(world, guests.Position{})
	check(err)
	check(ecs.Set(world, ball, guests.Velocity{Vec3: linalg.Vec3{X: 6}}))
	check(world.Step(ctx, 0.5))

	position, _ := ecs.Get[guests.Position](world, ball)
	fmt.Println(position.X)
	// Output: 3
}
