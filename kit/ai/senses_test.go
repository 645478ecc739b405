package ai

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

func TestWallsHideAsBoxesDo(t *testing.T) {
	hidden := map[bool]int{}
	for seed := range uint64(40) {
		luck := rand.New(rand.NewPCG(seed, 1))
		terrain, tiles := rough(t, luck, TerrainConfig{Width: 12, Height: 9, TileSize: 2.5})
		var walls Obstacles
		for _, tile := range tiles {
			if centre := terrain.Center(tile); terrain.Cost(tile) == Wall {
				walls.Boxes = append(walls.Boxes, linalg.Bounds(centre).Padded(1.25))
			}
		}
		point := func() linalg.Vec3 { return linalg.Vec3{X: luck.Float32() * 30, Y: luck.Float32() * 22.5} }
		for range 200 {
			from, to := point(), point()
			want := walls.Hides(from, to)
			if hidden[want]++; terrain.Hides(from, to) != want || terrain.Hides(to, from) != want {
				t.Fatalf("seed %d: from %v to %v, want hidden: %v", seed, from, to, want)
			}
		}
	}
	if hidden[true] < 1000 || hidden[false] < 1000 {
		t.Errorf("too few of one answer: %v", hidden)
	}
}

func TestSightPastCornersAndEdges(t *testing.T) {
	terrain := drawn(t,
		".#..",
		"....",
		"....",
		"..#.")
	for _, c := range []struct {
		from, to linalg.Vec2
		want     bool
	}{
		{linalg.Vec2{X: 0.5, Y: 0.5}, linalg.Vec2{X: 1.5, Y: 1.5}, true},
		{linalg.Vec2{X: 2.5, Y: 2.5}, linalg.Vec2{X: 3.5, Y: 3.5}, true},
		{linalg.Vec2{X: 0.5, Y: 3.5}, linalg.Vec2{X: 3.5, Y: 0.5}, false},
		{linalg.Vec2{X: 0.5, Y: 0.5}, linalg.Vec2{X: 0.5, Y: 3.5}, false},
		{linalg.Vec2{X: 0.5, Y: 0.5}, linalg.Vec2{X: 0.5, Y: 0.5}, false},
		{linalg.Vec2{X: 0.5, Y: 1.5}, linalg.Vec2{X: 1e30, Y: 1.5}, true},
		{linalg.Vec2{X: 0.5, Y: 1.5}, linalg.Vec2{X: float32(math.NaN()), Y: 1.5}, true},
	} {
		if from, to := c.from.WithZ(0), c.to.WithZ(7); terrain.Hides(from, to) != c.want || terrain.Hides(to, from) != c.want {
			t.Errorf("from %v to %v, want hidden: %v", from, to, c.want)
		}
	}
}

func TestSensesMatchAnglesAndDistances(t *testing.T) {
	luck := rand.New(rand.NewPCG(2, 2))
	point := func() linalg.Vec3 {
		return linalg.Vec3{X: luck.Float32(), Y: luck.Float32(), Z: luck.Float32()}.Times(10)
	}
	points := make([]linalg.Vec3, 400)
	for i := range points {
		points[i] = point()
	}
	var grid spatial.Grid[float32]
	must(t, grid.Build(ecs.Team{}, points))
	rock := linalg.Sphere{Center: linalg.Vec3{X: 5, Y: 5, Z: 5}, Radius: 2}
	rocks := Obstacles{Spheres: []linalg.Sphere{rock}}

	for round := range 100 {
		s := Senses{Hearing: 3 * luck.Float32(), Sight: 8 * luck.Float32(), FieldOfView: float32(round % 8)}
		eye, facing := points[round], point().Minus(point())
		var got, want []int
		for i, p := range points {
			offset := p.Minus(eye)
			angle := math.Atan2(float64(offset.Cross(facing).Length()), float64(offset.Dot(facing)))
			closest := eye.PlusScaled(offset, min(max(rock.Center.Minus(eye).Dot(offset)/offset.LengthSquared(), 0), 1))
			sees := offset.Length() <= s.Sight && (s.FieldOfView == 0 || angle <= float64(s.FieldOfView)/2) && !rock.Contains(closest)
			noticed := sees || offset.Length() <= s.Hearing
			if noticed {
				want = append(want, i)
			}
			if s.Notices(eye, facing, p, rocks.Hides) != noticed {
				t.Fatalf("round %d: point %d, want noticed: %v", round, i, noticed)
			}
		}
		for hit := range s.Scan(&grid, eye, facing, rocks.Hides) {
			got = append(got, hit.Index)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("round %d: a scan finds %v, want %v", round, got, want)
		}
	}
}
