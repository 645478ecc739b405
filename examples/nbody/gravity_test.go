package nbody

import (
	"math"
	"slices"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// unequal returns a cluster whose masses are all different. Equal powers of two
// multiply exactly, and would hide a wrong order of operations.
func unequal(n int) []Row {
	seed := random.NewSeed("unequal")
	rows, g := Plummer(n, seed), random.New(seed)
	for i := range rows {
		rows[i].Body.Mass *= g.Between(0.1, 1.9)
	}
	return rows
}

func TestAttractFollowsNewton(t *testing.T) {
	bodies := bodiesOf(unequal(39))
	fields := make([]Field, len(bodies))
	attract(fields, bodies, bodies)
	for i, target := range bodies {
		var want Field
		for _, source := range slices.Delete(slices.Clone(bodies), i, i+1) {
			offset := source.Position.Minus(target.Position)
			distance := math.Hypot(math.Hypot(offset.X, offset.Y), offset.Z)
			want.Acceleration.AddScaled(offset, source.Mass/(distance*distance*distance))
			want.Depth += source.Mass / distance
		}
		off := fields[i].Acceleration.Minus(want.Acceleration).Length() + math.Abs(fields[i].Depth-want.Depth)
		if math.IsNaN(off) || off > 1e-13 {
			t.Errorf("field at body %d is %v, want %v", i, fields[i], want)
		}
	}
}

func TestAttractGivesThePortableBits(t *testing.T) {
	bits := func(fields []Field) (all []uint64) {
		for _, f := range fields {
			for _, x := range []float64{f.Acceleration.X, f.Acceleration.Y, f.Acceleration.Z, f.Depth} {
				if math.IsNaN(x) {
					x = math.NaN()
				}
				all = append(all, math.Float64bits(x))
			}
		}
		return all
	}
	bodies := bodiesOf(unequal(40))
	bodies[2].Mass = 0
	bodies[5].Position = bodies[1].Position
	bodies[6].Position, bodies[7].Position = linalg.DVec3{}, linalg.DVec3{X: -1e-170}
	bodies[30].Position.Y = 1e200
	bodies[39].Position.Z = math.NaN()
	for targets := range 14 {
		for sources := range len(bodies) + 1 {
			// The extra field shows a write past the end.
			got := slices.Repeat([]Field{{Depth: 1}}, targets+1)
			want := slices.Clone(got)
			attract(got[:targets], bodies[:targets], bodies[:sources])
			attractPortable(want[:targets], bodies[:targets], bodies[:sources])
			if !slices.Equal(bits(got), bits(want)) {
				t.Fatalf("%d targets, %d sources: fields are %v, want %v", targets, sources, got, want)
			}
		}
	}
}
