//go:build !purego && !race

package render_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/render"
)

// testing.AllocsPerRun would not do: it leaves one core, so that nobody helps to
// read, cull or to upload, and it rounds down.
func TestLargeFramesAllocateNothingAfterACollection(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	device := gputest.Open(t)
	const cubes, frames = 75_000, 4
	s := newCrowd(t, device, cubes)
	draw := func() {
		for range frames {
			check(t, s.scene.Read())
			check(t, s.renderer.Draw(s.scene, 0.5))
			check(t, device.Wait())
		}
	}
	draw()
	if uploaded := device.Stats().UploadedBytes / frames; uploaded < 4<<20 || s.renderer.Stats() != (render.Stats{Draws: 1, ShadowDraws: 1, Instances: cubes, Triangles: 12 * cubes}) {
		t.Fatalf("a frame uploads %d bytes, and has %+v", uploaded, s.renderer.Stats())
	}
	// The count is of the process, in which the runtime may start a thread at any time.
	var counts []uint64
	for !slices.Contains(counts, 0) {
		if len(counts) == 50 {
			t.Fatalf("each %d frames allocated: %v", frames, counts)
		}
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		draw()
		runtime.ReadMemStats(&after)
		counts = append(counts, after.Mallocs-before.Mallocs)
	}
}
