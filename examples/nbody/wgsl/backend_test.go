package wgsl_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/internal/clitest"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/nbody/wgsl"
	"github.com/atoll/atoll/gpu/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

var command = clitest.World{Model: nbody.Model().On(wgsl.Backend()), File: "../world.toml"}

type result struct {
	cli.Summary
	rows []nbody.Row
}

func run(t *testing.T, flags ...string) result {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.csv")
	summary := command.Run(t, append(flags, "--out", out)...)
	rows, err := nbody.ReadTable(strings.NewReader(clitest.Contents(t, out)))
	if err != nil {
		t.Fatal(err)
	}
	return result{summary, rows}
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
			if median := distances[len(distances)/2]; !(median < 1e-5) || !(math.Abs(first.Metrics["energy"]-cpu.Metrics["energy"]) < 1e-5) {
				t.Errorf("the median body is %g from the CPU's; the energies are %v and %v", median, first.Metrics["energy"], cpu.Metrics["energy"])
			} else {
				t.Logf("the median body is %g from the CPU's", median)
			}
		})
	}
}

func TestAMissingLibraryIsAClearError(t *testing.T) {
	arguments := []string{"run", command.File, "--ticks", "0", "--set", "backend.library=/no/libwgpu_native.so", "--backend"}
	if status, _, stderr := command.Execute(t, append(arguments, "gpu")...); status != 1 || !strings.Contains(stderr, "/no/libwgpu_native.so") {
		t.Errorf("got status %d and %q", status, stderr)
	}
	command.Must(t, append(arguments, "cpu")...)
}
