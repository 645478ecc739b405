package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unroll is the number of registers that a turn of the main loop fills.
const unroll = 8

// elementwise covers the n elements of the columns and ends the function: in
// unrolled blocks, then by single registers, then one by one. The body works at
// a byte offset into the columns, with x as its scratch register.
func (p precision) elementwise(columns []operand.Mem, body func(op arithmetic, x reg.Register, at int)) {
	left := build.Load(build.Param("n"), build.GP64())
	for _, registers := range []int{unroll, 1} {
		p.loop(left, registers*p.lanes(), columns, func() {
			for i := range registers {
				body(p.vector, build.YMM(), i*vectorBytes)
			}
		})
	}
	p.loop(left, 1, columns, func() { body(p.scalar, build.XMM(), 0) })
	end()
}

func add(p precision) {
	p.begin("add", "func(dst, src *F, n int)")
	dst, src := pointer("dst"), pointer("src")
	p.elementwise([]operand.Mem{dst, src}, func(op arithmetic, x reg.Register, at int) {
		op.move(dst.Offset(at), x)
		op.add(src.Offset(at), x, x)
		op.move(x, dst.Offset(at))
	})
}

func scale(p precision) {
	p.begin("scale", "func(dst *F, n int, scale F)")
	dst, factor := pointer("dst"), p.splat("scale")
	p.elementwise([]operand.Mem{dst}, func(op arithmetic, x reg.Register, at int) {
		op.mul(dst.Offset(at), op.view(factor), x)
		op.move(x, dst.Offset(at))
	})
}

func axpy(p precision) {
	p.begin("axpy", "func(dst, src *F, n int, scale F)")
	dst, src, factor := pointer("dst"), pointer("src"), p.splat("scale")
	p.elementwise([]operand.Mem{dst, src}, func(op arithmetic, x reg.Register, at int) {
		op.mul(src.Offset(at), op.view(factor), x)
		op.add(dst.Offset(at), x, x)
		op.move(x, dst.Offset(at))
	})
}

func clamp(p precision) {
	p.begin("clamp", "func(dst *F, n int, low, high F)")
	dst, low, high := pointer("dst"), p.splat("low"), p.splat("high")
	p.elementwise([]operand.Mem{dst}, func(op arithmetic, x reg.Register, at int) {
		// On a tie or a NaN, both instructions yield their first operand.
		op.max(dst.Offset(at), op.view(low), x)
		op.min(x, op.view(high), x)
		op.move(x, dst.Offset(at))
	})
}

func integrate(p precision) {
	p.begin("integrate", "func(position, velocity, acceleration *F, n int, step F)")
	position, velocity, acceleration := pointer("position"), pointer("velocity"), pointer("acceleration")
	step := p.splat("step")
	p.elementwise([]operand.Mem{position, velocity, acceleration}, func(op arithmetic, x reg.Register, at int) {
		op.mul(acceleration.Offset(at), op.view(step), x)
		op.add(velocity.Offset(at), x, x)
		op.move(x, velocity.Offset(at))
		op.mul(x, op.view(step), x)
		op.add(position.Offset(at), x, x)
		op.move(x, position.Offset(at))
	})
}
