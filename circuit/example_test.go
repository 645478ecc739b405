package circuit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/ecs"
)

func add(a, b float64) float64      { return a + b }
func multiply(a, b float64) float64 { return a * b }

func Example() {
	c := circuit.New("price")
	net := circuit.NewInput[float64](c, "net")
	rate := circuit.NewInput[float64](c, "rate").Default(0.25)
	tax := circuit.Func2(c, "tax", multiply).From(net, rate)
	gross := circuit.Func2(c, "gross", add).From(net, tax)

	runner, err := circuit.NewRunner(c)
	if err != nil {
		log.Fatal(err)
	}
	net.Set(runner, 80)
	err = runner.Run()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tax.Get(runner), gross.Get(runner))
	// Output: 20 100
}

func ExampleCircuit_Nest() {
	square := circuit.New("square")
	x := circuit.NewInput[float64](square, "x")
	squared := circuit.Func2(square, "times", multiply).From(x, x)

	c := circuit.New("fourth power")
	first, second := c.Nest("first", square), c.Nest("second", square)
	x.Of(first).Default(3)
	x.Of(second).From(squared.Of(first))

	runner, err := circuit.NewRunner(c)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(runner.Run(), squared.Of(second).Get(runner))
	fmt.Print(c.Mermaid())
	// Output:
	// <nil> 81
	// flowchart LR
	//   subgraph g1["first"]
	//     n0(["x"])
	//     n1["times"]
	//   end
	//   subgraph g2["second"]
	//     n2(["x"])
	//     n3["times"]
	//   end
	//   n0 -->|"A"| n1
	//   n0 -->|"B"| n1
	//   n1 --> n2
	//   n2 -->|"A"| n3
	//   n2 -->|"B"| n3
}

func ExampleNewKernel() {
	type Speed float64
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)
	stone := must(ecs.Spawn(world, Speed(1)))

	c := circuit.New("fall")
	speed, step := circuit.NewInput[Speed](c, "speed"), circuit.NewInput[float64](c, "step")
	faster := circuit.Func2(c, "accelerate", func(v Speed, step float64) Speed { return v + Speed(10*step) }).From(speed, step)
	kernel, err := circuit.NewKernel(c, circuit.Read(speed), circuit.Step(step), circuit.Write(faster))
	if err != nil {
		log.Fatal(err)
	}
	err = world.Add(ecs.OnKernel("fall", kernel))

	fmt.Println(err, world.Step(ctx, 0.5))
	fmt.Println(ecs.Get[Speed](world, stone))
	// Output:
	// <nil> <nil>
	// 6 true
}
