package solver

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// Frame is where a body is, and how it resists turning.
type Frame struct {
	Centre linalg.Vec4
	// Principal is the axes of inertia, each over the square root of its moment.
	// It leads from the basis of [Body.Angular] to the world's.
	Principal [3]linalg.Vec4
}

// Lever takes a torque into the body's basis.
func (f *Frame) Lever(torque linalg.Vec3) linalg.Vec3 {
	return linalg.Vec3{X: f.Principal[0].XYZ().Dot(torque), Y: f.Principal[1].XYZ().Dot(torque), Z: f.Principal[2].XYZ().Dot(torque)}
}

// World takes an Angular out of the body's basis.
func (f *Frame) World(angular linalg.Vec3) linalg.Vec3 {
	return f.Principal[0].XYZ().Times(angular.X).PlusScaled(f.Principal[1].XYZ(), angular.Y).PlusScaled(f.Principal[2].XYZ(), angular.Z)
}

// Tangents completes a normal to a basis with no branch, as in Duff and others,
// "Building an Orthonormal Basis, Revisited" (2017).
func Tangents(n linalg.Vec3) (across, along linalg.Vec3) {
	sign := math.Float32frombits(math.Float32bits(1) | math.Float32bits(n.Z)&(1<<31))
	scale := 1 / (sign + n.Z)
	x, y := float32(n.X*scale), float32(n.Y*scale)
	across = linalg.Vec3{X: float32(x*n.X) - sign, Y: float32(x * n.Y), Z: n.X}
	return across, linalg.Vec3{X: across.Y, Y: float32(y*n.Y) - sign, Z: n.Y}
}

// Prepare completes batches, and applies the impulses that they start from.
//
// Each comes with all but its tangents, and with the impulse of friction in
// Axes[1]. The row of each point has its Gap and Impulse, and in B its arm from
// the centre of body B. The first row against sliding has its arm there too, and
// that against twisting has its Impulse.
func Prepare(batches []Batch, rows []Row, velocities []Body, frames []Frame) {
	if useAVX2 && len(batches) > 0 {
		prepareAVX2(&batches[0].A[0], len(batches), &rows[0].A.X[0], &velocities[0].Linear.X, &frames[0].Centre.X)
		return
	}
	preparePortable(batches, rows, velocities, frames)
}

func preparePortable(batches []Batch, rows []Row, velocities []Body, frames []Frame) {
	for i := range batches {
		batch := &batches[i]
		for lane := range int32(Width) {
			if a, b := batch.A[lane], batch.B[lane]; velocities[b].InverseMass != 0 {
				prepareLane(batch, rows[batch.First:], lane, &velocities[a], &velocities[b], &frames[a], &frames[b])
			}
		}
	}
}

// prepareLane does for one contact what generate.go does for eight, step by step.
func prepareLane(batch *Batch, rows []Row, lane int32, a, b *Body, frameA, frameB *Frame) {
	lane &= Width - 1
	between, linear := frameB.Centre.XYZ().Minus(frameA.Centre.XYZ()), a.InverseMass+b.InverseMass
	var turnA, turnB linalg.Vec3
	// fill returns how readily the bodies turn about the row.
	fill := func(row *Row, torqueA, torqueB linalg.Vec3) float32 {
		leverA, leverB := frameA.Lever(torqueA), frameB.Lever(torqueB)
		row.A.Set(lane, leverA)
		row.B.Set(lane, leverB)
		turnA, turnB = turnA.PlusScaled(leverA, row.Impulse[lane]), turnB.PlusScaled(leverB, row.Impulse[lane])
		return float32(leverA.LengthSquared()*a.Mobility) + leverB.LengthSquared()
	}
	along := func(row *Row, arm, axis linalg.Vec3) float32 {
		return fill(row, arm.Plus(between).Cross(axis), arm.Cross(axis))
	}
	normal, friction := batch.Axes[0].At(lane), batch.Axes[1].At(lane)
	var load float32
	for p := range batch.Points {
		row := &rows[p]
		row.Mass[lane], row.Total[lane] = 1/(linear+along(row, row.B.At(lane), normal)), 0
		load += row.Impulse[lane]
	}
	rows = rows[batch.Points:]
	first, second := Tangents(normal)
	batch.Axes[1].Set(lane, first)
	batch.Axes[2].Set(lane, second)
	rows[0].Impulse[lane], rows[1].Impulse[lane] = friction.Dot(first), friction.Dot(second)
	// One mass for both directions keeps friction opposite to the slip.
	arm := rows[0].B.At(lane)
	rows[0].Mass[lane] = 1 / (linear + higher(along(&rows[0], arm, first), along(&rows[1], arm, second)))
	if batch.Points > 1 {
		rows[2].Mass[lane] = 1 / fill(&rows[2], normal, normal)
	}
	Apply(a, b, normal.Times(load).PlusScaled(first, rows[0].Impulse[lane]).PlusScaled(second, rows[1].Impulse[lane]), turnA, turnB)
}
