// Command gravity generates the AVX2 kernel of examples/nbody. Run it with
// go generate ./examples/nbody.
//
// Invariant: each lane holds one target and does the operations of the portable
// twin on it, in the same order, and never a fused multiply-add.
//
// Operands are in Go's order: VSUBPD(b, a, c) sets c = a - b.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	floatBytes = 8
	rowBytes   = 4 * floatBytes // a Body (x, y, z, mass) or a Field (x, y, z, depth)
	notEqual   = 4              // the VCMPPD predicate that is also true of NaN, like Go's !=
)

// quad is four registers: four rows, or the four columns of those rows.
type quad [4]reg.VecVirtual

func newQuad() quad { return quad{build.YMM(), build.YMM(), build.YMM(), build.YMM()} }

func main() {
	build.ConstraintExpr("!purego")
	build.TEXT("attractFour", build.NOSPLIT, "func(fields, targets, sources *float64, count int)")
	build.Doc("attractFour sets the fields at four targets from count sources, at least one.")
	build.Pragma("noescape")
	fields, targets, source := pointer("fields"), pointer("targets"), pointer("sources")
	left := build.Load(build.Param("count"), build.GP64())

	rows, sums, zero := newQuad(), newQuad(), build.YMM()
	build.VXORPD(zero, zero, zero)
	for i := range rows {
		build.VMOVUPD(targets.Offset(i*rowBytes), rows[i])
		build.VMOVAPD(zero, sums[i])
	}
	positions := transpose(rows)

	build.Label("next")
	attract(sums, positions, source, zero)
	build.ADDQ(operand.Imm(rowBytes), source.Base)
	build.DECQ(left)
	build.JNZ(operand.LabelRef("next"))

	for i, row := range transpose(sums) {
		build.VMOVUPD(row, fields.Offset(i*rowBytes))
	}
	build.VZEROUPPER()
	build.RET()
	build.Generate()
}

// attract adds the field of one source to the sums of four targets.
func attract(sums, positions quad, source operand.Mem, zero reg.VecVirtual) {
	offsets := newQuad()
	for axis := range 3 {
		build.VBROADCASTSD(source.Offset(axis*floatBytes), offsets[axis])
		build.VSUBPD(positions[axis], offsets[axis], offsets[axis])
	}
	squared, scratch, pull := offsets[3], build.YMM(), build.YMM()
	build.VMULPD(offsets[0], offsets[0], squared)
	for _, offset := range offsets[1:3] {
		build.VMULPD(offset, offset, scratch)
		build.VADDPD(scratch, squared, squared)
	}

	// pull = mass / distance³, or 0 at no distance.
	build.VSQRTPD(squared, scratch)
	build.VMULPD(squared, scratch, scratch)
	build.VBROADCASTSD(source.Offset(3*floatBytes), pull)
	build.VDIVPD(scratch, pull, pull)
	build.VCMPPD(operand.Imm(notEqual), zero, squared, scratch)
	build.VANDPD(scratch, pull, pull)

	// The offsets give the acceleration, and the squared distance the depth.
	for i, offset := range offsets {
		build.VMULPD(pull, offset, offset)
		build.VADDPD(offset, sums[i], sums[i])
	}
}

func transpose(in quad) quad {
	pairs, out := newQuad(), newQuad()
	for i := 0; i < 4; i += 2 {
		build.VUNPCKLPD(in[i+1], in[i], pairs[i])
		build.VUNPCKHPD(in[i+1], in[i], pairs[i+1])
	}
	for i := range 2 {
		build.VPERM2F128(operand.Imm(0x20), pairs[i+2], pairs[i], out[i])
		build.VPERM2F128(operand.Imm(0x31), pairs[i+2], pairs[i], out[i+2])
	}
	return out
}

func pointer(name string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(name), build.GP64())}
}
