package main

// The kernels in this file take whole blocks only. They return the number of
// elements done, and the portable twin finishes the rest.

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sumLanes must equal the constant of that name in linalg.
const sumLanes = 32

// blocks runs body on each whole block, and sets the function's result.
func (p precision) blocks(stride int, columns []operand.Mem, body func()) {
	left := build.Load(build.Param("n"), build.GP64())
	p.loop(left, stride, columns, body)
	done := build.Load(build.Param("n"), build.GP64())
	build.SUBQ(left, done)
	build.Store(done, build.ReturnIndex(0))
}

func sum(p precision) {
	p.begin("sum", "func(lanes, src *F, n int) int")
	lanes, src := pointer("lanes"), pointer("src")
	totals := make([]reg.VecVirtual, sumLanes/p.lanes())
	for i := range totals {
		totals[i] = build.YMM()
		p.vector.move(lanes.Offset(i*vectorBytes), totals[i])
	}
	p.blocks(sumLanes, []operand.Mem{src}, func() {
		for i, total := range totals {
			p.vector.add(src.Offset(i*vectorBytes), total, total)
		}
	})
	for i, total := range totals {
		p.vector.move(total, lanes.Offset(i*vectorBytes))
	}
	end()
}

// transform takes three registers of packed points at a time. As three and the
// number of lanes share no factor, each lane holds an x in one register, a y in
// another and a z in the third. So blends alone collect each axis, and rotating
// y by one lane and z by two lines up the coordinates of each point.
func transform(p precision) {
	p.begin("transform", "func(dst, src *F, n int, matrix *F) int")
	dst, src, matrix := pointer("dst"), pointer("src"), pointer("matrix")

	// Twelve entries, each across a whole register, are too many to keep in registers.
	entries := build.AllocLocal(12 * vectorBytes)
	entry := func(column, row int) operand.Mem { return entries.Offset((column*3 + row) * vectorBytes) }
	for column := range 4 {
		for row := range 3 {
			v := build.YMM()
			p.broadcast(matrix.Offset((column*4+row)*p.size), v)
			p.vector.move(v, entry(column, row))
		}
	}
	lineUpY, lineUpZ, restoreY, restoreZ := p.rotation(1), p.rotation(2), p.rotation(-1), p.rotation(-2)

	p.blocks(3*p.lanes(), []operand.Mem{dst, src}, func() {
		var in, out [3]reg.VecVirtual
		for axis := range in {
			in[axis] = build.YMM()
			p.vector.move(src, in[axis])
			p.blend(p.lanesOf(axis, 1), src.Offset(vectorBytes), in[axis], in[axis])
			p.blend(p.lanesOf(axis, 2), src.Offset(2*vectorBytes), in[axis], in[axis])
		}
		lineUpY(in[1])
		lineUpZ(in[2])
		for row := range out {
			out[row] = build.YMM()
			p.vector.mul(entry(0, row), in[0], out[row])
			for column := 1; column < 3; column++ {
				product := build.YMM()
				p.vector.mul(entry(column, row), in[column], product)
				p.vector.add(product, out[row], out[row])
			}
			p.vector.add(entry(3, row), out[row], out[row])
		}
		restoreY(out[1])
		restoreZ(out[2])
		for register := range 3 {
			packed := build.YMM()
			p.blend(p.lanesOf(1, register), out[1], out[0], packed)
			p.blend(p.lanesOf(2, register), out[2], packed, packed)
			p.vector.move(packed, dst.Offset(register*vectorBytes))
		}
	})
	end()
}

// lanesOf is the mask of the lanes that hold an axis in one register of a block.
func (p precision) lanesOf(axis, register int) operand.U8 {
	var mask operand.U8
	for lane := range p.lanes() {
		if (register*p.lanes()+lane)%3 == axis {
			mask |= 1 << lane
		}
	}
	return mask
}

// rotation returns a function that gives lane i of a register the value of
// lane i+by, wrapping around.
func (p precision) rotation(by int) func(reg.VecVirtual) {
	from := func(lane int) int { return (lane + by + p.lanes()) % p.lanes() }
	if p.size == 8 {
		order := operand.U8(from(0) | from(1)<<2 | from(2)<<4 | from(3)<<6)
		return func(v reg.VecVirtual) { build.VPERMPD(order, v, v) }
	}
	table := build.GLOBL(fmt.Sprint("rotate", from(0)), build.RODATA|build.NOPTR)
	for lane := range p.lanes() {
		build.DATA(lane*4, operand.U32(from(lane)))
	}
	order := build.YMM()
	build.VMOVDQU(table, order)
	return func(v reg.VecVirtual) { build.VPERMPS(v, order, v) }
}
