package gpu

import (
	"image/color"
	"testing"
)

func showFrame(t *testing.T, s *Surface, p *painter, vertices []paintedVertex) {
	noError(t, s.Acquire())
	noError(t, p.paint(Load{Clear: Color{B: 0.5, A: 1}}, vertices))
	noError(t, s.Present())
}

func TestSurfaceShowsFrames(t *testing.T) {
	window, d := openWindow(t)
	before := countsOf(d).NativeObjects
	for _, c := range []struct {
		config SurfaceConfig
		band   color.NRGBA
		blue   uint8
	}{
		{SurfaceConfig{Window: window.xlib()}, pixelRed, 188},
		{SurfaceConfig{Window: window.xcb(), Format: FormatBGRA8, Depth: FormatDepth24, Samples: 4, Unsynced: true}, pixelGreen, 128},
	} {
		s := must(d.NewSurface(c.config))
		p := painterOn(d, s.Target())
		for _, width := range []uintptr{windowSize, 100} {
			window.request("XResizeWindow", width, 20)
			noError(t, s.Resize(int(width), 20))
			showFrame(t, s, p, band(-1, 0, 0, c.band))
			window.wantPixel(t, width/2-1, 19, c.band)
			window.wantPixel(t, width/2, 0, color.NRGBA{0, 0, c.blue, 255})
		}
		p.stream.Close()
		p.config.Shader.Close()
		s.Close()
	}
	if after := countsOf(d).NativeObjects; after != before {
		t.Errorf("the objects went from %d to %d", before, after)
	}
}

func TestSurfaceRefusesWrongSteps(t *testing.T) {
	window, d := openWindow(t)
	wantError(t, errorOf(d.NewSurface(SurfaceConfig{})), CodeMisuse, "no window")
	for _, bad := range []Window{XlibWindow(0, 1), XCBWindow(1, 0), WaylandWindow(0, 0), Win32Window(1, 1), MetalWindow(1)} {
		wantError(t, errorOf(d.NewSurface(SurfaceConfig{Window: bad})), CodeMisuse, bad.system)
	}
	wantError(t, errorOf(d.NewSurface(SurfaceConfig{Window: window.xlib(), Format: FormatR32Uint})), CodeSurface, "bgra8unorm")

	s := must(d.NewSurface(SurfaceConfig{Label: "main", Window: window.xlib()}))
	p := painterOn(d, s.Target())
	wantError(t, s.Acquire(), CodeNoFrame, "no pixels")
	wantError(t, s.Resize(1<<20, 1), CodeLimit)
	noError(t, s.Resize(windowSize, windowSize))
	wantError(t, p.paint(Load{}, nil), CodeMisuse, "Acquire")
	wantError(t, s.Present(), CodeMisuse, "no pass")

	noError(t, s.Acquire())
	p.begin(Load{}, nil).End()
	wantError(t, s.Present(), CodeMisuse, "not submitted")
	p.encoder.Discard()
	wantError(t, s.Present(), CodeMisuse, "no pass")

	p.begin(Load{}, nil).End()
	noError(t, s.Resize(0, 0))
	wantError(t, p.encoder.Submit(), CodeNoFrame, "during the frame")
	noError(t, s.Resize(windowSize, windowSize))
	showFrame(t, s, p, band(-1, 1, 0, pixelGreen))
	window.wantPixel(t, 0, 0, pixelGreen)

	noError(t, s.Acquire())
	p.begin(Load{}, nil)
	s.Close()
	wantError(t, p.encoder.Submit(), CodeNoFrame)
	wantError(t, s.Acquire(), CodeClosed, `"main"`)
}

func TestSurfaceMovesToNewDeviceAfterLoss(t *testing.T) {
	window, d := openWindow(t)
	for i, c := range []color.NRGBA{pixelRed, pixelGreen, pixelBlue} {
		s := must(d.NewSurface(SurfaceConfig{Window: window.xlib(), Width: windowSize, Height: windowSize}))
		showFrame(t, s, painterOn(d, s.Target()), band(-1, 1, 0, c))
		window.wantPixel(t, 0, 0, c)
		if duringFrame := i == 1; duringFrame {
			noError(t, s.Acquire())
		}
		d.Lose("the test says so")
		wantError(t, s.Present(), CodeLost)
		d.Close()
		d = openDeviceWith(t, Config{Adapter: "software"})
	}
}

func TestWindowChangesDuringFrame(t *testing.T) {
	window, d := openWindow(t)
	s := must(d.NewSurface(SurfaceConfig{Window: window.xlib(), Width: windowSize, Height: windowSize}))
	p := painterOn(d, s.Target())
	for width := range uintptr(8) {
		if err := s.Acquire(); err != nil {
			wantError(t, err, CodeNoFrame)
			continue
		}
		window.request("XResizeWindow", 10+width, 10)
		noError(t, p.paint(Load{}, nil))
		noError(t, s.Present())
	}
	window.request("XResizeWindow", 50, 50)
	noError(t, s.Resize(50, 50))
	showFrame(t, s, p, band(-1, 1, 0, pixelGreen))
	window.wantPixel(t, 49, 49, pixelGreen)
}

func TestSurfaceOfClosedWindow(t *testing.T) {
	window, d := openWindow(t)
	s := must(d.NewSurface(SurfaceConfig{Window: window.xlib(), Width: windowSize, Height: windowSize}))
	window.request("XDestroyWindow")
	wantError(t, s.Acquire(), CodeSurface, "gone")
}
