// Command circles generates the AVX2 kernel of examples/circles. Run it with
// go generate ./examples/circles.
//
// Invariant: each lane holds one agent and does the operations of the portable
// twin on it, in the same order, and never a fused multiply-add. Where the twin
// skips a candidate, the lane adds zero.
//
// Operands are in Go's order: VSUBPS(b, a, c) sets c = a - b.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 32
	less        = 1 // a VCMPPS predicate
)

// These are the rows of the table of constants, after the coefficients.
const (
	zeroRow = 9 + iota
	middleRow
	limitRow
)

func main() {
	build.ConstraintExpr("!purego")
	build.TEXT("pullEight", build.NOSPLIT, "func(group, table, xs, ys, zs *float32, runs *int32, count int)")
	build.Doc("pullEight sets the sums of a group from count runs, at least one. None is empty.")
	build.Pragma("noescape")
	group, table, runs := pointer("group"), pointer("table"), pointer("runs")
	columns := [3]operand.Mem{pointer("xs"), pointer("ys"), pointer("zs")}
	left, place, end := build.Load(build.Param("count"), build.GP64()), build.GP64(), build.GP64()
	row := func(i int) operand.Mem { return table.Offset(i * vectorBytes) }

	var agents, offsets [3]reg.VecVirtual
	var sums [4]reg.VecVirtual
	for i := range sums {
		sums[i] = build.YMM()
		build.VMOVUPS(row(zeroRow), sums[i])
	}
	for axis := range agents {
		agents[axis], offsets[axis] = build.YMM(), build.YMM()
		build.VMOVUPS(group.Offset(axis*vectorBytes), agents[axis])
	}

	build.Label("run")
	build.MOVLQZX(runs, place)
	build.MOVLQZX(runs.Offset(4), end)
	build.Label("candidate")
	for axis, offset := range offsets {
		build.VBROADCASTSS(columns[axis].Idx(place, 4), offset)
		build.VSUBPS(agents[axis], offset, offset)
	}
	squared, near, apart := product(offsets[0], offsets[0]), build.YMM(), build.YMM()
	build.VADDPS(product(offsets[1], offsets[1]), squared, squared)
	build.VADDPS(product(offsets[2], offsets[2]), squared, squared)
	build.VCMPPS(operand.Imm(less), row(limitRow), squared, near)
	build.VPCMPGTD(row(zeroRow), squared, apart)
	build.VANDPS(apart, near, near)
	build.VPSUBD(near, sums[3], sums[3])
	pull := polynomial(squared, row)
	build.VANDPS(near, pull, pull)
	for axis, offset := range offsets {
		build.VADDPS(product(offset, pull), sums[axis], sums[axis])
	}
	build.INCQ(place)
	build.CMPQ(place, end)
	build.JLT(operand.LabelRef("candidate"))
	build.ADDQ(operand.Imm(8), runs.Base)
	build.DECQ(left)
	build.JNZ(operand.LabelRef("run"))

	for i, sum := range sums {
		build.VMOVUPS(sum, group.Offset((len(agents)+i)*vectorBytes))
	}
	build.VZEROUPPER()
	build.RET()
	build.Generate()
}

// polynomial is the twin of pullAt. It overwrites u.
func polynomial(u reg.VecVirtual, row func(int) operand.Mem) reg.VecVirtual {
	build.VSUBPS(row(middleRow), u, u)
	u2 := product(u, u)
	four := func(i int) reg.VecVirtual {
		low, high := product(row(i+1), u), product(row(i+3), u)
		build.VADDPS(row(i), low, low)
		build.VADDPS(row(i+2), high, high)
		build.VMULPS(u2, high, high)
		build.VADDPS(high, low, low)
		return low
	}
	low, high := four(0), four(4)
	u4 := product(u2, u2)
	build.VADDPS(product(row(8), u4), high, high)
	build.VADDPS(product(high, u4), low, low)
	return low
}

func product(a operand.Op, b reg.VecVirtual) reg.VecVirtual {
	result := build.YMM()
	build.VMULPS(a, b, result)
	return result
}

func pointer(name string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(name), build.GP64())}
}
