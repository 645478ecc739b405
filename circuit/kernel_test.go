package circuit_test

import (
	"context"
	"strings"
	"testing"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/ecs"
)

type (
	height  float64
	speed   float64
	gravity float64
	body    struct {
		ecs.Bundle
		Height height
		Speed  speed
	}
)

func fallingWorld(t *testing.T, shards int) *ecs.World {
	c := circuit.New("fall")
	h, v := circuit.NewInput[height](c, "height"), circuit.NewInput[speed](c, "speed")
	g, step := circuit.NewInput[gravity](c, "gravity"), circuit.NewInput[float64](c, "step")
	faster := circuit.Func3(c, "accelerate", func(v speed, g gravity, step float64) speed {
		if v < 0 {
			panic("rising")
		}
		return v + speed(float64(g)*step)
	}).From(v, g, step)
	lower := circuit.Func3(c, "move", func(h height, v speed, step float64) height { return h - height(float64(v)*step) }).From(h, faster, step)
	kernel := must(circuit.NewKernel(c, circuit.Read(h), circuit.Read(v), circuit.Resource(g), circuit.Step(step),
		circuit.Write(faster), circuit.Write(lower)))
	faster.A.Cut() // The kernel keeps the circuit as it was.

	world := must(ecs.NewWorld(ecs.Config{Shards: shards, RangeSize: 16, Inline: -1}))
	t.Cleanup(func() { check(t, world.Close(context.Background())) })
	check(t, ecs.SetResource(world, gravity(8)))
	check(t, world.Add(ecs.OnKernel("fall", kernel)))
	return world
}

func TestCircuitIsASystemOnAnyShardCount(t *testing.T) {
	for _, shards := range []int{1, 4} {
		world := fallingWorld(t, shards)
		bodies := make([]body, 500)
		for i := range bodies {
			bodies[i] = body{Height: 1000, Speed: speed(i)}
		}
		entities := must(ecs.SpawnAll(world, bodies))
		check(t, world.Step(t.Context(), 0.5))
		check(t, world.Step(t.Context(), 0.5))
		for i, e := range entities {
			if got, _ := ecs.Get[height](world, e); got != height(1000-i-6) {
				t.Fatalf("%d shards: body %d is at %v", shards, i, got)
			}
		}
		if n := testing.AllocsPerRun(20, func() { _ = world.Step(t.Context(), 0.5) }); n != 0 && shards == 1 {
			t.Fatalf("a tick allocates %v times", n)
		}
		must(ecs.Spawn(world, body{Speed: -1}))
		if err := world.Step(t.Context(), 0.5); err == nil || !strings.Contains(err.Error(), `chip "accelerate" failed`) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestKernelChecksItsBindings(t *testing.T) {
	c := circuit.New("c")
	in := circuit.NewInput[float64](c, "in")
	out := circuit.Func1(c, "out", negate).From(in)
	_, err := circuit.NewKernel(c, circuit.Write(out))
	wantError(t, err, circuit.CodeMissingInput, `input "in"`)
	_, err = circuit.NewKernel(c, circuit.Read(in), circuit.Step(in))
	wantError(t, err, circuit.CodeSecondWire, `"in"`)
	_, err = circuit.NewKernel(c, circuit.Read(in), circuit.Write(in), circuit.Write(out))
	wantError(t, err, circuit.CodeSecondWire, `"out"`)
	_, err = circuit.NewKernel(circuit.New("other"), circuit.Read(in))
	wantError(t, err, circuit.CodeMisuse, "another circuit")
}
