package linalg

import (
	"math"
	"math/rand/v2"
	"testing"
)

func corners(b DAABB) (all []DVec3) {
	for _, x := range []float64{b.Min.X, b.Max.X} {
		for _, y := range []float64{b.Min.Y, b.Max.Y} {
			all = append(all, DVec3{x, y, b.Min.Z}, DVec3{x, y, b.Max.Z})
		}
	}
	return all
}

func TestRaysHitWhereAWalkFirstEnters(t *testing.T) {
	const stride = 0.005
	r, hits := rand.New(rand.NewPCG(5, 5)), 0
	for range 400 {
		ray := DRay{point(r, 3), point(r, 1).Normalized().Times(2)}
		box, ball, plane := Bounds(point(r, 3), point(r, 3)), DSphere{point(r, 2), uniform(r, 0, 2)}, PlaneAt(point(r, 1), point(r, 1))
		walk := func(intersect func() (float64, bool), inside func(DVec3) bool) {
			got, hit := intersect()
			if hit {
				hits++
				if !inside(ray.At(got + 1e-9)) {
					t.Fatalf("%v is not inside at %v", ray, got)
				}
			}
			for at := 0.0; at < 6 && (!hit || at < got); at += stride {
				if inside(ray.At(at)) {
					t.Fatalf("%v is inside at %v, but its hit is %v, %v", ray, at, got, hit)
				}
			}
		}
		walk(func() (float64, bool) { return ray.IntersectAABB(box) }, box.Contains)
		walk(func() (float64, bool) { return ray.IntersectSphere(ball) }, ball.Contains)
		walk(func() (float64, bool) { return ray.IntersectPlane(plane) }, func(p DVec3) bool { return plane.Distance(p)*plane.Distance(ray.Origin) < 0 })
	}
	if hits < 200 {
		t.Errorf("only %d rays hit", hits)
	}
}

func TestRaysHitTrianglesWithinTheirEdges(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 1000 {
		a, b, c, origin := point(r, 3), point(r, 3), point(r, 3), point(r, 9)
		u, v := uniform(r, -0.5, 1), uniform(r, -0.5, 1)
		ray := DRay{origin, a.PlusScaled(b.Minus(a), u).PlusScaled(c.Minus(a), v).Minus(origin)}
		got, hit := ray.IntersectTriangle(a, b, c)
		_, behind := DRay{origin, ray.Direction.Negated()}.IntersectTriangle(a, b, c)
		if hit != (u > 0 && v > 0 && u+v < 1) || hit && math.Abs(got-1) > 1e-9 || behind {
			t.Fatalf("aiming at (%v, %v) gives %v, %v, and %v backwards", u, v, got, hit, behind)
		}
		ray.Direction = a.Lerp(b, 0.3).Minus(origin)
		_, one := ray.IntersectTriangle(a, b, c)
		if _, other := ray.IntersectTriangle(b, a, a.Plus(b).Minus(c)); !one && !other {
			t.Fatalf("%v slips between two triangles", ray)
		}
	}
}

func TestRaysAtTheirLimits(t *testing.T) {
	box, x := AABB{Max: Vec3{1, 1, 1}}, Vec3{X: 1}
	orMiss := func(at float32, hit bool) float32 {
		if hit {
			return at
		}
		return at - 1
	}
	for name, c := range map[string][2]float32{
		"along an edge":      {orMiss(Ray{Vec3{-2, 0, 1}, x}.IntersectAABB(box)), 2},
		"beside a face":      {orMiss(Ray{Vec3{-2, 0, 2}, x}.IntersectAABB(box)), -1},
		"still, in a box":    {orMiss(Ray{}.IntersectAABB(box)), 0},
		"still, outside":     {orMiss(Ray{Origin: Vec3{X: 2}}.IntersectAABB(box)), -1},
		"still, by a sphere": {orMiss(Ray{}.IntersectSphere(Sphere{x, 0.5})), -1},
		"empty box":          {orMiss(Ray{Direction: x}.IntersectAABB(Bounds[float32]())), -1},
		"NaN":                {orMiss(Ray{Direction: Vec3{X: float32(math.NaN())}}.IntersectAABB(box)), -1},
		"in a plane":         {orMiss(Ray{Direction: x}.IntersectPlane(Plane{Normal: Vec3{Y: 1}})), -1},
		"tangent":            {orMiss(Ray{Direction: x}.IntersectSphere(Sphere{Vec3{3, 1, 0}, 1})), 3},
		"small and far":      {orMiss(Ray{Direction: x}.IntersectSphere(Sphere{Vec3{1e5, 0.6, 0}, 0.5})), -1},
		"no area":            {orMiss(Ray{Direction: x}.IntersectTriangle(x, x, x)), -1},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestShapesAgreeWithTheirPoints(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for range 500 {
		a, b, p := Bounds(point(r, 2), point(r, 2)), Bounds(point(r, 2), point(r, 2)), point(r, 1)
		ball, plane := DSphere{point(r, 2), uniform(r, 0, 2)}, PlaneThrough(p, point(r, 2), point(r, 2))
		m := Compose(point(r, 3), turn(r), point(r, 3)).Times(Rotation(turn(r)))
		moved, low, high := Bounds[float64](), math.Inf(1), math.Inf(-1)
		for _, corner := range corners(a) {
			moved.Include(m.TransformPoint(corner))
			low, high = min(low, plane.Distance(corner)), max(high, plane.Distance(corner))
		}
		expect(t, "moved box", a.Transformed(m).Min, moved.Min)
		expect(t, "moved box", a.Transformed(m).Max, moved.Max)
		expect(t, "moved ray", DRay{p, ball.Center}.Transformed(m).At(2), m.TransformPoint(p.PlusScaled(ball.Center, 2)))
		other := PlaneAt(point(r, 2), point(r, 1))
		line, _ := plane.IntersectPlane(other)
		expect(t, "shared line", DVec3{plane.Distance(line.At(3)), other.Distance(line.At(3)), plane.Distance(p)}, DVec3{})
		gap := ball.Center.Minus(a.Center()).Abs().Minus(a.Size().Over(2)).Max(DVec3{}).Length()
		apart := a.Center().Minus(b.Center()).Abs().Minus(a.Size().Plus(b.Size()).Over(2))
		for name, ok := range map[string]bool{
			"box and box":       a.IntersectsAABB(b) == (max(apart.X, apart.Y, apart.Z) <= 0) && a.IntersectsAABB(b) != a.Intersection(b).Empty(),
			"union":             a.Union(b) == Bounds(append(corners(a), corners(b)...)...) && a.Union(a.Padded(-9)) == a,
			"sphere and box":    ball.IntersectsAABB(a) == (gap <= ball.Radius),
			"sphere and sphere": ball.IntersectsSphere(DSphere{p, 1}) == (ball.Closest(p).Distance(p) <= 1),
			"plane and box":     plane.IntersectsAABB(a) == (low <= 0 && high >= 0),
			"plane and sphere":  plane.IntersectsSphere(ball) == ball.Contains(plane.Closest(ball.Center)),
			"moved sphere":      ball.Transformed(m).Contains(m.TransformPoint(ball.Center.PlusScaled(p.Normalized(), ball.Radius))),
			"sphere's bounds":   ball.Bounds().Contains(ball.Closest(p.Times(9))),
		} {
			if !ok {
				t.Fatalf("%s: %v, %v, %v, %v", name, a, b, ball, plane)
			}
		}
	}
}

func TestFrustumsAgreeWithClipping(t *testing.T) {
	r, inf := rand.New(rand.NewPCG(8, 8)), math.Inf(1)
	for _, lens := range []DMat4{Perspective(1.5, 1.5, 1, 6), Perspective(1.5, 1, 1, inf), Perspective(1.5, 1, inf, 1), Orthographic(-3.0, 2, -2, 4, 1, 6)} {
		m := lens.Times(LookAt(point(r, 3), DVec3{}, DVec3{Y: 1}))
		frustum, seen := m.Frustum(), 0
		// outside has a bit for each clip plane that a point is beyond.
		outside := func(p DVec3) (planes int) {
			c := m.TimesVector(p.WithW(1))
			for i, beyond := range []bool{c.X < -c.W, c.X > c.W, c.Y < -c.W, c.Y > c.W, c.Z < 0, c.Z > c.W} {
				if beyond {
					planes |= 1 << i
				}
			}
			return planes
		}
		for range 1000 {
			p := point(r, 5)
			box, shared := Bounds(p, p.Plus(point(r, 2))), -1
			for _, corner := range corners(box) {
				shared &= outside(corner)
			}
			if frustum.Contains(p) != (outside(p) == 0) || frustum.IntersectsAABB(box) != (shared == 0) {
				t.Fatalf("%v disagrees on %v or %v", m, p, box)
			}
			if outside(p) == 0 {
				seen++
				if !frustum.IntersectsSphere(DSphere{p.Plus(point(r, 1)), 1.74}) {
					t.Fatalf("%v culls a sphere around %v", m, p)
				}
			}
		}
		if seen < 20 {
			t.Errorf("%v saw only %d points", m, seen)
		}
	}
}
