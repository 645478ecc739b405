package spatial_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func cube[F linalg.Float](low, high F) linalg.AABBOf[F] {
	return linalg.AABBOf[F]{Min: linalg.Vector3[F]{X: low, Y: low, Z: low}, Max: linalg.Vector3[F]{X: high, Y: high, Z: high}}
}

// drawer draws points around the origin. On the lattice all arithmetic is exact,
// and many points lie on the edge of a cell or a query.
type drawer[F linalg.Float] struct {
	*rand.Rand
	lattice, flat bool
}

func (d drawer[F]) number(width F) F {
	if d.lattice {
		return F(d.IntN(33)-16) / 32 * width
	}
	return F(d.Float64()-0.5) * width
}

func (d drawer[F]) point(width F) linalg.Vector3[F] {
	p := linalg.Vector3[F]{X: d.number(width), Y: d.number(width), Z: d.number(width)}
	if d.flat {
		p.Z = 0
	}
	return p
}

func (d drawer[F]) points(n int, width F) []linalg.Vector3[F] {
	points := make([]linalg.Vector3[F], n)
	for i := range points {
		points[i] = d.point(width)
	}
	return points
}

// bruteForce looks at every image of every point.
type bruteForce[F linalg.Float] struct{ points, images []linalg.Vector3[F] }

func (b bruteForce[F]) within(centre linalg.Vector3[F], radius F) (hits []spatial.Hit[F]) {
	for i, p := range b.points {
		least := F(math.Inf(1))
		for _, image := range b.images {
			least = min(least, p.Plus(image).Minus(centre).LengthSquared())
		}
		if least <= radius*radius {
			hits = append(hits, spatial.Hit[F]{Index: i, DistanceSquared: least})
		}
	}
	return hits
}

func (b bruteForce[F]) inBox(box linalg.AABBOf[F]) (indices []int) {
	for i, p := range b.points {
		if slices.ContainsFunc(b.images, func(image linalg.Vector3[F]) bool { return box.Contains(p.Plus(image)) }) {
			indices = append(indices, i)
		}
	}
	return indices
}

func (b bruteForce[F]) cast(ray linalg.RayOf[F], radius, limit F) (index int, first float64, ok bool) {
	exact := linalg.DRay{Origin: linalg.Convert3[float64](ray.Origin), Direction: linalg.Convert3[float64](ray.Direction)}
	for i, p := range b.points {
		for _, image := range b.images {
			t, met := exact.IntersectSphere(linalg.DSphere{Center: linalg.Convert3[float64](p.Plus(image)), Radius: float64(radius)})
			if met && notThird(i) && t <= float64(limit) && (!ok || t < first) {
				index, first, ok = i, t, true
			}
		}
	}
	return index, first, ok
}

func notThird(i int) bool { return i%3 != 2 }

func imagesOf[F linalg.Float](periodic spatial.Axes) []linalg.Vector3[F] {
	images := []linalg.Vector3[F]{{}}
	for axis, period := range []linalg.Vector3[F]{{X: 8}, {Y: 8}, {Z: 8}} {
		for _, image := range images[:len(images)*int(periodic>>axis&1)] {
			for _, laps := range []F{-3, -2, -1, 1, 2, 3} {
				images = append(images, image.PlusScaled(period, laps))
			}
		}
	}
	return images
}

func TestQueriesEqualBruteForce(t *testing.T) {
	t.Run("float32", queriesEqualBruteForce[float32])
	t.Run("float64", queriesEqualBruteForce[float64])
}

func queriesEqualBruteForce[F linalg.Float](t *testing.T) {
	bounds, seeds := cube[F](-4, 4), uint64(24)
	if testing.Short() {
		seeds = 8
	}
	for name, config := range map[string]spatial.Config[F]{
		"zero":       {},
		"bounded":    {Cell: 1, Bounds: bounds},
		"one cell":   {Cell: 100, Bounds: bounds},
		"far bounds": {Cell: 1, Bounds: cube[F](50, 60)},
		"tiny cells": {Cell: 1e-20, Bounds: cube[F](-1e20, 1e20)},
		"periodic":   {Cell: 0.7, Bounds: bounds, Periodic: spatial.X | spatial.Y | spatial.Z},
		"two cells":  {Cell: 4, Bounds: bounds, Periodic: spatial.X | spatial.Y},
		"cylinder":   {Bounds: bounds, Periodic: spatial.Y},
	} {
		var grid spatial.Grid[F]
		check(t, grid.Configure(config))
		for seed := range seeds {
			d := drawer[F]{rand.New(rand.NewPCG(seed, 0)), seed%2 == 0 || config.Periodic != 0, seed%3 == 0}
			points := d.points([]int{0, 1, 30, 150}[min(seed/2, 3)], []F{8, 16, 1.0 / 64, 0, 8}[seed%5])
			if d.flat {
				flat := make([]linalg.Vector2[F], len(points))
				for i, p := range points {
					flat[i] = p.XY()
				}
				check(t, grid.Build2(ecs.Team{}, flat))
			} else {
				check(t, grid.Build(ecs.Team{}, points))
			}
			brute := bruteForce[F]{points, imagesOf[F](config.Periodic)}
			for range 2 + 20/len(brute.images) {
				if err := compare(&grid, brute, d); err != nil {
					t.Fatalf("%s, seed %d: %v", name, seed, err)
				}
			}
		}
	}
}

func compare[F linalg.Float](grid *spatial.Grid[F], brute bruteForce[F], d drawer[F]) error {
	same := func(a, b spatial.Hit[F]) bool {
		return a.Index == b.Index && a.DistanceSquared == b.DistanceSquared && a.Offset.LengthSquared() == a.DistanceSquared
	}
	centre, radius := d.point([]F{1, 8, 16}[d.IntN(3)]), []F{0, 0.5, 1, 2.5, 6, F(math.Inf(1))}[d.IntN(6)]
	want := brute.within(centre, radius)
	got := slices.SortedFunc(grid.Within(centre, radius), func(a, b spatial.Hit[F]) int { return a.Index - b.Index })
	if !slices.EqualFunc(got, want, same) {
		return fmt.Errorf("within %v of %v: got %v, want %v", radius, centre, got, want)
	}

	k := []int{0, 1, 5, 200}[d.IntN(4)]
	slices.SortStableFunc(want, func(a, b spatial.Hit[F]) int { return cmp.Compare(a.DistanceSquared, b.DistanceSquared) })
	if got, want := grid.Nearest(centre, radius, make([]spatial.Hit[F], k)), want[:min(k, len(want))]; !slices.EqualFunc(got, want, same) {
		return fmt.Errorf("the %d nearest within %v of %v: got %v, want %v", k, radius, centre, got, want)
	}

	box := linalg.Bounds(centre, d.point(8))
	if got, want := slices.Sorted(grid.InBox(box)), brute.inBox(box); !slices.Equal(got, want) {
		return fmt.Errorf("in %v: got %v, want %v", box, got, want)
	}

	ray, thickness, limit := linalg.RayOf[F]{Origin: centre, Direction: d.point(2)}, []F{0.05, 0.3, 2}[d.IntN(3)], F(9)
	if len(brute.images) == 1 && d.IntN(2) == 0 {
		limit = F(math.Inf(1))
	}
	index, t, ok := grid.Cast(ray, thickness, limit, notThird)
	if wantIndex, wantT, wantOK := brute.cast(ray, thickness, limit); index != wantIndex || t != F(wantT) || ok != wantOK {
		return fmt.Errorf("along %v: got %d at %v, want %d at %v", ray, index, t, wantIndex, wantT)
	}
	return nil
}

func TestAPointJustPastAPeriodicEdgeIsFound(t *testing.T) {
	var grid spatial.Grid[float32]
	check(t, grid.Configure(spatial.Config[float32]{Cell: 0.1, Bounds: cube[float32](0, 0.7), Periodic: spatial.X}))
	points := []linalg.Vec3{{X: -1e-30}, {X: 0.7}, {X: 0.69999}, {X: 7.001}, {X: 0.35}}
	check(t, grid.Build(ecs.Team{}, points))
	for _, centre := range points[:4] {
		if hits := slices.Collect(grid.Within(centre, 0.01)); len(hits) != 4 {
			t.Errorf("around %v: %v", centre, hits)
		}
	}
}

func TestNumbersThatAreNotFinite(t *testing.T) {
	var grid spatial.Grid[float64]
	points := drawer[float64]{Rand: rand.New(rand.NewPCG(1, 0))}.points(9000, 10)
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		check(t, grid.Build(ecs.Team{}, points))
		at := linalg.DVec3{Y: bad}
		_, _, struck := grid.Cast(linalg.DRay{Direction: at}, 1, 1, nil)
		if struck || slices.Collect(grid.Within(at, 1)) != nil || len(grid.Nearest(at, 1, make([]spatial.Hit[float64], 1))) > 0 {
			t.Errorf("a query at %v found something", bad)
		}
		spoilt := slices.Clone(points)
		spoilt[5000], spoilt[8500] = at, at
		if err := grid.Build(ecs.Team{}, spoilt); !errors.Is(err, spatial.CodeBadPoint) || !strings.Contains(err.Error(), "point 5000 ") || grid.Len() > 0 {
			t.Errorf("with %v: %v, and %d points are left", bad, err, grid.Len())
		}
	}
	check(t, grid.Build(ecs.Team{}, points))
	if slices.Collect(grid.Within(points[0], math.NaN())) != nil || slices.Collect(grid.InBox(cube(0, math.NaN()))) != nil {
		t.Error("a query of size NaN found something")
	}
	if all := slices.Collect(grid.InBox(cube(math.Inf(-1), math.Inf(1)))); len(all) != len(points) {
		t.Errorf("all of space has %d points", len(all))
	}
}

func TestExtremePointsTakeLittleMemoryAndAreFound(t *testing.T) {
	points := []linalg.DVec3{{X: -math.MaxFloat64}, {X: math.MaxFloat64, Y: 1e300}, {Z: 5e-324}, {X: 3}}
	for _, config := range []spatial.Config[float64]{{}, {Cell: 1e-300}, {Cell: 1e-9, Bounds: cube(-1e9, 1e9), Periodic: spatial.Z}} {
		var grid spatial.Grid[float64]
		var before, after runtime.MemStats
		check(t, grid.Configure(config))
		runtime.ReadMemStats(&before)
		check(t, grid.Build(ecs.Team{}, points))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%v took %d bytes", config, after.TotalAlloc-before.TotalAlloc)
		}
		for i, p := range points {
			if hits := grid.Nearest(p, math.Inf(1), make([]spatial.Hit[float64], 4)); len(hits) != 4 || hits[0].Index != i {
				t.Errorf("%v: nearest to %v: %v", config, p, hits)
			}
		}
		if i, at, _ := grid.Cast(linalg.DRay{Origin: linalg.DVec3{X: 9}, Direction: linalg.DVec3{X: -1}}, 1, 1e6, nil); i != 3 || at != 5 {
			t.Errorf("%v: struck %d at %v", config, i, at)
		}
	}
}

func TestStraysDoNotCrowdTheRest(t *testing.T) {
	d := drawer[float32]{Rand: rand.New(rand.NewPCG(1, 0))}
	for _, config := range []spatial.Config[float32]{{}, {Cell: 1}} {
		for _, strays := range []int{1, 100} {
			var grid spatial.Grid[float32]
			points := append(d.points(2000, 12), d.points(strays, 1e6)...)
			check(t, grid.Configure(config))
			if testing.AllocsPerRun(5, func() { check(t, grid.Build(ecs.Team{}, points)) }) > 0 {
				t.Error("a build allocates")
			}
			candidates := 0
			for from, to := range grid.Runs(cube[float32](-1, 1)) {
				candidates += to - from
			}
			if candidates > 100 {
				t.Errorf("%v with %d strays: a box with about 8 points has %d candidates", config, strays, candidates)
			}
			for range 5 {
				check(t, compare(&grid, bruteForce[float32]{points, imagesOf[float32](0)}, d))
			}
			if hits := slices.Collect(grid.Within(points[2000], 1)); len(hits) != 1 || hits[0].Index != 2000 {
				t.Errorf("around a stray: %v", hits)
			}
		}
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	for phrase, config := range map[string]spatial.Config[float32]{
		"not -1": {Cell: -1}, "not NaN": {Cell: float32(math.NaN())}, "not 8": {Periodic: 8},
		"from 1 to 0": {Bounds: cube[float32](1, 0)}, "Y, which is periodic": {Periodic: spatial.Y},
	} {
		if err := new(spatial.Grid[float32]).Configure(config); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

func TestQueriesAllocateNothing(t *testing.T) {
	var grid spatial.Grid[float32]
	points, found := drawer[float32]{Rand: rand.New(rand.NewPCG(1, 0))}.points(5000, 10), 0
	allocations := testing.AllocsPerRun(3, func() {
		check(t, grid.Build(ecs.Team{}, points))
		for range grid.Within(points[0], 1) {
			found++
		}
		for range grid.InBox(cube[float32](0, 1)) {
			found++
		}
		var hits [4]spatial.Hit[float32]
		found += len(grid.Nearest(points[0], 5, hits[:]))
		grid.Cast(linalg.Ray{Direction: points[0]}, 0.1, 9, func(i int) bool { return i != found })
	})
	if allocations > 0 || found == 0 {
		t.Errorf("%v allocations for %d hits", allocations, found)
	}
}

func BenchmarkWithin(b *testing.B) {
	var grid spatial.Grid[float32]
	points := drawer[float32]{Rand: rand.New(rand.NewPCG(1, 0))}.points(27_000, 30)
	if err := errors.Join(grid.Configure(spatial.Config[float32]{Cell: 2}), grid.Build(ecs.Team{}, points)); err != nil {
		b.Fatal(err)
	}
	var sum linalg.Vec3
	for i := 0; b.Loop(); i++ {
		for hit := range grid.Within(points[i%len(points)], 2) {
			sum.Add(hit.Offset)
		}
	}
}
