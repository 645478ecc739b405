package circles

import (
	"errors"
	"math"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/atolltest"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/internal/clitest"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

func newWorld(t testing.TB, positions []Position) (w *ecs.World, step func()) {
	t.Helper()
	w = clitest.NewWorld(t, ecs.Config{Shards: 1}, Systems()...)
	clitest.Check(t, Populate(w, positions))
	return w, func() { clitest.Check(t, w.Step(t.Context(), 1)) }
}

// allPairs is the model as it is published, for one agent.
func allPairs(at Position, all []Position) (moved linalg.DVec3, neighbors uint32) {
	var sum linalg.DVec3
	for _, other := range all {
		offset := linalg.Convert3[float64](other.Minus(at.Vec3))
		if d := offset.Length(); d > 0 && d < 2 {
			sum.AddScaled(offset, 0.05*math.Sin(-2*3.141*d/2)/d)
			neighbors++
		}
	}
	return linalg.Convert3[float64](at.Vec3).Plus(sum.Over(float64(max(neighbors, 1)))), neighbors
}

func TestEachStepEqualsAllPairs(t *testing.T) {
	// Two agents share a place, one is alone, and two are exactly the radius apart.
	positions := Place(500, 1)
	positions = append(positions, positions[0], Position{linalg.Vec3{X: 30}}, Position{linalg.Vec3{Y: -9}}, Position{linalg.Vec3{Y: -11}})
	w, step := newWorld(t, positions)
	for tick := range 30 {
		step()
		var next []Position
		for e := range w.Entities() {
			got, _ := ecs.Get[Position](w, e)
			tally, _ := ecs.Get[Tally](w, e)
			want, neighbors := allPairs(positions[len(next)], positions)
			if linalg.Convert3[float64](got.Vec3).Distance(want) > 1e-6 || tally.Neighbors != neighbors || tally.Candidates <= neighbors {
				t.Fatalf("tick %d: agent %d is at %v with %+v, not at %v with %d", tick, len(next), got, tally, want, neighbors)
			}
			next = append(next, got)
		}
		positions = next
	}
}

func TestThePolynomialIsTheSine(t *testing.T) {
	for i := range 2000 {
		squared := float32(i+1) / 500
		d := math.Sqrt(float64(squared))
		if got, want := float64(pullAt(squared))*d, 0.05*math.Sin(-3.141*d); math.Abs(got-want) > 3e-8 {
			t.Fatalf("at %v the force is %v, not %v", d, got, want)
		}
	}
}

func TestAllLanesGiveThePortableBits(t *testing.T) {
	var s spatial.Sorted[float32]
	for _, p := range append(Place(90, 2), Position{linalg.Vec3{X: 1e30}}) {
		s.X, s.Y, s.Z = append(s.X, p.X), append(s.Y, p.Y), append(s.Z, p.Z)
	}
	runs := []run{{40, 91}, {0, 1}, {3, 40}}
	for from := range 80 {
		var got, want group
		size, _ := got.fill(&s, from, 90)
		want.points = got.points
		got.pull(size, &s, runs)
		if want.pullPortable(size, &s, runs); got != want {
			t.Fatalf("from %d:\ngot  %v\nwant %v", from, got, want)
		}
	}
}

func TestPlacementIsThatOfCPlusPlus(t *testing.T) {
	source := newTwister(5489)
	for range 9999 {
		source.next()
	}
	// The C++ standard requires this of the 10,000th number.
	if got := source.next(); got != 9981545732273789042 {
		t.Errorf("the twister gives %d", got)
	}
	// These are from a program built with g++.
	positions := Place(1000, 1)
	first, last := linalg.Vec3{X: -3.66123366, Y: -3.63592958, Z: -0.487851143}, linalg.Vec3{X: 0.950173378, Y: -0.193663597, Z: -0.199304104}
	if positions[0].Vec3 != first || positions[999].Vec3 != last || Width(1_000_000) != 100 {
		t.Errorf("agents are at %v and %v, and a million have a width of %v", positions[0], positions[999], Width(1_000_000))
	}
}

func TestOneResult(t *testing.T) {
	ticks := uint64(8)
	if testing.Short() {
		ticks = 2
	}
	atolltest.SameResult(t, atoll.Trial{
		Ticks: ticks,
		Setup: func(e *atoll.Engine) error {
			return errors.Join(ecs.Declare(e.World(), ecs.Component[ID]{}), e.Add(Systems()...))
		},
		Populate: func(e *atoll.Engine) error { return Populate(e.World(), Place(2500, 0)) },
	})
}

func TestTheChecksumIsTheSameOnEveryCPU(t *testing.T) {
	w, step := newWorld(t, Place(5000, 2))
	if allocations := testing.AllocsPerRun(4, step); allocations > 0 && !debug.Enabled {
		t.Errorf("a tick makes %v allocations", allocations)
	}
	if sum, err := w.Checksum(); err != nil || sum.String() != "91e389ce9f73632f4f177b761939d8dc" {
		t.Errorf("got %v, %v", sum, err)
	}
}

func BenchmarkStep(b *testing.B) {
	_, step := newWorld(b, Place(125_000, 0))
	for b.Loop() {
		step()
	}
}
