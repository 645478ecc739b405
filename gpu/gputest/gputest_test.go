package gputest_test

import (
	"path/filepath"
	"testing"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
)

// A verdict is a test that only notes how it was ended.
type verdict struct {
	testing.TB
	ending string
}

func (v *verdict) Skip(...any)  { v.ending = "skipped" }
func (v *verdict) Fatal(...any) { v.ending = "failed" }

func TestAMissingLibraryFailsOnlyInCI(t *testing.T) {
	t.Setenv("ATOLL_WGPU_LIBRARY", filepath.Join(t.TempDir(), "none"))
	for ci, want := range map[string]string{"": "skipped", "true": "failed"} {
		t.Setenv("CI", ci)
		v := &verdict{TB: t}
		if gputest.Open(v); v.ending != want {
			t.Errorf("with CI=%q the test was %q, want %q", ci, v.ending, want)
		}
	}
}

func TestTheDeviceClosesWithItsTest(t *testing.T) {
	gputest.Require(t)
	var device *gpu.Device
	t.Run("user", func(t *testing.T) { device = gputest.Open(t) })
	if device.Err() == nil {
		t.Error("the device is still open")
	}
}
