package gpu

import (
	"fmt"
	"os"
	"syscall"
	"testing"
)

// A software adapter's memory is the process's, so a limit on that makes it
// run out for real.
func TestOutOfMemoryIsAnError(t *testing.T) {
	d := openDevice(t)
	if d.Adapter().Kind != AdapterSoftware {
		t.Skip("only a software adapter can be made to run out")
	}
	var pages uint64
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &pages))
	var usual syscall.Rlimit
	noError(t, syscall.Getrlimit(syscall.RLIMIT_AS, &usual))
	noError(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: pages*uint64(os.Getpagesize()) + 1<<30, Max: usual.Max}))
	_, err := d.NewBuffer(BufferConfig{Label: "huge", Size: 2000 << 20})
	noError(t, syscall.Setrlimit(syscall.RLIMIT_AS, &usual))

	wantError(t, err, CodeOutOfMemory, `buffer "huge"`)
	if stats := countsOf(d); stats.Bytes != 0 || stats.NativeObjects != 0 {
		t.Errorf("the failed buffer left %+v", stats)
	}
	noError(t, selfTest(d))
}
