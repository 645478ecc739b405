// Command resample generates the AVX2 twin of the mixer's addPortable. Run it with
// go generate ./kit/audio/internal/resample.
//
// Invariant: each lane does the operations of the portable twin, in the same
// order, and never a fused multiply-add. The caller has checked all bounds.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of a Ramp.
const rampFrom, rampSlope, rampAt = 0, 8, 16

// A reader walks a channel, eight outputs at a time.
type reader struct {
	samples, position, stride, shift, index reg.Register
	// These are the fraction of each lane's position, and that of eight strides.
	fractions, advance reg.Register
	tiny, three        operand.Mem
}

// terms is the spline of eight outputs.
type terms struct{ t, b, span, square, cubic reg.Register }

func main() {
	lanes := table("lanes", func(lane int) operand.Constant { return operand.U32(lane) })
	half, eight := splat("half", 0.5), splat("eight", 8)
	r := reader{tiny: splat("tiny", 0x1p-24), three: splat("three", 3), shift: build.GP64(), index: build.GP64()}

	build.ConstraintExpr("!purego")
	build.TEXT("addAVX2", build.NOSPLIT, "func(left, right, samples *float32, n int, position, stride uint64, ramp *float32)")
	build.Doc("addAVX2 does n outputs, a positive multiple of 8. ramp is the start of a Ramp.")
	build.Pragma("noescape")
	done, last, ramp := build.GP64(), param("n"), operand.Mem{Base: param("ramp")}
	sides := [2]operand.Mem{{Base: param("left"), Index: done, Scale: 4}, {Base: param("right"), Index: done, Scale: 4}}
	r.samples, r.position, r.stride = param("samples"), param("position"), param("stride")
	build.MOVQ(operand.U32(32), r.shift)
	build.XORQ(done, done)
	build.SUBQ(operand.U8(8), last)

	var from, slope [2]operand.Mem
	for side := range sides {
		from[side], slope[side] = spread(ramp.Offset(rampFrom+4*side)), spread(ramp.Offset(rampSlope+4*side))
	}
	at, slopes := build.YMM(), build.GP64()
	build.VPBROADCASTD(ramp.Offset(rampAt), at)
	build.VPADDD(lanes, at, at)
	build.VCVTDQ2PS(at, at)
	build.MOVQ(ramp.Offset(rampSlope), slopes)

	r.fractions, r.advance = lowWords(r.position), lowWords(r.stride)
	build.VPADDD(apply(build.VPMULLD, r.advance, lanes), r.fractions, r.fractions)
	build.VPSLLD(operand.U8(3), r.advance, r.advance)

	build.Comment("The way from a load to its sum is longer than a CPU looks ahead. So each",
		"round prepares the next eight outputs while it finishes the present ones.")
	near := [4]reg.VecVirtual{build.YMM(), build.YMM(), build.YMM(), build.YMM()}
	s := terms{build.YMM(), build.YMM(), build.YMM(), build.YMM(), build.YMM()}
	r.gather(near)
	r.fit(near, s)

	build.Label("loop")
	build.CMPQ(done, last)
	build.JAE(operand.LabelRef("finish"))
	r.gather(near)
	build.Comment("This is about what the voice reads in the next block. A prefetch cannot fault.")
	build.PREFETCHT1(r.around().Offset(4100))

	build.Label("finish")
	curve := add(mul(add(mul(s.cubic, s.t), s.square), s.t), s.span)
	value := add(mul(curve, mul(s.t, half)), s.b)
	r.fit(near, s)
	mix := func(gain func(side int) operand.Op) {
		for side, out := range sides {
			build.VMOVUPS(add(mul(value, gain(side)), out), out)
		}
	}
	again := func() {
		build.ADDQ(operand.U8(8), done)
		build.CMPQ(done, last)
		build.JBE(operand.LabelRef("loop"))
		build.VZEROUPPER()
		build.RET()
	}
	build.TESTQ(slopes, slopes)
	build.JNZ(operand.LabelRef("glide"))
	mix(func(side int) operand.Op { return from[side] })
	again()

	build.Label("glide")
	mix(func(side int) operand.Op { return add(mul(at, slope[side]), from[side]) })
	build.VADDPS(eight, at, at)
	again()
	build.Generate()
}

// around is the four samples around the index.
func (r *reader) around() operand.Mem {
	return operand.Mem{Base: r.samples, Index: r.index, Scale: 4, Disp: -4}
}

// gather loads a, b, c and d of the next eight outputs. A load for each output
// and a transpose cost less than gathers do.
func (r *reader) gather(near [4]reg.VecVirtual) {
	for lane := range 8 {
		build.SHRXQ(r.shift, r.position, r.index)
		build.ADDQ(r.stride, r.position)
		if row := near[lane%4]; lane < 4 {
			build.VBROADCASTF128(r.around(), row)
		} else {
			build.VINSERTF128(operand.U8(1), r.around(), row, row)
		}
	}
	var pairs [2][2]reg.Register
	for i, unpack := range []func(...operand.Op){build.VUNPCKLPS, build.VUNPCKHPS} {
		pairs[i] = [2]reg.Register{apply(unpack, near[0], near[1]), apply(unpack, near[2], near[3])}
	}
	for i, pair := range pairs {
		build.VSHUFPS(operand.U8(0x44), pair[1], pair[0], near[2*i])
		build.VSHUFPS(operand.U8(0xee), pair[1], pair[0], near[2*i+1])
	}
}

// fit turns gathered samples into the terms of their spline.
func (r *reader) fit(near [4]reg.VecVirtual, s terms) {
	a, b, c, d := near[0], near[1], near[2], near[3]
	build.VPSRLD(operand.U8(8), r.fractions, s.t)
	build.VPADDD(r.advance, r.fractions, r.fractions)
	build.VCVTDQ2PS(s.t, s.t)
	build.VMULPS(r.tiny, s.t, s.t)
	build.VMOVAPS(b, s.b)
	rise := sub(c, b)
	build.VSUBPS(a, c, s.span)
	build.VSUBPS(a, d, s.cubic)
	build.VSUBPS(mul(rise, r.three), s.cubic, s.cubic)
	build.VSUBPS(s.cubic, sub(add(rise, rise), s.span), s.square)
}

// apply returns an instruction's result for x and y, as in x - y. Only y may be in memory.
func apply(instruction func(...operand.Op), x, y operand.Op) reg.Register {
	out := build.YMM()
	instruction(y, x, out)
	return out
}

func add(x, y operand.Op) reg.Register { return apply(build.VADDPS, x, y) }
func sub(x, y operand.Op) reg.Register { return apply(build.VSUBPS, x, y) }
func mul(x, y operand.Op) reg.Register { return apply(build.VMULPS, x, y) }

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// spread copies a float to eight lanes in the frame.
func spread(float operand.Mem) operand.Mem {
	wide, local := build.YMM(), build.AllocLocal(32)
	build.VBROADCASTSS(float, wide)
	build.VMOVUPS(wide, local)
	return local
}

// lowWords returns the low 32 bits of a register in every lane.
func lowWords(from reg.Register) reg.Register {
	out := build.YMM()
	build.VMOVQ(from, out.AsX())
	build.VPBROADCASTD(out.AsX(), out)
	return out
}

func table(name string, word func(lane int) operand.Constant) operand.Mem {
	data := build.GLOBL(name, build.RODATA|build.NOPTR)
	for lane := range 8 {
		build.DATA(4*lane, word(lane))
	}
	return data
}

func splat(name string, value float32) operand.Mem {
	return table(name, func(int) operand.Constant { return operand.U32(math.Float32bits(value)) })
}
