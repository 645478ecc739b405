package wasmpool_test

import (
	"context"
	"fmt"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

func ExamplePool() {
	type Position struct{ linalg.Vec3 }
	type Velocity struct{ linalg.Vec3 }
	contract := wasmpool.Contract{Name: "move", Ports: []layout.Port{
		layout.PortOf[Position](layout.Write),
		layout.PortOf[Velocity](layout.Read),
	}}

	ctx, binary := context.Background(), guests.C
	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	defer world.Close(ctx)

	loader, err := wasmpool.NewLoader(ctx, wasmpool.Config{})
	check(err)
	defer loader.Close(ctx)
	module, err := loader.Load(ctx, binary)
	check(err)
	pool, err := wasmpool.NewPool(ctx, module, wasmpool.PoolConfig{})
	check(err)
	defer pool.Close(ctx)
	move, err := pool.Kernel(ctx, contract)
	check(err)
	err = world.Add(ecs.OnKernel("move", move))
	check(err)

	ball, err := ecs.Spawn(world, Position{})
	check(err)
	check(ecs.Set(world, ball, Velocity{linalg.Vec3{X: 6}}))
	check(world.Step(ctx, 0.5))
	position, _ := ecs.Get[Position](world, ball)
	fmt.Println(position.X)
	// Output: 3
}
