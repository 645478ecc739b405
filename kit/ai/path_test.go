package ai

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/linalg"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// drawn returns a terrain with a wall for each '#'.
func drawn(t testing.TB, rows ...string) *Terrain {
	t.Helper()
	terrain, err := NewTerrain(TerrainConfig{Width: int32(len(rows[0])), Height: int32(len(rows))})
	must(t, err)
	for y, row := range rows {
		for x, c := range row {
			if c == '#' {
				terrain.Set(Tile{int32(x), int32(y)}, Wall)
			}
		}
	}
	return &terrain
}

// rough returns a terrain of random walls and costs, and all its tiles.
func rough(t testing.TB, luck *rand.Rand, config TerrainConfig) (*Terrain, []Tile) {
	t.Helper()
	terrain, err := NewTerrain(config)
	must(t, err)
	walls, least := luck.IntN(40), 1+luck.IntN(3)*luck.IntN(100)
	spread := []int{1, 4, 256 - least}[luck.IntN(3)]
	var tiles []Tile
	for i := range config.Width * config.Height {
		tiles = append(tiles, Tile{i % config.Width, i / config.Width})
		if terrain.Set(tiles[i], uint8(least+luck.IntN(spread))); luck.IntN(100) < walls {
			terrain.Set(tiles[i], Wall)
		}
	}
	return &terrain, tiles
}

// moveCost is the documented rule, in floats. A move that is not allowed costs infinity.
func moveCost(t *Terrain, a, b Tile) float64 {
	dx, dy := math.Abs(float64(a.X-b.X)), math.Abs(float64(a.Y-b.Y))
	mean := (float64(t.Cost(a)) + float64(t.Cost(b))) / 2
	switch {
	case t.Cost(a) == Wall || t.Cost(b) == Wall:
	case dx+dy == 1:
		return mean
	case dx == 1 && dy == 1 && !t.Config().FourWay && t.Cost(Tile{a.X, b.Y}) != Wall && t.Cost(Tile{b.X, a.Y}) != Wall:
		return mean * 99 / 70
	}
	return math.Inf(1)
}

// dijkstra is the textbook method, with no heap and none of the package's search.
func dijkstra(t *Terrain, tiles, sources []Tile) []float64 {
	costs, done := slices.Repeat([]float64{math.Inf(1)}, len(tiles)), make([]bool, len(tiles))
	for _, source := range sources {
		if t.Cost(source) != Wall {
			costs[slices.Index(tiles, source)] = 0
		}
	}
	for range tiles {
		best := slices.Index(done, false)
		for i := range tiles {
			if !done[i] && costs[i] < costs[best] {
				best = i
			}
		}
		done[best] = true
		for i, tile := range tiles {
			if d := tile.Y - tiles[best].Y; d >= -1 && d <= 1 {
				costs[i] = min(costs[i], costs[best]+moveCost(t, tiles[best], tile))
			}
		}
	}
	return costs
}

func near(a, b, tolerance float64) bool { return a == b || math.Abs(a-b) <= tolerance }

func eachRoughTerrain(t *testing.T, check func(seed uint64, luck *rand.Rand, terrain *Terrain, tiles []Tile)) {
	seeds := uint64(120)
	if testing.Short() {
		seeds = 20
	}
	for seed := range seeds {
		luck := rand.New(rand.NewPCG(seed, 0))
		terrain, tiles := rough(t, luck, TerrainConfig{Width: 1 + luck.Int32N(24), Height: 1 + luck.Int32N(24), FourWay: seed%4 == 0})
		check(seed, luck, terrain, tiles)
	}
}

func TestPathsAreAsCheapAsDijkstras(t *testing.T) {
	var finder Finder
	var path Path
	found, parted := 0, 0
	eachRoughTerrain(t, func(seed uint64, luck *rand.Rand, terrain *Terrain, tiles []Tile) {
		from := tiles[luck.IntN(len(tiles))]
		for i, want := range dijkstra(terrain, tiles, []Tile{from}) {
			err := finder.Find(terrain, from, tiles[i], &path)
			if math.IsInf(want, 1) {
				if parted++; !errors.Is(err, CodeNoPath) || len(path.Tiles) > 0 {
					t.Fatalf("seed %d: %v to %v gives %v, %v; want no path", seed, from, tiles[i], path, err)
				}
				continue
			}
			must(t, err)
			walked := 0.0
			for j := range path.Tiles[1:] {
				walked += moveCost(terrain, path.Tiles[j], path.Tiles[j+1])
			}
			if found++; path.Tiles[0] != from || path.Tiles[len(path.Tiles)-1] != tiles[i] || !near(path.Cost, want, 1e-7) || !near(walked, want, 1e-7) {
				t.Fatalf("seed %d: %v to %v gives %v, which costs %v; want %v", seed, from, tiles[i], path, walked, want)
			}
		}
	})
	if found < 500 || parted < 500 {
		t.Errorf("only %d paths and %d refusals were checked", found, parted)
	}
}

func TestFlowFieldsAreAsCheapAsDijkstras(t *testing.T) {
	var finder Finder
	var field FlowField
	eachRoughTerrain(t, func(seed uint64, luck *rand.Rand, terrain *Terrain, tiles []Tile) {
		goals := []Tile{tiles[luck.IntN(len(tiles))], tiles[luck.IntN(len(tiles))], {-1, 0}}
		costs := dijkstra(terrain, tiles, goals)
		if err := finder.Flood(terrain, goals, &field); errors.Is(err, CodeNoPath) == slices.Contains(costs, 0) {
			t.Fatalf("seed %d: the error is %v", seed, err)
		}
		for i, want := range costs {
			got, ok := field.Cost(tiles[i])
			next, moves := field.Next(tiles[i])
			rest, _ := field.Cost(next)
			if ok == math.IsInf(want, 1) || ok && !near(got, want, 1e-7) || moves != (ok && want > 0) ||
				moves && !near(moveCost(terrain, tiles[i], next)+rest, want, 1e-7) {
				t.Fatalf("seed %d: %v costs %v, %v and leads to %v, %v; want %v", seed, tiles[i], got, ok, next, moves, want)
			}
		}
	})
}

// Open ground has countless equal paths, and a guess scaled by 1 would lose its way on dear ground.
func TestOpenGroundIsCrossedWithoutDetours(t *testing.T) {
	terrain, err := NewTerrain(TerrainConfig{Width: 300, Height: 200})
	must(t, err)
	for i := range int32(300 * 200) {
		terrain.Set(Tile{i % 300, i / 300}, 255)
	}
	var path Path
	must(t, (&Finder{MaxTiles: 299}).Find(&terrain, Tile{0, 0}, Tile{299, 199}, &path))
	if err := (&Finder{MaxTiles: 298}).Find(&terrain, Tile{0, 0}, Tile{299, 199}, &path); !errors.Is(err, CodeGaveUp) || len(path.Tiles) > 0 {
		t.Errorf("below the path's length, the limit gives %v, %v", path, err)
	}
}

func TestTheDearestPathFitsItsBits(t *testing.T) {
	var dearest, farthest uint64 = maxSide * maxSide * 2 * 255 * diagonal, 2 * straight * 2 * maxSide
	if dearest >= 1<<costBits || farthest >= 1<<distanceBits || dearest+255*farthest >= 1<<(63-distanceBits) {
		t.Errorf("a cost of %d or a distance of %d overflows", dearest, farthest)
	}
}

func TestSearchNumbersWrapAround(t *testing.T) {
	terrain, finder, path := drawn(t, "...", "##.", "..."), new(Finder), new(Path)
	must(t, finder.Find(terrain, Tile{0, 2}, Tile{0, 0}, path))
	finder.idle[0].number = lastSearch - 1
	for range 3 {
		if must(t, finder.Find(terrain, Tile{0, 0}, Tile{0, 2}, path)); path.Cost != 6 {
			t.Fatalf("got %v", path)
		}
	}
}

func TestAgentsGetThroughAMaze(t *testing.T) {
	terrain := drawn(t,
		"...#......",
		".#.#.###..",
		".#...#..#.",
		".####...#.",
		"......#...")
	var finder Finder
	var path Path
	var field FlowField
	start, goal := Tile{0, 0}, Tile{9, 0}
	must(t, finder.Find(terrain, start, goal, &path))
	must(t, finder.Flood(terrain, []Tile{goal}, &field))
	for name, steer := range map[string]func(*Agent) linalg.Vec3{
		"path":  func(a *Agent) linalg.Vec3 { return a.Follow(terrain, &path) },
		"field": func(a *Agent) linalg.Vec3 { return a.Flow(&field) },
	} {
		a := Agent{Position: terrain.Center(start), MaxSpeed: 2, MaxAcceleration: 20}
		for range 900 {
			if a.Move(steer(&a), 1.0/60); terrain.Cost(terrain.TileAt(a.Position)) == Wall {
				t.Fatalf("%s: in a wall at %v", name, a.Position)
			}
		}
		if a.Position.Distance(terrain.Center(goal)) > 0.01 || a.Velocity.Length() > 0.01 {
			t.Errorf("%s: ends as %+v", name, a)
		}
	}

	pushed := Agent{Position: linalg.Vec3{X: 3.9, Y: 0.5}, MaxSpeed: 1, MaxAcceleration: 1}
	if got := pushed.Flow(&field); got != (linalg.Vec3{X: 1}) {
		t.Errorf("in a wall, an agent steers %v, want to the nearer side", got)
	}
	pushed.Velocity.Y = 1
	if brake := (linalg.Vec3{Y: -1}); pushed.Flow(new(FlowField)) != brake || pushed.Follow(terrain, new(Path)) != brake {
		t.Error("with no way, an agent does not brake")
	}
}

func TestBadTerrainsAreRefused(t *testing.T) {
	for want, config := range map[string]TerrainConfig{
		"width":     {Height: 1},
		"not 4097":  {Width: 1, Height: maxSide + 1},
		"tile_size": {Width: 1, Height: 1, TileSize: float32(math.NaN())},
	} {
		if _, err := NewTerrain(config); !errors.Is(err, diagnostics.CodeBadSetting) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", config, err, want)
		}
	}
	if err := new(Finder).Find(new(Terrain), Tile{}, Tile{}, new(Path)); !errors.Is(err, CodeNoPath) {
		t.Errorf("the zero terrain gives %v", err)
	}
}

func BenchmarkSearch(b *testing.B) {
	luck := rand.New(rand.NewPCG(1, 0))
	terrain, err := NewTerrain(TerrainConfig{Width: 512, Height: 512})
	must(b, err)
	for range 512 * 512 / 4 {
		terrain.Set(Tile{2 + luck.Int32N(508), luck.Int32N(512)}, uint8(luck.IntN(2)*5))
	}
	finder, path, field := new(Finder), new(Path), new(FlowField)
	b.Run("find", func(b *testing.B) {
		for b.Loop() {
			must(b, finder.Find(&terrain, Tile{0, 0}, Tile{511, 511}, path))
		}
	})
	b.Run("flood", func(b *testing.B) {
		for b.Loop() {
			must(b, finder.Flood(&terrain, []Tile{{0, 0}}, field))
		}
	})
}

func TestAPathCutShortLeadsToItsNewEnd(t *testing.T) {
	terrain, err := NewTerrain(TerrainConfig{Width: 9, Height: 1})
	if err != nil {
		t.Fatal(err)
	}
	a := Agent{Position: terrain.Center(Tile{X: 5}), MaxSpeed: 1, MaxAcceleration: 4}
	path := Path{Tiles: []Tile{{X: 0}, {X: 1}}, Next: 6}
	if got, want := a.Follow(&terrain, &path), a.Arrive(terrain.Center(Tile{X: 1})); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
