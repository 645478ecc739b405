package wgsl_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/kit/spatial/wgsl"
	"github.com/atoll/atoll/linalg"
)

// Probe is a point, and what the queries from it have found.
type Probe struct {
	At, Towards   linalg.Vec3
	Near, InBox   uint32 // sums of the hashes of row numbers
	Order         uint32 // a hash of those near, in order
	Nearest       [3]int32
	Struck, Place int32
	T             float32
}

type Skipped struct{}

const probing = `
fn position_of(row: u32) -> vec3f { return probe(row).At; }
fn hash(n: u32) -> u32 { return (n + 1u) * (n + 7u) * 2654435761u; }
fn update(row: u32) {
	var p = Probe();
	p.At = probe(row).At;
	p.Towards = probe(row).Towards;
	var near = grid_within(p.At, 1.5);
	while grid_next(&near) {
		p.Near += hash(grid_number(near.hit.place));
		p.Order = p.Order * 31u + grid_number(near.hit.place);
	}
	var inside = grid_in_box(p.At - vec3f(1, 2, 0.5), p.At + vec3f(2, 0.25, 1));
	while grid_next(&inside) { p.InBox += hash(grid_number(inside.hit.place)); }
	var hit = GridHit();
	for (var i = 0; i < 3 && (i == 0 || hit.found); i++) {
		hit = grid_nearest(p.At, 100, hit);
		if hit.found { p.Nearest[i] = i32(grid_number(hit.place)) + 1; }
	}
	let struck = grid_cast(p.At, p.Towards, 0.3, 12, grid_place(row));
	if struck.found { p.Struck = i32(grid_number(struck.place)) + 1; p.T = struck.t; }
	p.Place = i32(grid_place(row));
	set_probe(row, p);
}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prober returns a function that runs the queries on some points.
func prober(t *testing.T, config spatial.Config[float32]) func([]Probe) []Probe {
	t.Helper()
	gputest.Open(t)
	ctx, system := context.WithoutCancel(t.Context()), must(actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())}))
	t.Cleanup(func() { check(t, system.Close(ctx)) })
	systems := must(gpu.NewSystems(ctx, must(gpu.Spawn(ctx, system, gpu.Config{})), gpu.ClientConfig{Name: "test"}))
	program := gpu.Program{Name: "probe", Source: probing, Lanes: 64, Ports: []gpu.Port{gpu.Write[Probe]("probe")}}
	kernel := must(systems.Compile(ctx, must(wgsl.WithGrid(program, config))))
	return func(probes []Probe) (found []Probe) {
		w := must(ecs.NewWorld(ecs.Config{RangeSize: 64}))
		defer func() { check(t, w.Close(ctx)) }()
		check(t, w.Add(ecs.OnKernel("probe", kernel, ecs.Without[Skipped]{})))
		// Rows that the filter leaves out split the others into several dispatches.
		var entities []ecs.Entity
		for i, p := range probes {
			if entities = append(entities, must(ecs.Spawn(w, p))); i%50 == 0 {
				check(t, ecs.Set(w, must(ecs.Spawn(w, p)), Skipped{}))
			}
		}
		check(t, w.Step(ctx, 1))
		lookup := must(ecs.NewLookup[Probe](w))
		for _, e := range entities {
			p, _ := lookup.Get(e)
			found = append(found, p)
		}
		return found
	}
}

func hash(n int) uint32 { return uint32(n+1) * uint32(n+7) * 2654435761 }

// bruteForce tries every image of every point.
func bruteForce(probes []Probe, self int, images []linalg.DVec3) (want Probe) {
	at := linalg.Convert3[float64](probes[self].At)
	ray := linalg.DRay{Origin: at, Direction: linalg.Convert3[float64](probes[self].Towards)}
	box := linalg.DAABB{Min: at.Minus(linalg.DVec3{X: 1, Y: 2, Z: 0.5}), Max: at.Plus(linalg.DVec3{X: 2, Y: 0.25, Z: 1})}
	distances, order := make([]float64, len(probes)), []int{}
	for i, other := range probes {
		inside := false
		distances[i] = math.Inf(1)
		for _, image := range images {
			p := linalg.Convert3[float64](other.At).Plus(image)
			distances[i], inside = min(distances[i], p.Minus(at).LengthSquared()), inside || box.Contains(p)
			t, ok := ray.IntersectSphere(linalg.DSphere{Center: p, Radius: 0.3})
			if ok && i != self && t <= 12 && (want.Struck == 0 || float32(t) < want.T) {
				want.Struck, want.T = int32(i+1), float32(t)
			}
		}
		if distances[i] <= 1.5*1.5 {
			want.Near += hash(i)
		}
		if inside {
			want.InBox += hash(i)
		}
		if distances[i] <= 100*100 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	for rank, i := range order[:min(3, len(order))] {
		want.Nearest[rank] = int32(i + 1)
	}
	return want
}

// scatter places points on a lattice, where float32 is exact and ties are common.
func scatter(seed uint64, n int, width, depth float32) []Probe {
	r, probes := rand.New(rand.NewPCG(seed, 1)), make([]Probe, n)
	draw := func(width float32) float32 { return float32(r.IntN(64)-32) / 64 * width }
	for i := range probes {
		probes[i].At = linalg.Vec3{X: draw(width), Y: draw(width), Z: draw(width) * depth}
		probes[i].Towards = linalg.Vec3{X: r.Float32() - 0.5, Y: r.Float32() - 0.5, Z: (r.Float32() - 0.5) * depth}
	}
	return probes
}

func TestQueriesEqualBruteForce(t *testing.T) {
	cube := linalg.AABB{Min: linalg.Vec3{X: -4, Y: -4, Z: -4}, Max: linalg.Vec3{X: 4, Y: 4, Z: 4}}
	square := linalg.AABB{Min: cube.Min.XY().WithZ(0), Max: cube.Max.XY().WithZ(0)}
	for name, c := range map[string]struct {
		config spatial.Config[float32]
		depth  float32
	}{
		"bounded":  {spatial.Config[float32]{Cell: 0.5, Bounds: cube}, 1},
		"periodic": {spatial.Config[float32]{Cell: 1.5, Bounds: cube, Periodic: spatial.X | spatial.Z}, 1},
		"torus":    {spatial.Config[float32]{Cell: 1, Bounds: square, Periodic: spatial.X | spatial.Y}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "torus" {
				t.Skip("a long run")
			}
			run, images := prober(t, c.config), []linalg.DVec3{{}}
			for axis, step := range []linalg.DVec3{{X: 8}, {Y: 8}, {Z: 8}} {
				for _, image := range images[:len(images)*int(c.config.Periodic>>axis&1)] {
					images = append(images, image.Plus(step), image.Minus(step), image.PlusScaled(step, 2), image.PlusScaled(step, -2),
						image.PlusScaled(step, 3), image.PlusScaled(step, -3))
				}
			}
			for layout, probes := range map[string][]Probe{
				"inside": scatter(1, 200, 8, c.depth), "outside": scatter(2, 150, 16, c.depth),
				"one cell": scatter(3, 70, 1.0/64, c.depth), "one point": scatter(4, 1, 8, c.depth), "none": nil,
			} {
				if layout == "one cell" {
					for i := range probes {
						probes[i].At.Add(linalg.Vec3{X: 0.25, Y: 0.25, Z: 0.25 * c.depth})
					}
				}
				compare(t, layout, probes, run, images)
			}

			probes := scatter(5, 40, 2, c.depth)
			want := run(probes)
			probes = append(probes, Probe{At: linalg.Vec3{X: float32(math.NaN())}}, Probe{At: linalg.Vec3{Y: float32(math.Inf(1))}})
			if got := run(probes); !slices.Equal(got[:40], want) || got[40].Near != 0 {
				t.Error("a point that is not finite was found, or found others")
			}
		})
	}
}

func compare(t *testing.T, layout string, probes []Probe, run func([]Probe) []Probe, images []linalg.DVec3) {
	t.Helper()
	found := run(probes)
	for i, got := range found {
		want := bruteForce(probes, i, images)
		// Two spheres may be struck at what rounding makes the same t.
		if got.Near != want.Near || got.InBox != want.InBox || got.Nearest != want.Nearest ||
			(got.Struck == 0) != (want.Struck == 0) || math.Abs(float64(got.T-want.T)) > 1e-3 || got.T == 0 && got.Struck != want.Struck {
			t.Fatalf("%s, point %d:\ngot  %+v\nwant %+v", layout, i, got, want)
		}
		if layout == "one cell" && got.Place != int32(i) {
			t.Fatalf("within a cell, row %d has place %d", i, got.Place)
		}
	}
	if !slices.Equal(found, run(probes)) {
		t.Errorf("%s: a second run differs", layout)
	}
}

func TestConfigs(t *testing.T) {
	vast := linalg.AABB{Max: linalg.Vec3{X: 1e30, Y: 1e30, Z: 1e30}}
	for _, s := range must(wgsl.WithGrid(gpu.Program{}, spatial.Config[float32]{Cell: 1e-30, Bounds: vast})).Scratch {
		if s.Fixed > 1<<22+2 {
			t.Errorf("%s has %d elements", s.Name, s.Fixed)
		}
	}
	for key, config := range map[string]spatial.Config[float32]{"cell": {Bounds: vast}, "bounds": {Cell: 1}, "periodic": {Periodic: 9}} {
		if _, err := wgsl.WithGrid(gpu.Program{}, config); !strings.Contains(cmp.Or(err, errors.ErrUnsupported).Error(), key) {
			t.Errorf("got %v, want an error about %s", err, key)
		}
	}
}
