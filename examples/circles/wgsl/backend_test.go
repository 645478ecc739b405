package wgsl_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/circles"
	"github.com/atoll/atoll/examples/circles/wgsl"
	"github.com/atoll/atoll/gpu/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func execute(t *testing.T, command string, flags ...string) {
	t.Helper()
	program := cli.Program{Name: "test", Models: []cli.AnyModel{circles.Model().On(wgsl.Backend())}}
	var output strings.Builder
	arguments := append([]string{command, "../world.toml", "--set", "params.agents=1000", "--ticks", "4"}, flags...)
	if status := program.Execute(t.Context(), arguments, &output, &output); status != 0 {
		t.Fatalf("%v ended with %d:\n%s", arguments, status, &output)
	}
}

func cells(t *testing.T, backend string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.csv")
	execute(t, "run", "--backend", backend, "--out", path)
	table, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(strings.ReplaceAll(string(table), ",", " "))
}

func TestTheGPUAgreesWithTheCPU(t *testing.T) {
	gputest.Open(t)
	got, want := cells(t, "gpu"), cells(t, "cpu")
	if len(got) != 4*1001 || len(want) != len(got) {
		t.Fatalf("the tables have %d and %d cells", len(got), len(want))
	}
	for i := 4; i < len(got); i++ {
		a, err := strconv.ParseFloat(got[i], 64)
		if b, _ := strconv.ParseFloat(want[i], 64); err != nil || !(a-b < 1e-5 && b-a < 1e-5) {
			t.Fatalf("row %d has %s on the GPU and %s on the CPU", i/4, got[i], want[i])
		}
	}
}

func TestVerify(t *testing.T) {
	if testing.Short() {
		t.Skip("opens a device for each of its runs")
	}
	gputest.Open(t)
	execute(t, "verify", "--backend", "gpu")
}
