// Package solver relaxes contacts between rigid bodies, eight at a time. It runs
// as AVX2 where the CPU has it, and as Go elsewhere, with the same bits.
//
// Calls may run at once if their batches share no body that has a mass. The
// assembly checks no index, and knows the layout of every type here: after a
// change, run go generate.
package solver

//go:generate go run -C ../../../../tools/asm ./solver -pkg solver -out ../../kit/physics/internal/solver/solver_amd64.s -stubs ../../kit/physics/internal/solver/solver_amd64.go

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// Width is the number of contacts in a batch.
const Width = 8

// Lanes is a number for each contact of a batch.
type Lanes [Width]float32

// Vectors is a vector for each contact of a batch.
type Vectors struct{ X, Y, Z Lanes }

// At returns the vector of a lane.
func (v *Vectors) At(lane int32) linalg.Vec3 {
	return linalg.Vec3{X: v.X[lane], Y: v.Y[lane], Z: v.Z[lane]}
}

// Set stores the vector of a lane.
func (v *Vectors) Set(lane int32, to linalg.Vec3) { v.X[lane], v.Y[lane], v.Z[lane] = to.X, to.Y, to.Z }

// Body is a velocity or a displacement. Angular is in a basis where the body's
// inertia is the identity. Mobility is 1, or 0 if InverseMass is.
type Body struct {
	Linear      linalg.Vec3
	InverseMass float32
	Angular     linalg.Vec3
	Mobility    float32
}

// Batch is contacts with the same number of points, which share no body that
// has a mass. Each B has one, except in a lane that is not used.
type Batch struct {
	A, B [Width]int32
	// Axes is the normal from A to B, and two tangents.
	Axes [3]Vectors
	// Radius is the arm of the friction against twisting.
	Friction, Radius Lanes
	// First is the place of its rows.
	First, Points int32
	_             [6]int32
}

// Row is one direction in which a contact pushes or turns its bodies.
type Row struct {
	// A and B are the change in each body's Angular for a unit of impulse.
	A, B          Vectors
	Mass, Impulse Lanes
	// Gap is negative in an overlap. Total is the impulse of the tick so far.
	Gap, Total Lanes
}

// Rows returns the number of rows of a batch: one for each point, two against
// sliding and, with several points, one against twisting.
func Rows(points int32) int32 { return points + 1 + min(points, 2) }

// Pass says how points that overlap are treated.
type Pass struct {
	Rate      float32 // substeps a second
	Spring    float32 // the speed at which a unit of overlap is undone
	Push      float32 // the negative of the highest such speed
	Stiffness float32 // 1 if rigid
	Moved     float32 // 1 to add the moves to the gaps, and the impulses to their totals; or 0
}

// Apply gives b an impulse, and a its opposite.
func Apply(a, b *Body, push, turnA, turnB linalg.Vec3) {
	if a.InverseMass != 0 {
		a.Linear.Sub(push.Times(a.InverseMass))
		a.Angular.Sub(turnA)
	}
	b.Linear.AddScaled(push, b.InverseMass)
	b.Angular.Add(turnB)
}

// Solve visits each contact once. Moves is how far each body went in the last substep.
func Solve(batches []Batch, rows []Row, velocities, moves []Body, pass *Pass) {
	if useAVX2 && len(batches) > 0 {
		solveAVX2(&batches[0].A[0], len(batches), &rows[0].A.X[0], &velocities[0].Linear.X, &moves[0].Linear.X, &pass.Rate)
		return
	}
	solvePortable(batches, rows, velocities, moves, pass)
}

func solvePortable(batches []Batch, rows []Row, velocities, moves []Body, pass *Pass) {
	for i := range batches {
		batch := &batches[i]
		for lane := range int32(Width) {
			if a, b := batch.A[lane], batch.B[lane]; velocities[b].InverseMass != 0 {
				solveLane(batch, rows[batch.First:], lane, &velocities[a], &velocities[b], &moves[a], &moves[b], pass)
			}
		}
	}
}

// higher and lower treat zeros and NaNs as the vector instructions do.
func higher(x, y float32) float32 {
	if x > y {
		return x
	}
	return y
}

func lower(x, y float32) float32 {
	if x < y {
		return x
	}
	return y
}

func (r *Row) turning(lane int32, a, b linalg.Vec3) float32 {
	return r.B.At(lane).Dot(b) - r.A.At(lane).Dot(a)
}

// solveLane does for one contact what generate.go does for eight, step by step.
func solveLane(batch *Batch, rows []Row, lane int32, a, b, movedA, movedB *Body, pass *Pass) {
	lane &= Width - 1
	spinA, spinB := a.Angular, b.Angular
	settle := func(row *Row, impulse float32) (change float32) {
		change, row.Impulse[lane] = impulse-row.Impulse[lane], impulse
		spinA = spinA.Minus(row.A.At(lane).Times(change * a.Mobility))
		spinB = spinB.PlusScaled(row.B.At(lane), change)
		return change
	}
	normal, slip := batch.Axes[0].At(lane), b.Linear.Minus(a.Linear)
	parted, parting := normal.Dot(movedB.Linear.Minus(movedA.Linear)), normal.Dot(slip)
	var pushed, load float32
	for p := range batch.Points {
		row := &rows[p]
		if pass.Moved != 0 {
			row.Gap[lane] = row.Gap[lane] + parted + row.turning(lane, movedA.Angular, movedB.Angular)
		}
		gap := row.Gap[lane]
		bias, stiffness := higher(float32(gap*pass.Spring), pass.Push), pass.Stiffness
		if gap > 0 {
			bias, stiffness = float32(gap*pass.Rate), 1
		}
		speed := parting + row.turning(lane, spinA, spinB) + bias
		impulse := higher(float32((row.Impulse[lane]-float32(speed*row.Mass[lane]))*stiffness), 0)
		row.Total[lane] += float32(impulse * pass.Moved)
		change := settle(row, impulse)
		parting += float32(change * (a.InverseMass + b.InverseMass))
		pushed, load = pushed+change, load+impulse
	}
	rows = rows[batch.Points:]
	limit := float32(load * batch.Friction[lane])
	if batch.Points > 1 {
		row, most := &rows[2], float32(limit*batch.Radius[lane])
		impulse := row.Impulse[lane] - float32(row.turning(lane, spinA, spinB)*row.Mass[lane])
		settle(row, higher(lower(impulse, most), 0-most))
	}
	across, along := batch.Axes[1].At(lane), batch.Axes[2].At(lane)
	first := rows[0].Impulse[lane] - float32((across.Dot(slip)+rows[0].turning(lane, spinA, spinB))*rows[0].Mass[lane])
	second := rows[1].Impulse[lane] - float32((along.Dot(slip)+rows[1].turning(lane, spinA, spinB))*rows[0].Mass[lane])
	share := lower(limit/float32(math.Sqrt(float64(float32(first*first)+float32(second*second)))), 1)
	first = settle(&rows[0], float32(first*share))
	second = settle(&rows[1], float32(second*share))
	push := normal.Times(pushed).PlusScaled(across, first).PlusScaled(along, second)
	if a.InverseMass != 0 {
		a.Linear, a.Angular = a.Linear.Minus(push.Times(a.InverseMass)), spinA
	}
	b.Linear, b.Angular = b.Linear.PlusScaled(push, b.InverseMass), spinB
}
