package fuel_test

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/atoll/atoll/wasmpool/internal/fuel"
)

//go:generate clang --target=wasm32 -O2 -mbulk-memory -msimd128 -nostdlib -Wl,--no-entry -o testdata/workloads.wasm testdata/workloads.c

var workloads = []string{"integrate", "gravity", "matrices", "crc32", "sieve", "quicksort", "fibonacci"}

// generousHost hands out the slices that package wasmpool does.
type generousHost struct {
	stingyHost
	fuel api.MutableGlobal
}

func (h *generousHost) Yield() { h.fuel.Set(fuel.Slice) }

// loadWorkloads returns the guest as it is, and with fuel.
func loadWorkloads(tb testing.TB) (guests [2]api.Module) {
	ctx, host := tb.Context(), new(generousHost)
	runtime := wazero.NewRuntime(ctx)
	tb.Cleanup(func() { _ = runtime.Close(context.WithoutCancel(ctx)) })
	check := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	check(fuel.Instantiate(ctx, runtime, func(context.Context, api.Module) fuel.Host { return host }))
	source, err := os.ReadFile("testdata/workloads.wasm")
	check(err)
	metered, err := fuel.Inject(source, fuel.Options{})
	check(err)
	for i, binary := range [][]byte{source, metered} {
		guests[i], err = runtime.Instantiate(ctx, binary)
		check(err)
		host.fuel, _ = guests[i].ExportedGlobal(fuel.Global).(api.MutableGlobal)
		_, err = guests[i].ExportedFunction("setup").Call(ctx)
		check(err)
	}
	return guests
}

func TestFuelChangesNoResult(t *testing.T) {
	guests := loadWorkloads(t)
	for _, name := range workloads {
		want, _ := guests[0].ExportedFunction(name).Call(t.Context())
		got, err := guests[1].ExportedFunction(name).Call(t.Context())
		if err != nil || uint32(got[0]) != uint32(want[0]) {
			t.Errorf("%s: got %d, %v, want %d", name, got, err, want)
		}
	}
}

// BenchmarkCost reports the median ratio of the time with fuel to that without.
func BenchmarkCost(b *testing.B) {
	guests := loadWorkloads(b)
	for _, name := range workloads {
		b.Run(name, func(b *testing.B) {
			functions := [...]api.Function{guests[0].ExportedFunction(name), guests[1].ExportedFunction(name)}
			var ratios []float64
			for stack := make([]uint64, 1); b.Loop(); {
				var took [2]time.Duration
				for i, function := range functions {
					start := time.Now()
					for range 4 {
						if err := function.CallWithStack(b.Context(), stack); err != nil {
							b.Fatal(err)
						}
					}
					took[i] = time.Since(start)
				}
				ratios = append(ratios, float64(took[1])/float64(took[0]))
			}
			slices.Sort(ratios)
			b.ReportMetric(ratios[len(ratios)/2], "fuel/plain")
		})
	}
}
