package gpu

import (
	"bufio"
	"image/color"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ebitengine/purego"
)

const windowSize = 32

// An xWindow is a window on an X server of the test's own.
type xWindow struct{ display, id uintptr }

func needX(t *testing.T, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%v; ./test.sh installs Xvfb and Xlib", err)
	}
	noError(t, err)
}

// startXvfb returns the name of a new display.
func startXvfb(t *testing.T) string {
	t.Helper()
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "128x128x24")
	needX(t, server.Err)
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	output := must(server.StdoutPipe())
	noError(t, server.Start())
	t.Cleanup(func() {
		noError(t, server.Process.Signal(syscall.SIGTERM))
		noError(t, server.Wait())
	})
	number, err := bufio.NewReader(output).ReadString('\n')
	noError(t, err)
	return ":" + strings.TrimSpace(number)
}

// openWindow returns a software device too, as a GPU cannot present to Xvfb.
func openWindow(t *testing.T) (*xWindow, *Device) {
	t.Helper()
	for _, library := range []string{"libX11.so.6", "libX11-xcb.so.1"} {
		needX(t, errorOf(purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)))
	}
	w := new(xWindow)
	var openDisplay func(name string) uintptr
	purego.RegisterLibFunc(&openDisplay, purego.RTLD_DEFAULT, "XOpenDisplay")
	w.call("XInitThreads")
	if w.display = openDisplay(startXvfb(t)); w.display == 0 {
		t.Fatal("the display does not open")
	}
	t.Cleanup(func() { w.call("XCloseDisplay", w.display) })
	w.id = w.call("XCreateSimpleWindow", w.display, w.call("XDefaultRootWindow", w.display), 0, 0, windowSize, windowSize, 0, 0, 0)
	w.request("XMapWindow")
	return w, openDeviceWith(t, Config{Adapter: "software"})
}

func (w *xWindow) call(name string, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(must(purego.Dlsym(purego.RTLD_DEFAULT, name)), args...)
	return result
}

// request calls a function on the window, and waits for the server.
func (w *xWindow) request(name string, args ...uintptr) {
	w.call(name, append([]uintptr{w.display, w.id}, args...)...)
	w.call("XSync", w.display, 0)
}

func (w *xWindow) xlib() Window { return XlibWindow(w.display, uint64(w.id)) }

func (w *xWindow) xcb() Window {
	return XCBWindow(w.call("XGetXCBConnection", w.display), uint32(w.id))
}

// wantPixel asks the server until a pixel has a color, as frames arrive in their
// own time.
func (w *xWindow) wantPixel(t *testing.T, x, y uintptr, want color.NRGBA) {
	t.Helper()
	const zPixmap = 2
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		picture := w.call("XGetImage", w.display, w.id, x, y, 1, 1, ^uintptr(0), zPixmap)
		rgb := w.call("XGetPixel", picture, 0, 0)
		w.call("XDestroyImage", picture)
		got := color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255}
		if nearColor(got, want) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("pixel %d, %d of the window is %v, want %v", x, y, got, want)
		}
	}
}

// OpenWindow is openWindow for the tests outside the package.
func OpenWindow(t *testing.T) (device *Device, display uintptr, window uint64) {
	w, d := openWindow(t)
	return d, w.display, uint64(w.id)
}
