package solver

import (
	"slices"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

func TestAVX2GivesThePortableBits(t *testing.T) {
	if !useAVX2 {
		t.Skip("there is only the portable path")
	}
	chance := random.New(random.NumberSeed(1))
	vector := func() linalg.Vec3 {
		return linalg.Vec3{X: float32(chance.Normal()), Y: float32(chance.Normal()), Z: float32(chance.Normal())}
	}
	const bodies = 2 * Width
	velocities, moves, frames := make([]Body, bodies), make([]Body, bodies), make([]Frame, bodies)
	for i := range bodies {
		velocities[i], moves[i] = Body{vector(), 1 + chance.Float32(), vector(), 1}, Body{Linear: vector().Times(0.01), Angular: vector().Times(0.01)}
		frames[i] = Frame{vector().WithW(0), [3]linalg.Vec4{vector().WithW(0), vector().WithW(0), vector().WithW(0)}}
	}
	velocities[0].InverseMass, velocities[0].Mobility = 0, 0
	var batches []Batch
	var rows []Row
	for i := range int32(12) {
		batch := Batch{First: int32(len(rows)), Points: i%4 + 1}
		rows = append(rows, make([]Row, Rows(batch.Points))...)
		for lane := range int32(Width) {
			batch.A[lane], batch.B[lane] = lane*int32(chance.IntN(2)), Width+(lane+i)%Width
			batch.Friction[lane], batch.Radius[lane] = float32(chance.IntN(3))/2, chance.Float32()
			batch.Axes[0].Set(lane, vector().Normalized())
			batch.Axes[1].Set(lane, vector().Times(0.1))
			for r := int(batch.First); r < len(rows); r++ {
				rows[r].B.Set(lane, vector())
				rows[r].Gap[lane], rows[r].Impulse[lane] = vector().X/50, chance.Float32()/10
			}
		}
		batches = append(batches, batch)
	}
	twinBatches, twinRows, twinVelocities := slices.Clone(batches), slices.Clone(rows), slices.Clone(velocities)
	Prepare(batches, rows, velocities, frames)
	preparePortable(twinBatches, twinRows, twinVelocities, frames)
	for round := range 6 {
		if !slices.Equal(batches, twinBatches) || !slices.Equal(rows, twinRows) || !slices.Equal(velocities, twinVelocities) {
			t.Fatalf("they differ after %d passes", round)
		}
		pass := Pass{Rate: 240, Spring: 100, Push: -3, Stiffness: 0.9, Moved: float32(round % 2)}
		Solve(batches, rows, velocities, moves, &pass)
		solvePortable(twinBatches, twinRows, twinVelocities, moves, &pass)
	}
}

func TestTangentsCompleteABasis(t *testing.T) {
	for i := range 27 {
		normal := linalg.Vec3{X: float32(i%3 - 1), Y: float32(i/3%3 - 1), Z: float32(i/9 - 1)}.Normalized()
		across, along := Tangents(normal)
		if i != 13 && (linalg.Vec4{X: across.Dot(normal), Y: along.Dot(normal), Z: across.Length() - 1, W: across.Cross(along).Length() - 1}).Length() > 1e-6 {
			t.Errorf("%v has the tangents %v and %v", normal, across, along)
		}
	}
}
