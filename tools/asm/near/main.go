// Command near generates the AVX2 twin of siftPortable.
// Run it with go generate ./kit/physics/internal/near.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func main() {
	build.ConstraintExpr("!purego")
	build.TEXT("siftAVX2", build.NOSPLIT, "func(found, runs *int32, n int, x, y, z, reach, own *float32, setBits *uint8) int")
	build.Pragma("noescape")
	at, left, count := build.GP64(), build.GP64(), build.GP64()
	var columns, own [4]operand.Op
	ball := operand.Mem{Base: build.Load(build.Param("own"), build.GP64())}
	for i := range own {
		own[i] = build.YMM()
		build.VBROADCASTSS(ball.Offset(4*i), own[i])
	}
	for i, name := range []string{"x", "y", "z", "reach"} {
		columns[i] = operand.Mem{Base: build.Load(build.Param(name), build.GP64()), Index: at, Scale: 4}
	}
	found, setBits := build.Load(build.Param("found"), build.GP64()), build.Load(build.Param("setBits"), build.GP64())
	run, n := operand.Mem{Base: build.Load(build.Param("runs"), build.GP64())}, build.Load(build.Param("n"), build.GP64())
	build.XORQ(count, count)

	build.Label("run")
	build.MOVLQZX(run, at)
	build.MOVLQZX(run.Offset(4), left)
	build.SUBQ(at, left)

	build.Label("eight")
	squared, both := build.YMM(), build.YMM()
	for i := range 3 {
		between := squared
		if i > 0 {
			between = build.YMM()
		}
		build.VSUBPS(columns[i], own[i], between)
		if build.VMULPS(between, between, between); i > 0 {
			build.VADDPS(between, squared, squared)
		}
	}
	build.VADDPS(columns[3], own[3], both)
	build.VMULPS(both, both, both)
	build.VSUBPS(both, squared, squared)

	build.Comment("The lanes that overlap, and are within the run.")
	mask, lanes := build.GP64(), build.GP64()
	build.VMOVMSKPS(squared, mask.As32())
	build.MOVQ(operand.U32(8), lanes)
	build.CMPQ(left, lanes)
	build.CMOVQLT(left, lanes)
	build.BZHIQ(lanes, mask, mask)
	places, first := build.YMM(), build.YMM()
	build.VPMOVZXBD(operand.Mem{Base: setBits, Index: mask, Scale: 8}, places)
	build.VMOVD(at.As32(), first.AsX())
	build.VPBROADCASTD(first.AsX(), first)
	build.VPADDD(first, places, places)
	build.VMOVDQU(places, operand.Mem{Base: found, Index: count, Scale: 4})
	build.POPCNTQ(mask, mask)
	build.ADDQ(mask, count)
	build.ADDQ(operand.U8(8), at)
	build.SUBQ(operand.U8(8), left)
	build.JG(operand.LabelRef("eight"))
	build.ADDQ(operand.U8(8), run.Base)
	build.DECQ(n)
	build.JNZ(operand.LabelRef("run"))
	build.Store(count, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
	build.Generate()
}
