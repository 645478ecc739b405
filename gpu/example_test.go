package gpu_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/gpu"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	const source = `
		@group(0) @binding(0) var<storage, read_write> values: array<f32>;
		@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
			values[id.x] *= values[id.x];
		}`
	values := []float32{1, 2, 3, 4}

	device, err := gpu.Open(gpu.Config{})
	check(err)
	defer device.Close()
	shader, err := device.NewShader("square", source)
	check(err)
	layout, err := device.BindLayout(gpu.NewLayout(gpu.StageCompute).Storage(0))
	check(err)
	pipeline, err := device.ComputePipeline(gpu.ComputeConfig{Shader: shader, Layouts: []*gpu.BindLayout{layout}})
	check(err)
	buffer, err := device.NewBuffer(gpu.BufferConfig{Label: "values", Size: 4 * len(values), Usage: gpu.UsageStorage})
	check(err)
	table, err := device.NewBindTable(layout, buffer.Whole())
	check(err)
	encoder, err := device.NewEncoder("frame")
	check(err)

	err = buffer.Write(0, gpu.Bytes(values))
	check(err)
	pass := encoder.BeginCompute("square")
	pass.SetPipeline(pipeline)
	pass.SetTable(gpu.PerFrame, table)
	pass.Dispatch(1, 1, 1)
	pass.End()
	err = encoder.Submit()
	check(err)
	err = buffer.Read(0, gpu.Bytes(values))
	check(err)
	fmt.Println(values)
	// Output: [1 4 9 16]
}

func ExampleSpawn() {
	ctx := context.Background()
	system, err := actors.NewSystem(actors.Config{})
	check(err)
	defer system.Close(ctx)
	var heights *gpu.Buffer
	build := func(device *gpu.Device) (err error) {
		if heights, err = device.NewBuffer(gpu.BufferConfig{Label: "heights", Size: 4096}); err != nil {
			return err
		}
		return heights.Upload([]gpu.Segment{
			{Offset: 0, Data: gpu.Bytes([]float32{1.5})},
			{Offset: 8, Data: gpu.Bytes([]float32{2.5})},
		})
	}

	actor, err := gpu.Spawn(ctx, system, gpu.Config{})
	check(err)
	client, err := actor.Connect(ctx, gpu.ClientConfig{Name: "terrain", BudgetBytes: 1 << 20})
	check(err)
	future, err := client.Submit(ctx, build) // build is a func(*gpu.Device) error
	check(err)
	err = future.Wait(ctx) // build has returned
	check(err)
	err = client.Flush(ctx) // the GPU is done; the first failure since the last Flush
	check(err)

	first := make([]float32, 3)
	check(client.Do(ctx, func(*gpu.Device) error { return heights.Read(0, gpu.Bytes(first)) }))
	stats, err := actor.Stats(ctx)
	check(err)
	fmt.Println(first, stats.Clients[0].Bytes)
	// Output: [1.5 0 2.5] 4096
}

func ExampleDevice_NewShader() {
	device, err := gpu.Open(gpu.Config{})
	check(err)
	defer device.Close()

	_, err = device.NewShader("fall", "fn fall(height: f32) -> f32 {\n  return height - gravity;\n}")
	fmt.Println(err)
	// Output: shader "fall", line 2, column 19: no definition in scope for identifier: `gravity`
}
