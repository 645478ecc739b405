package near

import (
	"slices"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

func TestBothPathsFindTheOverlaps(t *testing.T) {
	chance := random.New(random.NumberSeed(1))
	// Whole numbers are exact, and make many balls just touch.
	whole := func() float32 { return float32(chance.IntN(8)) }
	ball := func() Ball { return Ball{linalg.Vec3{X: whole(), Y: whole(), Z: whole()}, whole() / 2} }
	list := make([]Ball, 600)
	var balls Balls
	balls.Resize(len(list))
	for i := range list {
		list[i] = ball()
		balls.Set(i, list[i])
	}
	for round := range 500 {
		own, runs, want := ball(), make([]Run, round%5), []int32{-1}
		for r := range runs {
			from := chance.IntN(len(list))
			runs[r] = Run{int32(from), int32(min(from+1<<chance.IntN(10)+chance.IntN(3), len(list)))}
			for i := runs[r].From; i < runs[r].To; i++ {
				if list[i].Centre.Distance(own.Centre) < list[i].Reach+own.Reach {
					want = append(want, i)
				}
			}
		}
		portable := make([]int32, len(want))
		portable = portable[:balls.siftPortable(portable, runs, own)]
		if got := balls.Sift([]int32{-1}, runs, own); !slices.Equal(got, want) || !slices.Equal(portable, want[1:]) {
			t.Fatalf("round %d found %v, and in Go %v, want %v", round, got, portable, want)
		}
	}
}
