package wgsl_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/nbody/wgsl"
	"github.com/atoll/atoll/gpu/gputest"
)

var program = cli.Program{Name: "atoll", Models: []cli.AnyModel{nbody.Model().On(wgsl.Backend())}}

type result struct {
	Checksum string
	Metrics  struct{ Energy float64 }
	rows     []nbody.Row
}

func run(t *testing.T, arguments ...string) (r result) {
	t.Helper()
	var stdout, stderr strings.Builder
	out := filepath.Join(t.TempDir(), "out.csv")
	if program.Execute(t.Context(), append([]string{"run", "../world.toml", "--json", "--out", out}, arguments...), &stdout, &stderr) != 0 {
		t.Fatal(stderr.String())
	}
	table, err := os.ReadFile(out)
	if err == nil {
		r.rows, err = nbody.ReadTable(strings.NewReader(string(table)))
	}
	if err == nil {
		err = json.Unmarshal([]byte(stdout.String()), &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheGPURepeatsAndStaysNearTheCPU(t *testing.T) {
	gputest.Require(t)
	for name, arguments := range map[string][]string{
		"bodies that fill no tile": {"--set", "params.bodies=515", "--ticks", "20"},
		"input1k":                  {"--input", "../../../../shared/data/nbody/input1k", "--ticks", "100"},
		"unequal masses":           {"--input", "../../../../shared/data/nbody/jovian.txt", "--ticks", "100"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat(arguments[1]); err != nil && arguments[0] == "--input" {
				t.Skip(err)
			}
			onGPU := append([]string{"--backend", "gpu"}, arguments...)
			cpu, first, second := run(t, arguments...), run(t, onGPU...), run(t, onGPU...)
			if first.Checksum != second.Checksum {
				t.Errorf("got checksums %s and %s", first.Checksum, second.Checksum)
			}
			var distances []float64
			for i, row := range first.rows {
				distances = append(distances, row.Body.Position.Minus(cpu.rows[i].Body.Position).Length())
			}
			slices.Sort(distances)
			if median := distances[len(distances)/2]; !(median < 1e-5) || !(math.Abs(first.Metrics.Energy-cpu.Metrics.Energy) < 1e-5) {
				t.Errorf("the median body is %g from the CPU's; the energies are %v and %v", median, first.Metrics.Energy, cpu.Metrics.Energy)
			} else {
				t.Logf("the median body is %g from the CPU's", median)
			}
		})
	}
}

func TestAMissingLibraryIsAClearError(t *testing.T) {
	var out strings.Builder
	arguments := []string{"run", "../world.toml", "--ticks", "0", "--set", "backend.library=/no/libwgpu_native.so", "--backend"}
	if status := program.Execute(t.Context(), append(arguments, "gpu"), &out, &out); status != 1 || !strings.Contains(out.String(), "/no/libwgpu_native.so") {
		t.Errorf("got status %d and %q", status, out.String())
	}
	if status := program.Execute(t.Context(), append(arguments, "cpu"), &out, &out); status != 0 {
		t.Errorf("on the CPU, got status %d and %q", status, out.String())
	}
}
