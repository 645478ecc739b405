//go:build ignore

// Generate writes the AVX2 twin of siftPortable. It runs in the module of tools/asm.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	ConstraintExpr("!purego")
	TEXT("siftAVX2", NOSPLIT, "func(found, runs *int32, n int, x, y, z, reach, own *float32, setBits *uint8) int")
	Pragma("noescape")
	at, left, count := GP64(), GP64(), GP64()
	var columns, own [4]Op
	ball := Mem{Base: Load(Param("own"), GP64())}
	for i := range own {
		own[i] = YMM()
		VBROADCASTSS(ball.Offset(4*i), own[i])
	}
	for i, name := range []string{"x", "y", "z", "reach"} {
		columns[i] = Mem{Base: Load(Param(name), GP64()), Index: at, Scale: 4}
	}
	found, setBits := Load(Param("found"), GP64()), Load(Param("setBits"), GP64())
	run, n := Mem{Base: Load(Param("runs"), GP64())}, Load(Param("n"), GP64())
	XORQ(count, count)

	Label("run")
	MOVLQZX(run, at)
	MOVLQZX(run.Offset(4), left)
	SUBQ(at, left)

	Label("eight")
	squared, both := YMM(), YMM()
	for i := range 3 {
		between := squared
		if i > 0 {
			between = YMM()
		}
		VSUBPS(columns[i], own[i], between)
		if VMULPS(between, between, between); i > 0 {
			VADDPS(between, squared, squared)
		}
	}
	VADDPS(columns[3], own[3], both)
	VMULPS(both, both, both)
	VSUBPS(both, squared, squared)

	Comment("The lanes that overlap, and are within the run.")
	mask, lanes := GP64(), GP64()
	VMOVMSKPS(squared, mask.As32())
	MOVQ(U32(8), lanes)
	CMPQ(left, lanes)
	CMOVQLT(left, lanes)
	BZHIQ(lanes, mask, mask)
	places, first := YMM(), YMM()
	VPMOVZXBD(Mem{Base: setBits, Index: mask, Scale: 8}, places)
	VMOVD(at.As32(), first.AsX())
	VPBROADCASTD(first.AsX(), first)
	VPADDD(first, places, places)
	VMOVDQU(places, Mem{Base: found, Index: count, Scale: 4})
	POPCNTQ(mask, mask)
	ADDQ(mask, count)
	ADDQ(U8(8), at)
	SUBQ(U8(8), left)
	JG(LabelRef("eight"))
	ADDQ(U8(8), run.Base)
	DECQ(n)
	JNZ(LabelRef("run"))
	Store(count, ReturnIndex(0))
	VZEROUPPER()
	RET()
	Generate()
}
