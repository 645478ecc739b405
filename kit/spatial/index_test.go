package spatial_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type Mote struct{ linalg.Vec3 }

// huddle's sums of floats would show any change in the order of neighbours.
func huddle(_ *ecs.Tick, motes ecs.Write[Mote], near spatial.Near[Mote, float32]) {
	for i := range motes {
		for hit := range near.Value.Within(motes[i].Vec3, 1) {
			motes[i].AddScaled(hit.Offset, 0.01)
		}
	}
}

var overMotes = spatial.Over(spatial.Config[float32]{Cell: 1}, func(m *Mote) linalg.Vec3 { return m.Vec3 })

func moteWorld(t *testing.T, shards, n int, options ...ecs.Option) *ecs.World {
	t.Helper()
	w, err := ecs.NewWorld(ecs.Config{Shards: shards, RangeSize: 256, Inline: -1})
	check(t, err)
	t.Cleanup(func() { check(t, w.Close(context.WithoutCancel(t.Context()))) })
	check(t, w.Add(ecs.Each2("huddle", huddle, options...)))
	for _, p := range (drawer[float32]{Rand: rand.New(rand.NewPCG(7, 0))}).points(n, 25) {
		_, err := ecs.Spawn(w, Mote{p})
		check(t, err)
	}
	return w
}

func TestOneResultOnAnyNumberOfShards(t *testing.T) {
	var sums []ecs.Checksum
	motes := 20_000
	if testing.Short() {
		motes = 5000 // still two blocks
	}
	for _, shards := range []int{1, 2, 7} {
		w := moteWorld(t, shards, motes, overMotes)
		step := func() { check(t, w.Step(t.Context(), 1)) }
		if allocations := testing.AllocsPerRun(2, step); shards == 1 && allocations > 0 && !debug.Enabled {
			t.Errorf("a tick makes %v allocations", allocations)
		}
		sum, err := w.Checksum()
		check(t, err)
		sums = append(sums, sum)
	}
	if len(slices.Compact(sums)) != 1 {
		t.Error("the checksums differ")
	}
}

func TestSortedIsByCellAndThenByIndex(t *testing.T) {
	var grid spatial.Grid[float32]
	check(t, grid.Configure(spatial.Config[float32]{Cell: 1, Bounds: cube[float32](-8, 8)}))
	points := drawer[float32]{Rand: rand.New(rand.NewPCG(3, 0)), lattice: true}.points(30_000, 16)
	check(t, grid.Build(moteWorld(t, 5, 2000).Team(), points))
	cell := func(x float32) int { return min(int(x+8), 15) }
	key := func(i int32) int { return cell(points[i].Z)<<8 | cell(points[i].Y)<<4 | cell(points[i].X) }
	want := make([]int32, len(points))
	for i := range want {
		want[i] = int32(i)
	}
	slices.SortStableFunc(want, func(a, b int32) int { return key(a) - key(b) })
	for place, i := range want {
		if s := grid.Sorted(); s.Index[place] != i || s.At(place) != points[i] {
			t.Fatalf("place %d has point %d, not %d", place, s.Index[place], i)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	w := moteWorld(t, 2, 10, overMotes)
	lost, err := ecs.Spawn(w, Mote{linalg.Vec3{Z: float32(math.NaN())}})
	check(t, err)
	if err := w.Step(t.Context(), 1); !errors.Is(err, spatial.CodeBadPoint) || !strings.Contains(err.Error(), `"huddle": entity `+lost.String()) {
		t.Errorf("got %v", err)
	}
	if err := moteWorld(t, 1, 1).Step(t.Context(), 1); err == nil || !strings.Contains(err.Error(), "spatial.Over") {
		t.Errorf("got %v", err)
	}
}

func TestAxesAreSpeltAsLetters(t *testing.T) {
	var axes spatial.Axes
	if err := axes.UnmarshalText([]byte("Zx")); err != nil || axes != spatial.X|spatial.Z {
		t.Errorf("got %v, %v", axes, err)
	}
	if text, _ := axes.MarshalText(); string(text) != "xz" || axes.UnmarshalText([]byte("3")) == nil {
		t.Errorf("got %q, or a number was taken", text)
	}
}
