package measure

import (
	"fmt"
	"runtime"

	"github.com/klauspost/cpuid/v2"

	"github.com/atoll/atoll/gpu"
)

// describeMachine names the processor and the toolchain. To name the GPU too, it
// must load the drivers.
func describeMachine(withGPU bool) string {
	hardware := fmt.Sprintf("%s, %d CPUs", cpuid.CPU.BrandName, runtime.GOMAXPROCS(0))
	if withGPU {
		if report := gpu.Doctor(gpu.Config{}); report.Err == nil {
			hardware += ", " + report.Adapters[report.Chosen].Name
		}
	}
	return fmt.Sprintf("%s, %s %s/%s", hardware, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
