// Command solver generates the AVX2 twins of prepareLane and solveLane.
// Run it with go generate ./kit/physics/internal/solver.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets and sizes of the types in solver.go.
const (
	lanes = 32

	batchA, batchB, batchAxes  = 0, lanes, 2 * lanes
	batchFriction, batchRadius = 11 * lanes, 12 * lanes
	batchFirst, batchPoints    = 13 * lanes, 13*lanes + 4
	batchSize                  = 14 * lanes

	rowA, rowB, rowMass, rowImpulse = 0, 3 * lanes, 6 * lanes, 7 * lanes
	rowGap, rowTotal, rowSize       = 8 * lanes, 9 * lanes, 10 * lanes

	bodyLinear, bodyInverseMass, bodyAngular = 0, 12, 16
)

type vector [3]operand.Op

// operation returns a function for an instruction. Operands may be in memory.
func operation(instruction func(...operand.Op)) func(x, y operand.Op) operand.Op {
	return func(x, y operand.Op) operand.Op {
		out := build.YMM()
		instruction(y, loaded(x), out)
		return out
	}
}

var (
	add, sub, mul, div = operation(build.VADDPS), operation(build.VSUBPS), operation(build.VMULPS), operation(build.VDIVPS)
	higher, lower      = operation(build.VMAXPS), operation(build.VMINPS)
)

func loaded(x operand.Op) operand.Op {
	if !operand.IsMem(x) {
		return x
	}
	out := build.YMM()
	build.VMOVUPS(x, out)
	return out
}

func zero() operand.Op {
	out := build.YMM()
	build.VMOVUPS(zeros, out)
	return out
}

func spilled(x operand.Op) operand.Mem {
	out := build.AllocLocal(lanes)
	build.VMOVUPS(x, out)
	return out
}

func vectorAt(m operand.Mem) vector { return vector{m, m.Offset(lanes), m.Offset(2 * lanes)} }

func dot(m operand.Mem, v vector) operand.Op { return inner(v, vectorAt(m)) }

func minus(v, w vector) vector { return vector{sub(v[0], w[0]), sub(v[1], w[1]), sub(v[2], w[2])} }

func turning(row operand.Mem, a, b vector) operand.Op {
	return sub(dot(row.Offset(rowB), b), dot(row.Offset(rowA), a))
}

// transposed swaps rows and columns within each half of four registers.
func transposed(in [4]operand.Op) (out [4]operand.Op) {
	low, high := operation(build.VUNPCKLPS), operation(build.VUNPCKHPS)
	first, second := operation(build.VUNPCKLPD), operation(build.VUNPCKHPD)
	a, b := low(in[0], in[1]), high(in[0], in[1])
	c, d := low(in[2], in[3]), high(in[2], in[3])
	return [4]operand.Op{first(a, c), second(a, c), first(b, d), second(b, d)}
}

// table is an array of bodies or frames, each of 1<<shift bytes.
type table struct {
	base  reg.Register
	shift operand.U8
}

func tableOf(param string, shift operand.U8) table {
	return table{build.Load(build.Param(param), build.GP64()), shift}
}

func bodyAt(bodies table, indices operand.Mem, lane int) reg.Register {
	at := build.GP64()
	build.MOVLQZX(indices.Offset(4*lane), at)
	build.SHLQ(bodies.shift, at)
	build.ADDQ(bodies.base, at)
	return at
}

// gather loads four floats of each of eight bodies.
func gather(bodies table, indices operand.Mem, offset int) (vector, operand.Op) {
	var pairs [4]operand.Op
	for i := range pairs {
		pair := build.YMM()
		build.VBROADCASTF128(operand.Mem{Base: bodyAt(bodies, indices, i), Disp: offset}, pair)
		build.VINSERTF128(operand.U8(1), operand.Mem{Base: bodyAt(bodies, indices, i+4), Disp: offset}, pair, pair)
		pairs[i] = pair
	}
	out := transposed(pairs)
	return vector(out[:3]), out[3]
}

// scatter stores eight bodies. Those without a mass are shared, and go to waste.
func scatter(bodies table, waste reg.Register, indices operand.Mem, linear vector, inverseMass operand.Op, angular vector, mobility operand.Op) {
	first := transposed([4]operand.Op{linear[0], linear[1], linear[2], inverseMass})
	second := transposed([4]operand.Op{angular[0], angular[1], angular[2], mobility})
	for lane := range 8 {
		at, whole := bodyAt(bodies, indices, lane), build.YMM()
		build.CMPL(operand.Mem{Base: at, Disp: bodyInverseMass}, operand.U8(0))
		build.CMOVQEQ(waste, at)
		build.VPERM2F128(operand.U8(0x20+0x11*(lane/4)), second[lane%4], first[lane%4], whole)
		build.VMOVUPS(whole, operand.Mem{Base: at})
	}
}

var zeros, ones, minusOnes operand.Mem

func constant(name string, value float32) operand.Mem {
	m := build.GLOBL(name, build.RODATA|build.NOPTR)
	for i := range 8 {
		build.DATA(4*i, operand.F32(value))
	}
	return m
}

// rowsAhead is how far ahead rows are fetched: three batches of one point.
const rowsAhead = 9 * rowSize

func prefetch(from operand.Mem, size int) {
	for offset := 0; offset < size; offset += 64 {
		build.PREFETCHT0(from.Offset(offset))
	}
}

// eachPoint repeats body for the rows of a batch's points, and returns the next row.
func eachPoint(label string, batch operand.Mem, rows reg.Register, body func(row operand.Mem)) operand.Mem {
	row, left := build.GP64(), build.GP32()
	build.MOVLQZX(batch.Offset(batchFirst), row)
	build.IMUL3Q(operand.U32(rowSize), row, row)
	build.ADDQ(rows, row)
	build.MOVL(batch.Offset(batchPoints), left)
	build.Label(label)
	body(operand.Mem{Base: row})
	build.ADDQ(operand.U32(rowSize), row)
	build.DECL(left)
	build.JNZ(operand.LabelRef(label))
	return operand.Mem{Base: row}
}

func main() {
	build.ConstraintExpr("!purego")
	zeros, ones, minusOnes = constant("zeros", 0), constant("ones", 1), constant("minusOnes", -1)
	prepare()
	solve()
	build.Generate()
}

func each(f func(i int) operand.Op) vector { return vector{f(0), f(1), f(2)} }

func (v vector) spilled() vector { return each(func(i int) operand.Op { return spilled(v[i]) }) }

func (v vector) store(at operand.Mem) {
	for i, to := range vectorAt(at) {
		build.VMOVUPS(loaded(v[i]), to)
	}
}

func inner(v, w vector) operand.Op {
	return add(add(mul(v[0], w[0]), mul(v[1], w[1])), mul(v[2], w[2]))
}

func cross(v, w vector) vector {
	return each(func(i int) operand.Op { return sub(mul(v[(i+1)%3], w[(i+2)%3]), mul(v[(i+2)%3], w[(i+1)%3])) })
}

func endBatch(batch operand.Mem, n reg.Register) {
	build.ADDQ(operand.U32(batchSize), batch.Base)
	build.DECQ(n)
	build.JNZ(operand.LabelRef("batch"))
	build.VZEROUPPER()
	build.RET()
}

// side is one body of each contact, on the stack.
type side struct {
	indices               operand.Mem
	centre, linear, spin  vector
	principal             [3]vector
	inverseMass, mobility operand.Op
	turn                  vector
}

func loadSide(velocities, frames table, indices operand.Mem) *side {
	s := &side{indices: indices}
	load := func(from table, offset int) (vector, operand.Op) {
		v, fourth := gather(from, indices, offset)
		return v.spilled(), spilled(fourth)
	}
	s.centre, _ = load(frames, 0)
	for i := range s.principal {
		s.principal[i], _ = load(frames, 16*(i+1))
		s.turn[i] = spilled(zero())
	}
	s.linear, s.inverseMass = load(velocities, bodyLinear)
	s.spin, s.mobility = load(velocities, bodyAngular)
	return s
}

// fill stores the side's lever for a torque, and returns the square of its length.
func (s *side) fill(at, impulse operand.Mem, torque vector) operand.Op {
	lever := each(func(i int) operand.Op { return inner(torque, s.principal[i]) })
	lever.store(at)
	for i := range lever {
		build.VMOVUPS(add(mul(lever[i], impulse), s.turn[i]), s.turn[i])
	}
	return inner(lever, lever)
}

func (s *side) apply(velocities table, waste reg.Register, push vector, sign func(x, y operand.Op) operand.Op) {
	linear := each(func(i int) operand.Op { return sign(s.linear[i], mul(push[i], s.inverseMass)) })
	spin := each(func(i int) operand.Op { return sign(s.spin[i], s.turn[i]) })
	scatter(velocities, waste, s.indices, linear, s.inverseMass, spin, ones)
}

func prepare() {
	build.TEXT("prepareAVX2", 0, "func(batches *int32, n int, rows, velocities, frames *float32)")
	build.Pragma("noescape")
	batch, n := operand.Mem{Base: build.Load(build.Param("batches"), build.GP64())}, build.Load(build.Param("n"), build.GP64())
	rows, velocities, frames, waste := build.Load(build.Param("rows"), build.GP64()), tableOf("velocities", 5), tableOf("frames", 6), build.GP64()
	build.LEAQ(build.AllocLocal(lanes), waste)
	normal, across, along := vectorAt(batch.Offset(batchAxes)), batch.Offset(batchAxes+3*lanes), batch.Offset(batchAxes+6*lanes)

	build.Label("batch")
	prefetch(batch.Offset(2*batchSize), batchSize)
	a, b := loadSide(velocities, frames, batch.Offset(batchA)), loadSide(velocities, frames, batch.Offset(batchB))
	between, linear, load := minus(b.centre, a.centre).spilled(), spilled(add(a.inverseMass, b.inverseMass)), zero()
	fill := func(row operand.Mem, torqueA, torqueB vector) operand.Op {
		ofA := mul(a.fill(row.Offset(rowA), row.Offset(rowImpulse), torqueA), a.mobility)
		return add(ofA, b.fill(row.Offset(rowB), row.Offset(rowImpulse), torqueB))
	}
	fillAlong := func(row operand.Mem, arm, axis vector) operand.Op {
		return fill(row, cross(each(func(i int) operand.Op { return add(arm[i], between[i]) }), axis), cross(arm, axis))
	}
	row := eachPoint("point", batch, rows, func(row operand.Mem) {
		prefetch(row.Offset(rowsAhead), rowSize)
		build.VMOVUPS(div(ones, add(fillAlong(row, vectorAt(row.Offset(rowB)), normal), linear)), row.Offset(rowMass))
		build.VMOVUPS(zero(), row.Offset(rowTotal))
		build.VADDPS(row.Offset(rowImpulse), load, load)
	})

	prefetch(row.Offset(rowsAhead), 2*rowSize)

	build.Comment("The tangents, and friction along them.")
	friction, sign := each(func(i int) operand.Op { return loaded(vectorAt(across)[i]) }), build.YMM()
	build.VBLENDVPS(loaded(normal[2]), minusOnes, loaded(ones), sign)
	scale := div(ones, add(sign, normal[2]))
	x, y := mul(scale, normal[0]), mul(scale, normal[1])
	vector{sub(mul(x, normal[0]), sign), mul(x, normal[1]), normal[0]}.store(across)
	vector{mul(x, normal[1]), sub(mul(y, normal[1]), sign), normal[1]}.store(along)
	second, twist := row.Offset(rowSize), row.Offset(2*rowSize)
	build.VMOVUPS(dot(across, friction), row.Offset(rowImpulse))
	build.VMOVUPS(dot(along, friction), second.Offset(rowImpulse))
	arm := each(func(i int) operand.Op { return spilled(loaded(vectorAt(row.Offset(rowB))[i])) })
	build.VMOVUPS(div(ones, add(higher(fillAlong(row, arm, vectorAt(across)), fillAlong(second, arm, vectorAt(along))), linear)), row.Offset(rowMass))
	build.CMPL(batch.Offset(batchPoints), operand.U8(1))
	build.JEQ(operand.LabelRef("apply"))
	prefetch(twist.Offset(rowsAhead), rowSize)
	build.VMOVUPS(div(ones, fill(twist, normal, normal)), twist.Offset(rowMass))

	build.Label("apply")
	push := each(func(i int) operand.Op {
		return add(add(mul(load, normal[i]), mul(vectorAt(across)[i], row.Offset(rowImpulse))), mul(vectorAt(along)[i], second.Offset(rowImpulse)))
	})
	a.apply(velocities, waste, push, sub)
	b.apply(velocities, waste, push, add)
	endBatch(batch, n)
}

func solve() {
	build.TEXT("solveAVX2", 0, "func(batches *int32, n int, rows, velocities, moves, pass *float32)")
	build.Pragma("noescape")
	batch, n := operand.Mem{Base: build.Load(build.Param("batches"), build.GP64())}, build.Load(build.Param("n"), build.GP64())
	rows, velocities, moves := build.Load(build.Param("rows"), build.GP64()), tableOf("velocities", 5), tableOf("moves", 5)
	var pass [5]operand.Mem
	for i, from := 0, build.Load(build.Param("pass"), build.GP64()); i < len(pass); i++ {
		value := build.YMM()
		build.VBROADCASTSS(operand.Mem{Base: from, Disp: 4 * i}, value)
		pass[i] = spilled(value)
	}
	rate, spring, push, stiffness, moved := pass[0], pass[1], pass[2], pass[3], pass[4]
	waste := build.GP64()
	build.LEAQ(build.AllocLocal(lanes), waste)
	indicesA, indicesB := batch.Offset(batchA), batch.Offset(batchB)
	normal, across, along := batch.Offset(batchAxes), batch.Offset(batchAxes+3*lanes), batch.Offset(batchAxes+6*lanes)

	build.Label("batch")
	prefetch(batch.Offset(2*batchSize), batchSize)
	build.CMPL(moved, operand.U8(0))
	build.JEQ(operand.LabelRef("velocities"))
	build.Comment("The gaps, now that the bodies have moved.")
	movedA, _ := gather(moves, indicesA, bodyLinear)
	movedB, _ := gather(moves, indicesB, bodyLinear)
	parted := dot(normal, minus(movedB, movedA))
	movedA, _ = gather(moves, indicesA, bodyAngular)
	movedB, _ = gather(moves, indicesB, bodyAngular)
	eachPoint("gap", batch, rows, func(row operand.Mem) {
		build.VMOVUPS(add(add(row.Offset(rowGap), parted), turning(row, movedA, movedB)), row.Offset(rowGap))
	})

	build.Label("velocities")
	linearA, inverseA := gather(velocities, indicesA, bodyLinear)
	linearB, inverseB := gather(velocities, indicesB, bodyLinear)
	slip := minus(linearB, linearA)
	for i := range 3 {
		linearA[i], linearB[i] = spilled(linearA[i]), spilled(linearB[i])
	}
	inverses := spilled(add(inverseA, inverseB))
	inverseA, inverseB = spilled(inverseA), spilled(inverseB)
	parting, slipAcross, slipAlong := dot(normal, slip), spilled(dot(across, slip)), spilled(dot(along, slip))
	spinA, mobility := gather(velocities, indicesA, bodyAngular)
	mobility = spilled(mobility)
	spinB, _ := gather(velocities, indicesB, bodyAngular)
	settle := func(row operand.Mem, impulse operand.Op) operand.Op {
		change := sub(impulse, row.Offset(rowImpulse))
		build.VMOVUPS(impulse, row.Offset(rowImpulse))
		ofA := mul(change, mobility)
		for i := range 3 {
			build.VSUBPS(mul(ofA, vectorAt(row.Offset(rowA))[i]), spinA[i], spinA[i])
			build.VADDPS(mul(change, vectorAt(row.Offset(rowB))[i]), spinB[i], spinB[i])
		}
		return change
	}

	pushed, load := zero(), zero()
	row := eachPoint("point", batch, rows, func(row operand.Mem) {
		prefetch(row.Offset(rowsAhead), rowSize)
		gap, open, bias, share := loaded(row.Offset(rowGap)), build.YMM(), build.YMM(), build.YMM()
		build.VCMPPS(operand.U8(0x1e), zeros, gap, open)
		build.VBLENDVPS(open, mul(gap, rate), higher(mul(gap, spring), push), bias)
		build.VBLENDVPS(open, ones, loaded(stiffness), share)
		speed := add(add(parting, turning(row, spinA, spinB)), bias)
		impulse := higher(mul(sub(row.Offset(rowImpulse), mul(speed, row.Offset(rowMass))), share), zeros)
		build.VMOVUPS(add(mul(impulse, moved), row.Offset(rowTotal)), row.Offset(rowTotal))
		build.VADDPS(impulse, load, load)
		change := settle(row, impulse)
		build.VADDPS(mul(change, inverses), parting, parting)
		build.VADDPS(change, pushed, pushed)
	})
	prefetch(row.Offset(rowsAhead), 2*rowSize)
	limit := mul(load, batch.Offset(batchFriction))
	build.CMPL(batch.Offset(batchPoints), operand.U8(1))
	build.JEQ(operand.LabelRef("sliding"))
	twist, most := row.Offset(2*rowSize), mul(limit, batch.Offset(batchRadius))
	prefetch(twist.Offset(rowsAhead), rowSize)
	impulse := sub(twist.Offset(rowImpulse), mul(turning(twist, spinA, spinB), twist.Offset(rowMass)))
	settle(twist, higher(lower(impulse, most), sub(zeros, most)))

	build.Label("sliding")
	slide := func(own operand.Mem, slip operand.Op) operand.Op {
		return sub(own.Offset(rowImpulse), mul(add(turning(own, spinA, spinB), slip), row.Offset(rowMass)))
	}
	first, second, length := slide(row, slipAcross), slide(row.Offset(rowSize), slipAlong), build.YMM()
	build.VSQRTPS(add(mul(first, first), mul(second, second)), length)
	share := lower(div(limit, length), ones)
	first = settle(row, mul(first, share))
	second = settle(row.Offset(rowSize), mul(second, share))
	var total vector
	for i := range total {
		total[i] = add(add(mul(pushed, vectorAt(normal)[i]), mul(first, vectorAt(across)[i])), mul(second, vectorAt(along)[i]))
	}
	for i := range total {
		build.VMOVUPS(sub(linearA[i], mul(total[i], inverseA)), linearA[i])
		linearB[i] = add(mul(total[i], inverseB), linearB[i])
	}
	scatter(velocities, waste, indicesB, linearB, inverseB, spinB, ones)
	scatter(velocities, waste, indicesA, linearA, inverseA, spinA, ones)
	endBatch(batch, n)
}
