package gpu_test

import (
	"os"
	"testing"

	"github.com/atoll/atoll/gpu/gputest"
)

func TestMain(m *testing.M) {
	// The frames here are tiny, and lavapipe would spend them waking its threads.
	_ = os.Setenv("LP_NUM_THREADS", "0")
	gputest.Main(m)
}
