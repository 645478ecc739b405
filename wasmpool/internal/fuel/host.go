package fuel

import (
	"context"
	"errors"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// chunkBytes is the most that is filled or copied without a chance to stop.
const chunkBytes = 256 << 10

// The traps of the instructions that the host carries out.
var (
	ErrOutOfBounds = errors.New("out of bounds memory access")
	ErrUnaligned   = errors.New("unaligned atomic")
	ErrNotShared   = errors.New("expected shared memory")
)

// Host serves one instance. Its methods end the call by a panic with an error.
type Host interface {
	// Yield puts fuel in the instance's [Global].
	Yield()
	// Wait is memory.atomic.wait for a word of 4 or 8 bytes, aligned and in
	// bounds. It returns the instruction's result.
	Wait(address, size uint32, expected uint64, timeout time.Duration) uint32
	// Notify is memory.atomic.notify, likewise.
	Notify(address, count uint32) uint32
}

type hostFunc uint32

const (
	hostYield hostFunc = iota
	hostFill
	hostCopy
	hostWait32
	hostWait64
	hostNotify
)

const i32, i64 = wasm.I32, wasm.I64

// hostFuncs take the operands of the instruction they stand for and then, if it
// has one, its offset.
var hostFuncs = [...]struct {
	name string
	wasm.FuncType
	run func(Host, api.Module, []uint64)
}{
	hostYield:  {"yield", wasm.FuncType{}, func(h Host, _ api.Module, _ []uint64) { h.Yield() }},
	hostFill:   {"fill", wasm.FuncType{Params: []byte{i32, i32, i32}}, fill},
	hostCopy:   {"copy", wasm.FuncType{Params: []byte{i32, i32, i32}}, move},
	hostWait32: {"wait32", wasm.FuncType{Params: []byte{i32, i32, i64, i32}, Results: []byte{i32}}, wait(4)},
	hostWait64: {"wait64", wasm.FuncType{Params: []byte{i32, i64, i64, i32}, Results: []byte{i32}}, wait(8)},
	hostNotify: {"notify", wasm.FuncType{Params: []byte{i32, i32, i32}, Results: []byte{i32}}, notify},
}

// Instantiate adds [HostModule] to a runtime. hostOf finds the host of the
// instance that calls.
func Instantiate(ctx context.Context, runtime wazero.Runtime, hostOf func(context.Context, api.Module) Host) error {
	builder := runtime.NewHostModuleBuilder(HostModule)
	for _, h := range hostFuncs {
		run := func(ctx context.Context, caller api.Module, stack []uint64) {
			h.run(hostOf(ctx, caller), caller, stack)
		}
		builder.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(run), h.Params, h.Results).Export(h.name)
	}
	_, err := builder.Instantiate(ctx)
	return err
}

func span(caller api.Module, address, length uint64) []byte {
	bytes, ok := caller.Memory().Read(uint32(address), uint32(length))
	if !ok {
		panic(ErrOutOfBounds)
	}
	return bytes
}

func fill(h Host, caller api.Module, stack []uint64) {
	to := span(caller, stack[0], stack[2])
	to[0] = byte(stack[1])
	for done := 1; done < len(to); {
		h.Yield()
		done += copy(to[done:], to[:min(done, chunkBytes)])
	}
}

func move(h Host, caller api.Module, stack []uint64) {
	to, from := span(caller, stack[0], stack[2]), span(caller, stack[1], stack[2])
	backwards := uint32(stack[0]) > uint32(stack[1])
	for done := 0; done < len(to); done += chunkBytes {
		h.Yield()
		n, at := min(chunkBytes, len(to)-done), done
		if backwards {
			at = len(to) - done - n
		}
		copy(to[at:at+n], from[at:])
	}
}

func word(caller api.Module, base, offset uint64, size uint32) uint32 {
	address := uint64(uint32(base)) + uint64(uint32(offset))
	if address+uint64(size) > uint64(caller.Memory().Size()) {
		panic(ErrOutOfBounds)
	}
	if uint32(address)%size != 0 {
		panic(ErrUnaligned)
	}
	return uint32(address)
}

func wait(size uint32) func(Host, api.Module, []uint64) {
	return func(h Host, caller api.Module, stack []uint64) {
		stack[0] = uint64(h.Wait(word(caller, stack[0], stack[3], size), size, stack[1], time.Duration(stack[2])))
	}
}

func notify(h Host, caller api.Module, stack []uint64) {
	stack[0] = uint64(h.Notify(word(caller, stack[0], stack[2], 4), uint32(stack[1])))
}
