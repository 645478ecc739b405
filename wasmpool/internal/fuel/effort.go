package fuel

import "github.com/atoll/atoll/wasmpool/internal/wasm"

// The limits on the work of compiling.
const (
	MaxEffort      = 2_000_000
	MaxTotalEffort = 250_000_000
)

// effort estimates the work of compiling a function. wazero follows each
// variable that outlives a branch through every block, at up to 200 bytes a
// pair, so that 20 KB of code could take a gigabyte. Loops add a little for
// every block too.
type effort struct {
	branches, variables, loops uint64
	// setAt holds for each local the count of branches at its last write, or
	// counted once it was read after a later one.
	setAt []uint64
}

const counted = ^uint64(0)

func (e *effort) reset(locals uint32) {
	*e = effort{branches: 1, setAt: append(e.setAt[:0], make([]uint64, locals)...)}
}

func (e *effort) add(in *wasm.Instruction) {
	switch in.Op {
	case wasm.Loop:
		e.loops++
		e.branches++
	case wasm.End, wasm.Else, wasm.BrIf, wasm.BrTable:
		e.branches += max(1, uint64(len(in.Indices)))
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
		local := in.Indices[0]
		switch {
		case uint64(local) >= uint64(len(e.setAt)) || e.setAt[local] == counted:
		case in.Op != wasm.LocalGet:
			e.setAt[local] = e.branches
		case e.setAt[local] != e.branches:
			e.setAt[local] = counted
			e.variables++
		}
	}
}

func (e *effort) total() uint64 { return (e.variables + e.loops/8) * e.branches }
