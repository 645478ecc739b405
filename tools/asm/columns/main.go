// Command columns generates the AVX2 column kernels of package linalg. Run it
// with go generate ./linalg.
//
// Invariant: a kernel does the operations of its portable twin on each element,
// in the same order, and never a fused multiply-add.
//
// Operands are in Go's order: sub(b, a, c) would set c = a - b.
package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vectorBytes is the size of an AVX2 register.
const vectorBytes = 32

// arithmetic is the instructions for one precision and width: a whole register,
// or a single element.
type arithmetic struct {
	move, add, mul, min, max func(...operand.Op)
	// view narrows a register to this width.
	view func(reg.VecVirtual) reg.Register
}

// precision is what differs between the float32 and float64 form of a kernel.
type precision struct {
	size           int // of an element, in bytes
	vector, scalar arithmetic
	broadcast      func(...operand.Op)
	blend          func(mask, set, unset, dst operand.Op)
}

var precisions = []precision{
	{
		size:      4,
		vector:    arithmetic{build.VMOVUPS, build.VADDPS, build.VMULPS, build.VMINPS, build.VMAXPS, reg.VecVirtual.AsY},
		scalar:    arithmetic{build.VMOVSS, build.VADDSS, build.VMULSS, build.VMINSS, build.VMAXSS, reg.VecVirtual.AsX},
		broadcast: build.VBROADCASTSS,
		blend:     build.VBLENDPS,
	},
	{
		size:      8,
		vector:    arithmetic{build.VMOVUPD, build.VADDPD, build.VMULPD, build.VMINPD, build.VMAXPD, reg.VecVirtual.AsY},
		scalar:    arithmetic{build.VMOVSD, build.VADDSD, build.VMULSD, build.VMINSD, build.VMAXSD, reg.VecVirtual.AsX},
		broadcast: build.VBROADCASTSD,
		blend:     build.VBLENDPD,
	},
}

func main() {
	build.ConstraintExpr("!purego")
	for _, kernel := range []func(precision){add, scale, axpy, clamp, integrate, transform, sum} {
		for _, p := range precisions {
			kernel(p)
		}
	}
	build.Generate()
}

// lanes is the number of elements in a register.
func (p precision) lanes() int { return vectorBytes / p.size }

// begin starts the function name32 or name64. F in signature is the element type.
func (p precision) begin(name, signature string) {
	bits := p.size * 8
	build.TEXT(fmt.Sprint(name, bits), build.NOSPLIT, strings.ReplaceAll(signature, "F", fmt.Sprint("float", bits)))
	build.Pragma("noescape")
}

// end returns, without the penalty that dirty upper halves put on Go's SSE code.
func end() {
	build.VZEROUPPER()
	build.RET()
}

// pointer loads a pointer parameter.
func pointer(name string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(name), build.GP64())}
}

// splat loads a float parameter into every lane of a register.
func (p precision) splat(name string) reg.VecVirtual {
	parameter, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := build.YMM()
	p.broadcast(parameter.Addr, v)
	return v
}

// loop repeats body while stride elements are left, moving the columns along.
func (p precision) loop(left reg.Register, stride int, columns []operand.Mem, body func()) {
	again, done := fmt.Sprint("by", stride), fmt.Sprint("after", stride)
	build.CMPQ(left, operand.Imm(uint64(stride)))
	build.JB(operand.LabelRef(done))
	build.Label(again)
	body()
	for _, column := range columns {
		build.ADDQ(operand.U32(stride*p.size), column.Base)
	}
	build.SUBQ(operand.Imm(uint64(stride)), left)
	build.CMPQ(left, operand.Imm(uint64(stride)))
	build.JAE(operand.LabelRef(again))
	build.Label(done)
}
