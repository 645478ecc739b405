//go:build !race

package gpu

import "testing"

func TestSteadySurfaceFrameAllocatesNothing(t *testing.T) {
	window, d := openWindow(t)
	s := must(d.NewSurface(SurfaceConfig{Window: window.xlib(), Width: windowSize, Height: windowSize, Unsynced: true}))
	p, vertices := painterOn(d, s.Target()), band(-1, 0, 0, pixelRed)
	frame := func() { showFrame(t, s, p, vertices) }
	frame()
	before := countsOf(d)
	if allocations := testing.AllocsPerRun(100, frame); allocations != 0 {
		t.Errorf("a frame allocates %v times", allocations)
	}
	if after := countsOf(d); after.NativeObjects != before.NativeObjects {
		t.Errorf("the objects went from %d to %d", before.NativeObjects, after.NativeObjects)
	}
}
