//go:build !race

package gpu

import (
	"testing"
)

func TestRenderedFramesLeakNothing(t *testing.T) {
	d := openDevice(t)
	p := newPainter(d, FormatDepth16, 1)
	vertices := band(-1, 0, 0, pixelRed)
	frames := func(count int) counts {
		for i := range count {
			if i%500 == 0 {
				noError(t, p.target.Resize(2+i%1000/250, 2))
			}
			noError(t, p.paint(Load{}, vertices))
		}
		for range stagingDepth {
			wantBands(t, p.target.Color(0), pixelRed, pixelClear)
		}
		return countsOf(d)
	}
	before, after := frames(501), frames(10_000)
	if after.Objects != before.Objects || after.NativeObjects != before.NativeObjects || after.Bytes != before.Bytes {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
}

func TestSteadyRenderedFrameAllocatesNothing(t *testing.T) {
	d := openDevice(t)
	frame, result := newGraphFrame(t, d)
	pixels := make([]byte, 8*8*4)
	whole := func() {
		noError(t, result.Write(pixels))
		frame()
		noError(t, result.Read(pixels))
	}
	for range stagingDepth {
		whole()
	}
	before := countsOf(d)
	if allocations := testing.AllocsPerRun(100, whole); allocations != 0 {
		t.Errorf("a frame allocates %v times", allocations)
	}
	if after := countsOf(d); after.NativeObjects != before.NativeObjects {
		t.Errorf("the objects went from %d to %d", before.NativeObjects, after.NativeObjects)
	}
}
