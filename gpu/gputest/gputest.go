package gputest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/atoll/atoll/gpu"
)

func init() {
	// Mesa complains on standard error without it.
	if os.Getenv("XDG_RUNTIME_DIR") == "" {
		_ = os.Setenv("XDG_RUNTIME_DIR", os.TempDir())
	}
}

// Open returns a device that closes with the test. It skips the test on a
// machine with no library or adapter, unless the variable CI is "true".
func Open(t testing.TB) *gpu.Device {
	t.Helper()
	device, err := gpu.Open(gpu.Config{})
	switch {
	case err == nil:
		t.Cleanup(device.Close)
	case maySkip(err):
		t.Skip(err)
	default:
		t.Fatal(err)
	}
	return device
}

// Require is Open for a test that makes its own device or actor.
func Require(t testing.TB) {
	t.Helper()
	Open(t).Close()
}

// Main is the TestMain of a package whose examples need a device. An example
// cannot skip itself, so where Open would skip, Main says so and runs none.
// Otherwise it holds a device open, which spares each test loading the driver.
func Main(m *testing.M) {
	flag.Parse()
	device, err := gpu.Open(gpu.Config{})
	if err == nil {
		defer device.Close()
	} else if skip := flag.Lookup("test.skip").Value; maySkip(err) {
		fmt.Println("skipping the examples:", err)
		if others := skip.String(); others == "" {
			_ = skip.Set("^Example") // It takes any text.
		} else {
			_ = skip.Set("^Example|" + others)
		}
	}
	m.Run()
}

func maySkip(err error) bool {
	return (errors.Is(err, gpu.CodeNoLibrary) || errors.Is(err, gpu.CodeNoAdapter)) && os.Getenv("CI") != "true"
}
