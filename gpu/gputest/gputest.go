package gputest

import (
	"errors"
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
	case (errors.Is(err, gpu.CodeNoLibrary) || errors.Is(err, gpu.CodeNoAdapter)) && os.Getenv("CI") != "true":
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
