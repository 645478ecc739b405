package linalg

import (
	"hash/fnv"
	"math/rand/v2"
	"testing"

	"github.com/atoll/atoll/layout"
)

// These hashes change with any bit of any result. Saved worlds replay
// differently once they do.
var pinned = map[string]uint64{
	"Sin":     0x121632e45c8d476a,
	"Cos":     0x9b2539a402d764dc,
	"Tan":     0x9fe65e9f4050bc04,
	"Asin":    0x94f82ed6e649e8a3,
	"Acos":    0x344c6b32f63696e5,
	"Atan":    0x4a537c49a3d5f04b,
	"Exp":     0x7002daf30cc9175a,
	"Log":     0x964f8e60c032de5a,
	"Pow":     0x437caf3d761c197d,
	"Atan2":   0x40051012a33d2f16,
	"float32": 0x016bc0eee9493f82,
	"float64": 0x19539896d69af9f2,
}

func checkPinned[T any](t *testing.T, name string, results []T) {
	t.Helper()
	encoded, err := layout.Encode(nil, &results)
	if err != nil {
		t.Fatal(err)
	}
	hash := fnv.New64a()
	hash.Write(encoded)
	if got := hash.Sum64(); got != pinned[name] {
		t.Errorf("%q hashes to %#x", name, got)
	}
}

func TestElementaryFunctionsHaveTheSameBitsOnEveryCPU(t *testing.T) {
	for _, f := range elementary {
		r := rand.New(rand.NewPCG(9, 9))
		var results []float64
		for _, draw := range f.draws {
			for range 20_000 {
				x, y := draw(r)
				results = append(results, f.ours(x, y), float64(f.narrow(float32(x), float32(y))))
			}
		}
		checkPinned(t, f.name, results)
	}
}

func TestGeometryHasTheSameBitsOnEveryCPU(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testGeometryBits[float32](t, "float32") })
	t.Run("float64", func(t *testing.T) { testGeometryBits[float64](t, "float64") })
}

func testGeometryBits[F Float](t *testing.T, name string) {
	r := rand.New(rand.NewPCG(10, 10))
	results := make([]geometry[F], 500)
	for i := range results {
		results[i].compute(r)
	}
	checkPinned(t, name, results)
	if allocations := testing.AllocsPerRun(10, func() { results[0].compute(r) }); allocations != 0 {
		t.Errorf("geometry allocates %v times", allocations)
	}
}

// A geometry holds a result of everything that rounds.
type geometry[F Float] struct {
	Scalars  [7]F
	Vectors  [12]Vector3[F]
	Turns    [8]Quaternion[F]
	Small    [3]Matrix3[F]
	Large    [5]Matrix4[F]
	Rays     [2]RayOf[F]
	Frustum  FrustumOf[F]
	Box      AABBOf[F]
	Sphere   SphereOf[F]
	Verdicts [6]bool
}

func (g *geometry[F]) compute(r *rand.Rand) {
	vector := func() Vector3[F] { return Convert3[F](point(r, 2)) }
	a, b, c, s := vector(), vector(), vector(), F(uniform(r, 0.1, 1))
	p, q := AxisAngle(a, s), Euler(b.X, b.Y, b.Z)
	m, view := Compose(a, q, c), LookAt(a, b, c)
	lens := Perspective(s, 1.7, s, 90).Times(view)
	inverse, _ := lens.Inverse()
	_, rotation, scale := m.Decompose()
	axis, radians := q.AxisAngle()
	ray, plane, box, ball := RayOf[F]{vector(), vector()}, PlaneThrough(a, b, c), Bounds(a, b, c), SphereOf[F]{c, s}
	line, _ := plane.IntersectPlane(PlaneAt(a, b))
	at := func(t F, _ bool) F { return t }
	frustum := lens.Frustum()
	*g = geometry[F]{
		[...]F{
			radians, lens.Determinant(), m.Linear().Determinant(), at(ray.IntersectPlane(plane)),
			at(ray.IntersectSphere(ball)), at(ray.IntersectAABB(box)), at(ray.IntersectTriangle(a, b, c)),
		},
		[...]Vector3[F]{
			a.Lerp(b, s), a.TimesEach(b).Plus(c), a.Perpendicular(), axis, scale, q.Rotated(a), lens.Project(c), m.TransformPoint(b),
			ray.At(s), plane.Closest(ray.Origin), ball.Closest(a), box.Center().Plus(a),
		},
		[...]Quaternion[F]{p.Times(q), p.Slerp(q, s), p.Nlerp(q, s), q.Integrated(a, s), RotationBetween(a, b), LookRotation(a, b), rotation, q.Normalized()},
		[...]Matrix3[F]{q.Matrix(), m.NormalMatrix(), m.Linear().Times(p.Matrix())},
		[...]Matrix4[F]{m, view, lens, inverse, Orthographic(a.X, a.Y, b.X, b.Y, c.X, c.Y)},
		[...]RayOf[F]{line, ray.Transformed(m)},
		frustum, box.Transformed(m), ball.Transformed(m),
		[...]bool{
			frustum.IntersectsSphere(ball), frustum.IntersectsAABB(box), plane.IntersectsAABB(box),
			plane.IntersectsSphere(ball), ball.IntersectsAABB(box), ball.IntersectsSphere(SphereOf[F]{a, s}),
		},
	}
}
