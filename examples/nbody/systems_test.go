package nbody

import (
	"math"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/internal/clitest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newWorld(t *testing.T, config ecs.Config, rows []Row, systems ...ecs.System) *ecs.World {
	t.Helper()
	w := clitest.NewWorld(t, config, systems...)
	clitest.Check(t, Populate(w, rows))
	return w
}

func energy(t *testing.T, w *ecs.World) float64 {
	t.Helper()
	e, err := Energy(w)
	clitest.Check(t, err)
	return e
}

// The pinned values make this a test across CPUs too, when it is run with
// GOAMD64=v3, with -tags purego and on arm64. If only the checksum moves, the
// way of hashing has changed, not the simulation.
func TestOneResultOnAnyShardCountAndCPU(t *testing.T) {
	const (
		pinnedChecksum = "2de1c6e8cfa0513f940d40054393cfaf"
		pinnedEnergy   = -0.2687392030699075
	)
	for _, shards := range []int{1, 2, 3, 7, 64} {
		// The last range is short, so that both paths of the kernel run.
		w := newWorld(t, ecs.Config{Shards: shards, RangeSize: 4, Inline: -1}, unequal(259), Systems()...)
		clitest.Advance(t, w, 10, 0.001)
		checksum, err := w.Checksum()
		clitest.Check(t, err)
		if e := energy(t, w); checksum.String() != pinnedChecksum || e != pinnedEnergy {
			t.Errorf("%d shards: checksum %v and energy %v, want %v and %v", shards, checksum, e, pinnedChecksum, pinnedEnergy)
		}
		stats := w.Shards()
		idle := func(s ecs.ShardStats) bool { return s.Ranges == 0 || s.Tasks < 10 }
		if len(stats) != shards || slices.ContainsFunc(stats, idle) {
			t.Errorf("%d shards: not all of them worked: %v", shards, stats)
		}
	}
}

func TestRangeSizeLeavesTheOrbitsAlone(t *testing.T) {
	orbits := func(rangeSize int) []Row {
		w := newWorld(t, ecs.Config{RangeSize: rangeSize}, unequal(99), Systems()...)
		clitest.Advance(t, w, 5, 0.001)
		return slices.Collect(rowsOf(w))
	}
	if small, large := orbits(2), orbits(4096); len(small) != 99 || !slices.Equal(small, large) {
		t.Errorf("ranges of 2 give %v, and of 4096 %v", small, large)
	}
}

// The Computer Language Benchmarks Game publishes these energies, for steps of a
// whole kick and then a drift.
func TestPublishedEnergiesOfTheOuterPlanets(t *testing.T) {
	rows, err := ReadTable(strings.NewReader(clitest.Contents(t, clitest.Reference(t, "nbody", "jovian.txt"))))
	clitest.Check(t, err)
	w := newWorld(t, ecs.Config{}, rows,
		ecs.Each2("kick", halfKick), ecs.Each2("kick again", halfKick), ecs.Each2("drift", drift), ecs.Each("gravity", gravity))
	for _, c := range []struct {
		moreTicks int
		want      float64
	}{{0, -0.169075164}, {1000, -0.169087605}, {9000, -0.169016441}} {
		clitest.Advance(t, w, c.moreTicks, 0.01)
		if got := energy(t, w); math.IsNaN(got) || math.Abs(got-c.want) > 0.5e-9 {
			t.Errorf("energy at tick %d is %.9f, want %.9f", w.Tick(), got, c.want)
		}
	}
}

func TestATickAllocatesNothing(t *testing.T) {
	for _, shards := range []int{1, 3} {
		w := newWorld(t, ecs.Config{Shards: shards, RangeSize: 16, Inline: -1}, unequal(100), Systems()...)
		clitest.Advance(t, w, 3, 0.001)
		if n := testing.AllocsPerRun(50, func() { clitest.Advance(t, w, 1, 0.001) }); n != 0 {
			t.Errorf("%d shards: %v allocations a tick, want 0", shards, n)
		}
	}
}

func TestPopulateNeedsAnEmptyWorld(t *testing.T) {
	w := newWorld(t, ecs.Config{}, unequal(3))
	if err := Populate(w, unequal(2)); err == nil || w.Len() != 3 {
		t.Errorf("error is %v, with %d bodies; want an error and 3", err, w.Len())
	}
}

func TestAnEnergyThatIsNotFiniteIsAnError(t *testing.T) {
	rows := []Row{{Body: Body{Mass: 1}}, {Body: Body{Mass: 1}}}
	rows[1].Body.Position.X = 1e-120
	w := newWorld(t, ecs.Config{}, rows, Systems()...)
	clitest.Advance(t, w, 1, 0.001)
	if _, err := Energy(w); err == nil || !strings.Contains(err.Error(), "two bodies have met") {
		t.Fatalf("got error %v", err)
	}
}
