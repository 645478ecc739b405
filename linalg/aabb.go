package linalg

import "math"

// AABBOf is a solid box along the axes. It is empty if Min is above Max on any
// axis, and then meets nothing. Most code names it [AABB] or [DAABB].
type AABBOf[F Float] struct{ Min, Max Vector3[F] }

// AABB is an [AABBOf] float32.
type AABB = AABBOf[float32]

// DAABB is an [AABBOf] float64.
type DAABB = AABBOf[float64]

// Bounds returns the least box around the points, which is empty if there are none.
func Bounds[F Float](points ...Vector3[F]) AABBOf[F] {
	inf := F(math.Inf(1))
	b := AABBOf[F]{Vector3[F]{inf, inf, inf}, Vector3[F]{-inf, -inf, -inf}}
	for _, p := range points {
		b = AABBOf[F]{b.Min.Min(p), b.Max.Max(p)}
	}
	return b
}

// Empty reports whether b holds no point.
func (b AABBOf[F]) Empty() bool { return !atMost(b.Min, b.Max) }

func atMost[F Float](v, w Vector3[F]) bool { return v.X <= w.X && v.Y <= w.Y && v.Z <= w.Z }

// Bounds returns b, as [SphereOf.Bounds] returns the box around a sphere.
func (b AABBOf[F]) Bounds() AABBOf[F] { return b }

// Center returns the middle of b, or zero if it is empty.
func (b AABBOf[F]) Center() Vector3[F] {
	if b.Empty() {
		return Vector3[F]{}
	}
	return b.Min.Plus(b.Max).Times(0.5)
}

// Size returns the lengths of the edges of b, or zero if it is empty.
func (b AABBOf[F]) Size() Vector3[F] {
	if b.Empty() {
		return Vector3[F]{}
	}
	return b.Max.Minus(b.Min)
}

// Contains reports whether a point is in b or on its surface.
func (b AABBOf[F]) Contains(point Vector3[F]) bool {
	return atMost(b.Min, point) && atMost(point, b.Max)
}

// Closest returns the point of b nearest to the given one: itself, if it is inside.
func (b AABBOf[F]) Closest(point Vector3[F]) Vector3[F] { return point.Max(b.Min).Min(b.Max) }

// Support returns the corner of b that lies farthest in a direction.
func (b AABBOf[F]) Support(direction Vector3[F]) Vector3[F] {
	corner := b.Max
	if direction.X < 0 {
		corner.X = b.Min.X
	}
	if direction.Y < 0 {
		corner.Y = b.Min.Y
	}
	if direction.Z < 0 {
		corner.Z = b.Min.Z
	}
	return corner
}

// Padded returns b with every face moved out by a margin.
func (b AABBOf[F]) Padded(margin F) AABBOf[F] {
	pad := Vector3[F]{margin, margin, margin}
	return AABBOf[F]{b.Min.Minus(pad), b.Max.Plus(pad)}
}

// Union returns the least box around b and c.
func (b AABBOf[F]) Union(c AABBOf[F]) AABBOf[F] {
	switch {
	case b.Empty():
		return c
	case c.Empty():
		return b
	}
	return AABBOf[F]{b.Min.Min(c.Min), b.Max.Max(c.Max)}
}

// Intersection returns the box that b and c share, which may be empty.
func (b AABBOf[F]) Intersection(c AABBOf[F]) AABBOf[F] {
	return AABBOf[F]{b.Min.Max(c.Min), b.Max.Min(c.Max)}
}

// IntersectsAABB reports whether b and c overlap or touch.
func (b AABBOf[F]) IntersectsAABB(c AABBOf[F]) bool {
	return atMost(b.Min, c.Max) && atMost(c.Min, b.Max) && !b.Empty() && !c.Empty()
}

// Transformed returns the least box around b as the affine transform m moves it.
func (b AABBOf[F]) Transformed(m Matrix4[F]) AABBOf[F] {
	if b.Empty() {
		return b
	}
	center := m.transformPoint(b.Center())
	reach := Matrix3[F]{m[0].XYZ().Abs(), m[1].XYZ().Abs(), m[2].XYZ().Abs()}.TimesVector(b.Size().Times(0.5))
	return AABBOf[F]{center.Minus(reach), center.Plus(reach)}
}

// Include grows b to hold a point.
func (b *AABBOf[F]) Include(point Vector3[F]) { *b = b.Union(AABBOf[F]{point, point}) }
