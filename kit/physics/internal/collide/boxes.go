package collide

import (
	"math"
	"slices"

	"github.com/atoll/atoll/linalg"
)

// favour is the share of the least half size by which a later axis must be
// better than an earlier one, so that boxes at rest keep to the same.
const favour = 0.005

func array(v linalg.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }

// axis is a direction along which two boxes are so far apart.
type axis struct {
	gap  float32
	i, j int
}

// relative is box b in the frame of box a.
type relative struct {
	cosines, sizes [3][3]float32 // between axis i of a and axis j of b; and without sign
	offset         [3]float32
	a, b           [3]float32 // their half sizes
}

// Boxes tests two boxes along the 15 axes that could part them.
func (m *Manifold) Boxes(a, b *Box, margin float32) {
	var r relative
	between := b.Centre.Minus(a.Centre)
	r.a[0], r.a[1], r.a[2], r.b[0], r.b[1], r.b[2] = a.Size.X, a.Size.Y, a.Size.Z, b.Size.X, b.Size.Y, b.Size.Z
	var gapsA, gapsB [3]float32
	for i := range 3 {
		x, y, z := dot(&b.Axes[0], a.Axes[i]), dot(&b.Axes[1], a.Axes[i]), dot(&b.Axes[2], a.Axes[i])
		cosines, sizes := &r.cosines[i], &r.sizes[i]
		cosines[0], cosines[1], cosines[2], sizes[0], sizes[1], sizes[2] = x, y, z, abs(x), abs(y), abs(z)
		r.offset[i] = dot(&a.Axes[i], between)
		gapsA[i] = abs(r.offset[i]) - r.a[i] - b.Size.Dot(linalg.Vec3{X: sizes[0], Y: sizes[1], Z: sizes[2]})
	}
	for j := range 3 {
		gapsB[j] = abs(dot(&b.Axes[j], between)) - r.b[j] - a.Size.Dot(linalg.Vec3{X: r.sizes[0][j], Y: r.sizes[1][j], Z: r.sizes[2][j]})
	}
	ofA, ofB := max(gapsA[0], gapsA[1], gapsA[2]), max(gapsB[0], gapsB[1], gapsB[2])
	if max(ofA, ofB) > margin {
		return
	}
	slack := float32(favour * min(r.a[0], r.a[1], r.a[2], r.b[0], r.b[1], r.b[2]))
	switch edges, ok := r.bestEdges(min(max(ofA, ofB)+slack+slack, margin)); {
	case ok && edges.gap > margin:
	case ok:
		m.edges(a, b, edges)
	case ofB > ofA+slack:
		m.face(b, a, slices.Index(gapsB[:], ofB), margin, slack)
		m.Normal = m.Normal.Negated()
	default:
		m.face(a, b, slices.Index(gapsA[:], ofA), margin, slack)
		for p := range m.Count {
			m.Arms[p].Sub(between)
		}
	}
}

var others = [3][2]int{{1, 2}, {2, 0}, {0, 1}}

// bestEdges returns the widest gap across an edge of each box, if it is above least.
func (r *relative) bestEdges(least float32) (best axis, ok bool) {
	// Gaps are compared as squares with a sign, which takes no root.
	widest := least * abs(least)
	for i, rest := range others {
		k, l := rest[0], rest[1]
		own, cosK, cosL, sizeK, sizeL := &r.sizes[i], &r.cosines[k], &r.cosines[l], &r.sizes[k], &r.sizes[l]
		ofB := [3]float32{
			float32(r.b[1]*own[2]) + float32(r.b[2]*own[1]),
			float32(r.b[2]*own[0]) + float32(r.b[0]*own[2]),
			float32(r.b[0]*own[1]) + float32(r.b[1]*own[0]),
		}
		for j := range 3 {
			squared := float32(cosK[j]*cosK[j]) + float32(cosL[j]*cosL[j])
			if squared < 1e-4 {
				continue // Parallel edges are parted along a face.
			}
			apart := abs(float32(r.offset[l]*cosK[j]) - float32(r.offset[k]*cosL[j]))
			ofA := float32(r.a[k]*sizeL[j]) + float32(r.a[l]*sizeK[j])
			if gap := apart - ofA - ofB[j]; gap*abs(gap) > widest*squared {
				widest, best, ok = gap*abs(gap)/squared, axis{i: i, j: j}, true
			}
		}
	}
	best.gap = signed(float32(math.Sqrt(float64(abs(widest)))), widest)
	return best, ok
}

// edges makes the one point at which two edges cross.
func (m *Manifold) edges(a, b *Box, along axis) {
	u, v, between := a.Axes[along.i], b.Axes[along.j], b.Centre.Minus(a.Centre)
	normal := u.Cross(v).Normalized()
	normal.Scale(signed(1, normal.Dot(between)))
	onB := b.edgeToward(normal.Negated(), along.j)
	offset, cos := onB.Plus(between).Minus(a.edgeToward(normal, along.i)), u.Dot(v)
	length := array(b.Size)[along.j]
	at := (float32(cos*offset.Dot(u)) - offset.Dot(v)) / (1 - float32(cos*cos))
	m.one(normal, onB.PlusScaled(v, max(-length, min(at, length))), along.gap, along.gap)
}

// edgeToward returns the way to the middle of the edge along an axis that lies
// farthest in a direction.
func (b *Box) edgeToward(direction linalg.Vec3, axis int) (middle linalg.Vec3) {
	size := array(b.Size)
	for _, k := range others[axis] {
		middle.AddScaled(b.Axes[k], signed(size[k], b.Axes[k].Dot(direction)))
	}
	return middle
}

// polygon has X and Y on a face, and Z above it.
type polygon struct {
	count  int
	points [8]linalg.Vec3
}

// face cuts the nearest face of other to a face of base. Its arms start at the
// centre of base, and its normal leads away from there.
func (m *Manifold) face(base, other *Box, axis int, margin, slack float32) {
	between, size, k, l := other.Centre.Minus(base.Centre), array(base.Size), others[axis][0], others[axis][1]
	m.Normal = base.Axes[axis].Times(signed(1, base.Axes[axis].Dot(between)))
	frame := linalg.Mat3{base.Axes[k], base.Axes[l], m.Normal}
	centre, u, v := other.faceAgainst(m.Normal)
	centre, u, v = Into(&frame, centre.Plus(between)), Into(&frame, u), Into(&frame, v)
	centre.Z -= size[axis]
	var even, odd polygon
	even.count = 4
	even.points[0], even.points[1] = centre.Plus(u).Plus(v), centre.Minus(u).Plus(v)
	even.points[2], even.points[3] = centre.Minus(u).Minus(v), centre.Plus(u).Minus(v)
	// The slack leaves the corners of boxes that are flush uncut.
	odd.cut(&even, size[k]+slack)
	even.cut(&odd, size[l]+slack)
	odd.cut(&even, size[k]+slack)
	even.cut(&odd, size[l]+slack)
	near := even.points[:0]
	for _, p := range even.points[:even.count] {
		if p.Z <= margin {
			near = append(near, p)
		}
	}
	for i, p := range widest(near) {
		m.Arms[i] = frame[0].Times(p.X).PlusScaled(frame[1], p.Y).PlusScaled(frame[2], p.Z+size[axis])
		m.Gaps[i], m.Count = p.Z, int32(i+1)
	}
}

// cut keeps what of a polygon has X up to limit, and gives it a quarter turn.
// Four cuts bring it back as it lay.
func (out *polygon) cut(in *polygon, limit float32) {
	n := 0
	if in.count > 0 {
		last := in.points[in.count-1]
		for _, p := range in.points[:in.count] {
			if (p.X > limit) != (last.X > limit) && n < len(out.points) {
				at := last.Lerp(p, (limit-last.X)/(p.X-last.X))
				out.points[n] = linalg.Vec3{X: at.Y, Y: -limit, Z: at.Z}
				n++
			}
			if last = p; p.X <= limit && n < len(out.points) {
				out.points[n] = linalg.Vec3{X: p.Y, Y: -p.X, Z: p.Z}
				n++
			}
		}
	}
	out.count = n
}

// widest reorders points and returns at most four: one of the deepest, and
// those that span most with it.
func widest(points []linalg.Vec3) []linalg.Vec3 {
	if len(points) == MaxPoints {
		// The solver settles sooner if it takes opposite corners in turn.
		points[1], points[2] = points[2], points[1]
	}
	if len(points) <= MaxPoints {
		return points
	}
	pick := func(place int, score func(linalg.Vec2, float32) float32) {
		best := float32(-math.MaxFloat32)
		for i := place; i < len(points); i++ {
			if s := score(points[i].XY(), points[i].Z); s > best {
				best, points[place], points[i] = s, points[i], points[place]
			}
		}
	}
	// On a level face, a slight lean picks the same corner in each tick.
	pick(0, func(p linalg.Vec2, gap float32) float32 { return p.Dot(linalg.Vec2{X: 0.01, Y: 0.007}) - gap })
	first := points[0].XY()
	pick(1, func(p linalg.Vec2, _ float32) float32 { return p.Minus(first).LengthSquared() })
	diagonal := points[1].XY().Minus(first)
	pick(2, func(p linalg.Vec2, _ float32) float32 { return diagonal.Cross(p.Minus(first)) })
	pick(3, func(p linalg.Vec2, _ float32) float32 { return -diagonal.Cross(p.Minus(first)) })
	return points[:MaxPoints]
}
