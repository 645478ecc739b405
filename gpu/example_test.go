package gpu_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/gpu"
)

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	device := orExit(gpu.Open(gpu.Config{}))
	defer device.Close()

	shader := orExit(device.NewShader("square", `
		@group(0) @binding(0) var<storage, read_write> values: array<f32>;
		@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
			values[id.x] *= values[id.x];
		}`))
	layout := orExit(device.BindLayout(gpu.NewLayout(gpu.StageCompute).Storage(0)))
	pipeline := orExit(device.ComputePipeline(gpu.ComputeConfig{Shader: shader, Layouts: []*gpu.BindLayout{layout}}))

	values := []float32{1, 2, 3, 4}
	buffer := orExit(device.NewBuffer(gpu.BufferConfig{Label: "values", Size: 16, Usage: gpu.UsageStorage}))
	if err := buffer.Write(0, gpu.Bytes(values)); err != nil {
		log.Fatal(err)
	}

	encoder := orExit(device.NewEncoder("frame"))
	pass := encoder.BeginCompute("square")
	pass.SetPipeline(pipeline)
	pass.SetTable(gpu.PerFrame, orExit(device.BindTable(layout, buffer.Whole())))
	pass.Dispatch(1, 1, 1)
	pass.End()
	if err := encoder.Submit(); err != nil {
		log.Fatal(err)
	}

	if err := buffer.Read(0, gpu.Bytes(values)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values)
	// Output: [1 4 9 16]
}

func ExampleSpawn() {
	ctx := context.Background()
	system := orExit(actors.NewSystem(actors.Config{}))
	defer system.Close(ctx)
	actor := orExit(gpu.Spawn(ctx, system, gpu.Config{}))
	client := orExit(actor.Connect(ctx, gpu.ClientConfig{Name: "terrain", BudgetBytes: 1 << 20}))

	var heights *gpu.Buffer
	orExit(client.Submit(ctx, func(device *gpu.Device) (err error) {
		if heights, err = device.NewBuffer(gpu.BufferConfig{Label: "heights", Size: 4096}); err != nil {
			return err
		}
		return heights.Upload([]gpu.Span{
			{Offset: 0, Data: gpu.Bytes([]float32{1.5})},
			{Offset: 8, Data: gpu.Bytes([]float32{2.5})},
		})
	}))
	if err := client.Flush(ctx); err != nil {
		log.Fatal(err)
	}

	first := make([]float32, 3)
	future := orExit(client.Submit(ctx, func(*gpu.Device) error { return heights.Read(0, gpu.Bytes(first)) }))
	if err := future.Wait(ctx); err != nil {
		log.Fatal(err)
	}
	fmt.Println(first, orExit(actor.Stats(ctx)).Clients[0].Bytes)
	// Output: [1.5 0 2.5] 4096
}

func ExampleDevice_NewShader() {
	device := orExit(gpu.Open(gpu.Config{}))
	defer device.Close()

	_, err := device.NewShader("fall", "fn fall(height: f32) -> f32 {\n  return height - gravity;\n}")
	fmt.Println(err)
	// Output: shader "fall", line 2, column 19: no definition in scope for identifier: `gravity`
}
