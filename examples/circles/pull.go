package circles

import (
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

//go:generate go run -C ../../tools/asm ./circles -pkg circles -out ../../examples/circles/eight_amd64.s -stubs ../../examples/circles/eight_amd64.go

const lanes = 8

// group is agents that lie close together, and so share one search. Each adds
// up its own neighbours in the order of the grid, whatever group it is in.
type group struct {
	points, sums [3][lanes]float32
	counts       [lanes]uint32
}

// run is a stretch of the grid's points.
type run struct{ from, to int32 }

// fill takes agents from a place on, up to one that is far from the first. It
// returns their number and their bounds.
func (g *group) fill(s *spatial.Sorted[float32], from, to int) (size int, box linalg.AABB) {
	first := s.At(from)
	box = linalg.AABB{Min: first, Max: first}
	for ; size < min(lanes, to-from); size++ {
		p := s.At(from + size)
		if p.Minus(first).LengthSquared() > 16*Radius*Radius {
			break
		}
		g.points[0][size], g.points[1][size], g.points[2][size] = p.X, p.Y, p.Z
		box.Min, box.Max = box.Min.Min(p), box.Max.Max(p)
	}
	return size, box
}

// coefficients are those of the polynomial in d² − 2 that equals
// 0.05·sin(−2·3.141·d/Radius)/d at the nine Chebyshev nodes of d² from 0 to 4.
// The force is then within 3e-9 of the sine's, which is less than float32
// rounding, and needs no square root or division.
var coefficients = [9]float32{
	0.034071199, 0.00196776008, -0.021746812, 0.00865673992, -0.00155240386,
	0.000164773852, -1.17137248e-05, 6.06344855e-07, -2.34162579e-08,
}

const middle = Radius * Radius / 2

// pullAt returns the force at a squared distance, divided by the distance.
func pullAt(squared float32) float32 {
	c, u := &coefficients, squared-middle
	u2 := float32(u * u)
	u4 := float32(u2 * u2)
	low := (float32(c[1]*u) + c[0]) + float32((float32(c[3]*u)+c[2])*u2)
	high := (float32(c[5]*u) + c[4]) + float32((float32(c[7]*u)+c[6])*u2)
	return low + float32((high+float32(c[8]*u4))*u4)
}

// pullPortable sets the sums and counts of the first agents of a group.
func (g *group) pullPortable(size int, s *spatial.Sorted[float32], runs []run) {
	for lane := range size {
		atX, atY, atZ := g.points[0][lane], g.points[1][lane], g.points[2][lane]
		var sum linalg.Vec3
		var count uint32
		for _, r := range runs {
			xs, ys, zs := s.X[r.from:r.to], s.Y[r.from:r.to], s.Z[r.from:r.to]
			for i := range xs {
				x, y, z := xs[i]-atX, ys[i]-atY, zs[i]-atZ
				if squared := float32(x*x) + float32(y*y) + float32(z*z); squared < Radius*Radius && squared > 0 {
					sum.AddScaled(linalg.Vec3{X: x, Y: y, Z: z}, pullAt(squared))
					count++
				}
			}
		}
		g.sums[0][lane], g.sums[1][lane], g.sums[2][lane], g.counts[lane] = sum.X, sum.Y, sum.Z, count
	}
}
