package collide

import (
	"math"
	"slices"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// widestGap projects all corners on all 15 axes.
func widestGap(a, b *Box) float32 {
	axes := slices.Concat(a.Axes[:], b.Axes[:])
	for i := range 9 {
		axes = append(axes, a.Axes[i/3].Cross(b.Axes[i%3]).Normalized())
	}
	span := func(box *Box, axis linalg.Vec3) (low, high float32) {
		low, high = math.MaxFloat32, -math.MaxFloat32
		for c := range 8 {
			signs := linalg.Vec3{X: float32(c&1*2 - 1), Y: float32(c&2 - 1), Z: float32(c&4/2 - 1)}
			at := box.Centre.Plus(box.Axes.TimesVector(box.Size.TimesEach(signs))).Dot(axis)
			low, high = min(low, at), max(high, at)
		}
		return low, high
	}
	gap := float32(-math.MaxFloat32)
	for _, axis := range axes {
		lowA, highA := span(a, axis)
		lowB, highB := span(b, axis)
		gap = max(gap, lowA-highB, lowB-highA)
	}
	return gap
}

func TestBoxesAgreeWithTheirCorners(t *testing.T) {
	chance, touching := random.New(random.NumberSeed(1)), 0
	vector := func(low, high float64) linalg.Vec3 {
		return linalg.Vec3{X: float32(chance.Between(low, high)), Y: float32(chance.Between(low, high)), Z: float32(chance.Between(low, high))}
	}
	box := func() *Box {
		return &Box{vector(-1.2, 1.2), vector(0.2, 1), linalg.AxisAngle(vector(-1, 1), vector(0, 6).X).Matrix()}
	}
	for i := range 10_000 {
		var m Manifold
		a, b := box(), box()
		m.Boxes(a, b, 0)
		gap := widestGap(a, b)
		if gap > 1e-5 && m.Count > 0 || gap < -0.02 && m.Count == 0 {
			t.Fatalf("pair %d has the gap %v, and %d points", i, gap, m.Count)
		}
		if m.Count == 0 || gap < -0.1 {
			continue
		}
		touching++
		for p := range m.Count {
			toA, _, _ := a.Distance(b.Centre.Plus(m.Arms[p]), 10)
			toB, _, _ := b.Distance(b.Centre.Plus(m.Arms[p]), 10)
			if max(toA, toB) > 0.02-gap || m.Gaps[p] < gap-0.02 || m.Normal.Dot(b.Centre.Minus(a.Centre)) < 0 {
				t.Fatalf("pair %d has the gap %v, and point %d of %+v is %v and %v from them", i, gap, p, m, toA, toB)
			}
		}
	}
	if touching < 300 {
		t.Errorf("only %d pairs touch", touching)
	}
}
