package life

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/internal/clitest"
	"github.com/atoll/atoll/random"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newWorld(t testing.TB, config ecs.Config, p Pattern) *ecs.World {
	t.Helper()
	w := clitest.NewWorld(t, config, Systems()...)
	clitest.Check(t, Populate(w, p))
	return w
}

func readingOrder(a, b Cell) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) }

// naive returns the next generation, in reading order, by the book.
func naive(p Pattern) (next []Cell) {
	step := func(v, by, length int64) int64 {
		if length == 0 {
			return v + by
		}
		return (v+length/2+by+length)%length - length/2
	}
	live, neighbours := map[Cell]bool{}, map[Cell]int{}
	for _, c := range p.Cells {
		live[c] = true
		for _, d := range []Cell{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}} {
			neighbours[Cell{step(c.X, d.X, p.Space.Width), step(c.Y, d.Y, p.Space.Height)}]++
		}
	}
	for c, n := range neighbours {
		if n == 3 || n == 2 && live[c] {
			next = append(next, c)
		}
	}
	slices.SortFunc(next, readingOrder)
	return next
}

func followsNaive(t *testing.T, what string, config ecs.Config, p Pattern, generations int) {
	t.Helper()
	w := newWorld(t, config, p)
	for range generations {
		clitest.Advance(t, w, 1, 1)
		p.Cells = naive(p)
		if got := slices.SortedFunc(maps.Values(maps.Collect(ecs.EntitiesWith[Cell](w))), readingOrder); !slices.Equal(got, p.Cells) {
			t.Fatalf("%s on %v, generation %d: got %v, want %v", what, p.Space, w.Tick(), got, p.Cells)
		}
	}
}

func TestSoupsFollowANaiveModel(t *testing.T) {
	sides := []int64{0, 1, 2, 3, 4, 5, 8, 17}
	for i := range len(sides) * len(sides) {
		soup := Soup(24, 0.4, random.NumberSeed(uint64(i)))
		soup.Space = Space{sides[i%len(sides)], sides[i/len(sides)]}
		soup.Cells = slices.DeleteFunc(soup.Cells, func(c Cell) bool { return soup.Space.wrap(c.X, c.Y) != c })
		followsNaive(t, fmt.Sprint("seed ", i), ecs.Config{Shards: 1 + i%3, RangeSize: 16, Inline: -1}, soup, 40)
	}
}

func TestEveryPatternOfATinyTorus(t *testing.T) {
	for _, space := range []Space{{1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 5}, {3, 1}, {3, 2}, {2, 4}} {
		places := space.Width * space.Height
		for live := range 1 << places {
			p := Pattern{Space: space}
			for i := range places {
				if live>>i&1 != 0 {
					p.Cells = append(p.Cells, Cell{i%space.Width - space.Width/2, i/space.Width - space.Height/2})
				}
			}
			followsNaive(t, fmt.Sprintf("cells %b", live), ecs.Config{Shards: 1}, p, 2)
		}
	}
}

func TestDistantSoupsDoNotMeet(t *testing.T) {
	var p Pattern
	for i, offset := range []Cell{{0, 0}, {1 << 32, 0}, {0, -1 << 35}, {1e15, -1e15}} {
		for _, c := range Soup(12, 0.4, random.NumberSeed(uint64(i))).Cells {
			p.Cells = append(p.Cells, Cell{c.X + offset.X, c.Y + offset.Y})
		}
	}
	followsNaive(t, "four soups", ecs.Config{}, p, 30)
}

// Blinkers die and are born in every tick, at a steady population.
func TestATickAllocatesNothing(t *testing.T) {
	var blinkers Pattern
	for i := range int64(300) {
		blinkers.Cells = append(blinkers.Cells, Cell{i/3*5 + i%3, 0})
	}
	for _, shards := range []int{1, 3} {
		w := newWorld(t, ecs.Config{Shards: shards, RangeSize: 64, Inline: -1}, blinkers)
		clitest.Advance(t, w, 200, 1)
		// The count is of the process. Several runs round away the runtime's own, as for a new thread.
		if n := testing.AllocsPerRun(5, func() { clitest.Advance(t, w, 200, 1) }); n != 0 || w.Len() != 300 {
			t.Errorf("%d shards: %v allocations in 200 ticks and %d cells, want 0 and 300", shards, n, w.Len())
		}
	}
}

func TestPopulateNeedsAnEmptyWorld(t *testing.T) {
	w := newWorld(t, ecs.Config{}, Pattern{Cells: []Cell{{1, 1}}})
	if err := Populate(w, Pattern{Cells: []Cell{{1, 1}}}); err == nil || w.Len() != 1 {
		t.Errorf("error is %v, with %d cells; want an error and 1", err, w.Len())
	}
}

// BenchmarkSoup times the first 100 generations, beside the naive model.
func BenchmarkSoup(b *testing.B) {
	soup := Soup(512, 0.375, random.NewSeed("42"))
	for _, shards := range []int{1, 2} {
		b.Run(fmt.Sprint("shards=", shards), func(b *testing.B) {
			for b.Loop() {
				clitest.Advance(b, newWorld(b, ecs.Config{Shards: shards}, soup), 100, 1)
			}
		})
	}
	b.Run("naive", func(b *testing.B) {
		for b.Loop() {
			p := soup
			for range 100 {
				p.Cells = naive(p)
			}
		}
	})
}
