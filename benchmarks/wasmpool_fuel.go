package main

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/wasmpool"
)

// guestFuelCost compares the bare call of a kernel, on columns of the given
// lengths that stay in its memory, with that of the same bytes in plain wazero.
func guestFuelCost(contract wasmpool.Contract, items int, lengths ...int) measure.Benchmark {
	const calls = 20
	ctx := context.Background()
	repeat := func(r *measure.Round, guest api.Module, call func(stack []uint64) error) {
		frame, stack := writeFrame(r, guest, contract, lengths), make([]uint64, 1)
		r.Repeat(calls*items, func() {
			for range calls {
				stack[0] = frame
				r.Check(call(stack))
			}
		})
	}
	type findParams struct {
		Port   uint32
		Entity uint64
	}
	type effectParams struct {
		Port   uint32
		Target uint64
		Value  uint32
	}
	metered := func(r *measure.Round) {
		module, release := guestModule(r)
		defer release()
		instance, err := module.Instantiate(ctx, wasmpool.InstanceConfig{Imports: []wasmpool.Import{
			wasmpool.NewImport("atoll", "find", func(*wasmpool.Instance, findParams) (int32, error) { return -1, nil }),
			wasmpool.NewImport("atoll", "effect", func(*wasmpool.Instance, effectParams) (uint64, error) { return 0, nil }),
		}})
		r.Check(err)
		kernel, err := instance.Func(contract.Name)
		r.Check(err)
		repeat(r, instance.Raw(), func(stack []uint64) error { return kernel.Call(ctx, 0, stack) })
	}
	plain := func(r *measure.Round) {
		runtime := wazero.NewRuntime(ctx)
		defer runtime.Close(ctx)
		_, err := runtime.NewHostModuleBuilder("atoll").
			NewFunctionBuilder().WithFunc(func(uint32, uint64) int32 { return -1 }).Export("find").
			NewFunctionBuilder().WithFunc(func(uint32, uint64, uint32) uint64 { return 0 }).Export("effect").Instantiate(ctx)
		r.Check(err)
		guest, err := runtime.Instantiate(ctx, guests.C)
		r.Check(err)
		kernel := guest.ExportedFunction(contract.Name)
		repeat(r, guest, func(stack []uint64) error { return kernel.CallWithStack(ctx, stack) })
	}
	return measure.Benchmark{
		Name: "fuel in the C kernel " + contract.Name, Item: "item", Ours: metered,
		Baselines: []measure.Baseline{{Name: "no fuel", Work: plain, Target: measure.CostAtMost(1.15)}},
	}
}

// writeFrame lays out a call as docs/guests.md says, with floats from 1 to 100 in
// every column, and returns the address of the frame.
func writeFrame(r *measure.Round, guest api.Module, contract wasmpool.Contract, lengths []int) uint64 {
	const size = 1 << 20
	results, err := guest.ExportedFunction("atoll_reserve").Call(context.Background(), size)
	r.Check(err)
	block, _ := guest.Memory().Read(uint32(results[0]), size)
	frame := binary.LittleEndian.AppendUint64(block[:8], math.Float64bits(guestStep))
	frame = binary.LittleEndian.AppendUint64(frame, uint64(lengths[0]))
	offset := 64
	for i, port := range contract.Ports {
		frame = binary.LittleEndian.AppendUint64(frame, results[0]+uint64(offset)|uint64(lengths[i])<<32)
		floats := tabulate(lengths[i]*port.Type.Size()/4, func(n int) float32 { return float32(1 + n%100) })
		offset += copy(block[offset:], layout.ColumnOf(floats).Bytes())
	}
	return results[0]
}
