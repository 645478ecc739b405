package cloth_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/cloth"
	f "github.com/atoll/atoll/kit/physics/internal/fixture"
	"github.com/atoll/atoll/linalg"
)

func add(w *ecs.World) { f.Check(cloth.Add(w, cloth.Config{})) }

func world(t *testing.T) *ecs.World {
	w := f.World(t)
	add(w)
	return w
}

func sheet(height float32, points int) cloth.Cloth {
	return f.Must(cloth.Sheet(f.V(-1, height, -1), f.V(2, 0, 0), f.V(0, 0, 2), points, points))
}

func TestAHangingChainIsACatenary(t *testing.T) {
	// The curve y = cosh x, from -1 to 1. The chain starts as a V of that length.
	const points = 41
	w, half := world(t), math.Sinh(1)
	chain := f.Must(cloth.Rope(f.V(float32(-half), 0, 0), f.V(float32(half), 0, 0), points))
	for i := range chain.Positions {
		x := float64(i)/(points/2) - 1
		chain.Positions[i] = f.V(float32(x), float32(math.Cosh(1)-(1-math.Abs(x))*math.Sqrt(half*half-1)), 0)
	}
	chain.Pinned[0], chain.Pinned[points-1], chain.Drag = true, true, 4
	e := f.Must(ecs.Spawn(w, chain))
	f.Run(w, 400)
	for i, p := range f.Get[cloth.Cloth](w, e).Positions {
		x := math.Asinh(half * (float64(i)/(points/2) - 1))
		f.Near(t, "a point's error", p.Distance(f.V(float32(x), float32(math.Cosh(x)), 0)), 0, 0.005)
	}
}

func TestALinkGivesByItsCompliance(t *testing.T) {
	w, spring := world(t), f.Must(cloth.Rope(f.V(500, 0, 0), f.V(500, -1, 0), 2))
	spring.Pinned[0], spring.Constraints[0].Compliance, spring.Drag = true, 0.02, 8
	e := f.Must(ecs.Spawn(w, spring))
	f.Run(w, 200)
	f.Near(t, "the end", f.Get[cloth.Cloth](w, e).Positions[1].Y, -1-0.02*f.Gravity, 1e-3)
}

func TestASheetDrapesOverShapes(t *testing.T) {
	if testing.Short() {
		t.Skip("a long run")
	}
	w, ball := world(t), linalg.Sphere{Center: f.V(0, 0.5, 0), Radius: 0.5}
	f.Must(ecs.Spawn(w, physics.Fixed{Shape: physics.Plane()}))
	f.Must(ecs.Spawn(w, physics.Fixed{Pose: physics.Pose{Position: ball.Center}, Shape: physics.Sphere(ball.Radius)}))
	e := f.Must(ecs.Spawn(w, sheet(1.2, 21)))
	f.Run(w, 120)
	c := f.Get[cloth.Cloth](w, e)
	f.Near(t, "the middle's height", c.Positions[len(c.Positions)/2].Y, float64(1+c.Thickness), 0.01)
	if c.Positions[0].Y > ball.Center.Y {
		t.Errorf("a corner has stayed up at %v", c.Positions[0])
	}
	for _, p := range c.Positions {
		if ball.Contains(p) || p.Y < 0 {
			t.Errorf("a point is at %v", p)
		}
	}
	for _, l := range c.Constraints {
		if l.Compliance == 0 {
			f.Near(t, "a constraint's stretch", c.Positions[l.A].Distance(c.Positions[l.B])/l.Length, 1, 0.03)
		}
	}
	f.NoGarbage(t, w)
}

func TestOneResult(t *testing.T) {
	f.OneResult(t, 30, "50dc2c3e392d8186bbafe071c690ef59", add, func(w *ecs.World) {
		for i := range 36 {
			at := physics.At(float32(i%6)/2-1.25, 0, float32(i/6)/2-1.25)
			f.Must(ecs.Spawn(w, physics.Body{Pose: at, Shape: physics.Box(0.2, 0.2, 0.2), Mass: 1, Motion: physics.Motion{Linear: f.V(0, 3, 0)}}))
		}
		for i := range 4 {
			c := sheet(float32(i+3)/8, 5)
			c.Pinned[i], c.Wind = true, f.V(1, 0, 2)
			f.Must(ecs.Spawn(w, c))
		}
	})
}

func TestTwoClothsMayNotSharePoints(t *testing.T) {
	w, c := world(t), sheet(0, 3)
	first, twin := f.Must(ecs.Spawn(w, c)), f.Must(ecs.Spawn(w, c.Clone()))
	f.Run(w, 10)
	f.Near(t, "a clone's fall", f.Get[cloth.Cloth](w, twin).Positions[0].Y, float64(f.Get[cloth.Cloth](w, first).Positions[0].Y), 0)
	f.Fails(t, w, physics.CodeBadValue, f.Must(ecs.Spawn(w, c)).String(), "shares its points with entity "+first.String())
}

func TestBadValuesAreErrors(t *testing.T) {
	for text, spoil := range map[string]func(*cloth.Cloth){
		"point 2":      func(c *cloth.Cloth) { c.Positions[2].Y = float32(math.NaN()) },
		"constraint 1": func(c *cloth.Cloth) { c.Constraints[1].B = 9 },
		"velocities":   func(c *cloth.Cloth) { c.Velocities = nil },
		"thickness":    func(c *cloth.Cloth) { c.Thickness = -1 },
	} {
		w, c := world(t), sheet(0, 3)
		spoil(&c)
		f.Fails(t, w, physics.CodeBadValue, "entity "+f.Must(ecs.Spawn(w, c)).String(), text)
	}
	refused := func(_ cloth.Cloth, err error) {
		if t.Helper(); !errors.Is(err, physics.CodeBadValue) {
			t.Errorf("got %v", err)
		}
	}
	var zero linalg.Vec3
	refused(cloth.Sheet(zero, zero, zero, 1, 5))
	refused(cloth.Sheet(zero, zero, zero, math.MaxInt, 2))
	refused(cloth.Rope(zero, f.V(float32(math.Inf(1)), 0, 0), 3))
	refused(cloth.Mesh([]linalg.Vec3{zero}, []uint32{0, 1, 2}))
	refused(cloth.Mesh(nil, nil))
	bare := f.Must(ecs.NewWorld(ecs.Config{}))
	defer bare.Close(t.Context())
	if !errors.Is(cloth.Add(bare, cloth.Config{}), ecs.CodeMisuse) || !errors.Is(cloth.Add(bare, cloth.Config{Substeps: -1}), diagnostics.CodeBadSetting) {
		t.Error("a bad set-up was accepted")
	}
}

func TestUVsSayWhereAPointIsOnItsSheet(t *testing.T) {
	c, uvs := f.Must(cloth.Sheet(f.V(0, 0, 0), f.V(1, 0, 0), f.V(0, 1, 0), 5, 3)), cloth.SheetUVs(5, 3)
	if !slices.EqualFunc(c.Positions, uvs, func(p linalg.Vec3, uv linalg.Vec2) bool { return p.XY() == uv }) || cloth.SheetUVs(1, 3) != nil {
		t.Errorf("the points %v have the coordinates %v", c.Positions, uvs)
	}
}
