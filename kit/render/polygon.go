package render

import (
	"slices"

	"github.com/atoll/atoll/linalg"
)

// polygon is a face with any number of corners, which may be concave.
type polygon struct{ corners []polygonCorner }

type polygonCorner struct {
	position linalg.Vec3
	index    uint32
}

// normal has the length of twice the area.
func (p *polygon) normal() (sum linalg.Vec3) {
	first := p.corners[0].position
	for i := 2; i < len(p.corners); i++ {
		sum.Add(p.corners[i-1].position.Minus(first).Cross(p.corners[i].position.Minus(first)))
	}
	return sum
}

// appendTriangles cuts off ears, which uses the polygon up. What is left of one
// that crosses itself, or has no area, becomes a fan.
func (p *polygon) appendTriangles(indices []uint32, normal linalg.Vec3) []uint32 {
	normal.Normalize()
	for at, tried := 1, 0; len(p.corners) > 3 && tried < len(p.corners); {
		n := len(p.corners)
		at %= n
		a, b, c := p.corners[(at+n-1)%n], p.corners[at], p.corners[(at+1)%n]
		if p.isEar(a.position, b.position, c.position, normal) {
			indices, p.corners, tried = append(indices, a.index, b.index, c.index), slices.Delete(p.corners, at, at+1), 0
		} else {
			at, tried = at+1, tried+1
		}
	}
	for i := 2; i < len(p.corners); i++ {
		indices = append(indices, p.corners[0].index, p.corners[i-1].index, p.corners[i].index)
	}
	return indices
}

// isEar reports whether a corner is convex, and no other lies in its triangle.
func (p *polygon) isEar(a, b, c, normal linalg.Vec3) bool {
	left := func(from, to, point linalg.Vec3) float32 { return to.Minus(from).Cross(point.Minus(from)).Dot(normal) }
	return left(a, b, c) > 0 && !slices.ContainsFunc(p.corners, func(other polygonCorner) bool {
		x := other.position
		return x != a && x != b && x != c && left(a, b, x) >= 0 && left(b, c, x) >= 0 && left(c, a, x) >= 0
	})
}
