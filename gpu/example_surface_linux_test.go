package gpu_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/atoll/atoll/gpu"
)

func TestAWindowsLoopSkipsFramesWhileMinimized(t *testing.T) {
	const frames = 3
	device, display, window := gpu.OpenWindow(t)
	sides := []int{32, 0, 32}
	windowSize := func() (width, height int) {
		width, height, sides = sides[0], sides[0], sides[1:]
		return width, height
	}
	encoder, err := device.NewEncoder("frame")
	check(err)
	var drawn []int
	draw := func(frame int, target *gpu.Target) {
		encoder.BeginRender("clear", target, gpu.Load{}).End()
		check(encoder.Submit())
		drawn = append(drawn, frame)
	}

	surface, err := device.NewSurface(gpu.SurfaceConfig{Window: gpu.XlibWindow(display, window), Width: 32, Height: 32})
	check(err)
	for frame := range frames {
		err = surface.Resize(windowSize()) // free if nothing changed
		check(err)
		if err = surface.Acquire(); errors.Is(err, gpu.CodeNoFrame) {
			continue // minimized, or being resized
		}
		check(err)
		draw(frame, surface.Target()) // records passes, and submits them
		err = surface.Present()
		check(err)
	}
	if !slices.Equal(drawn, []int{0, 2}) {
		t.Errorf("drew the frames %v", drawn)
	}
}
