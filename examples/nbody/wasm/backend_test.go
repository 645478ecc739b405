package wasm_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/nbody/wasm"
	"github.com/atoll/atoll/wasmpool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var program = cli.Program{Name: "atoll", Models: []cli.AnyModel{nbody.Model().On(wasm.Backend())}}

func checksum(t *testing.T, flags ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	var summary struct{ Checksum string }
	arguments := append([]string{"run", "../world.toml", "--json", "--ticks", "10", "--set", "ecs.range_size=16"}, flags...)
	if status := program.Execute(t.Context(), arguments, &stdout, &stderr); status != 0 {
		t.Fatalf("%q: exit status %d: %s", flags, status, &stderr)
	}
	if err := json.Unmarshal([]byte(stdout.String()), &summary); err != nil {
		t.Fatal(err)
	}
	return summary.Checksum
}

func TestTheGuestGivesTheBitsOfTheCPU(t *testing.T) {
	table := t.TempDir() + "/bodies.txt"
	var rows []byte
	for i := range 101 { // an odd count, of unequal masses
		rows = fmt.Appendf(rows, "%d %g %d %g %g 0 0.1 0\n", i, 1/float64(i+3), i%7, float64(i)/9, float64(i*i%31)/7)
	}
	if err := os.WriteFile(table, rows, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{"--set=params.bodies=1", "--set=params.bodies=300", "--input=" + table} {
		want := checksum(t, source, "--backend", "cpu")
		for _, workers := range []string{"1", "2", "7"} {
			if got := checksum(t, source, "--backend", "wasm", "--set", "backend.workers="+workers); got != want {
				t.Errorf("%s on %s workers: checksum %s, want %s", source, workers, got, want)
			}
		}
	}
}

func TestSettingsReachTheGuest(t *testing.T) {
	for setting, want := range map[string]string{
		"backend.span_fuel=1000": "spent its 1000 units of fuel in gravity",
		"backend.workers=-1":     "--set: backend.workers: must be between 0 and 1024",
		"backend.on_fault=retry": `must be "stop" or "switch_off"`,
	} {
		var out strings.Builder
		arguments := []string{"run", "../world.toml", "--backend", "wasm", "--set", "params.bodies=100", "--set", setting}
		if status := program.Execute(t.Context(), arguments, &out, &out); status == 0 || !strings.Contains(out.String(), want) {
			t.Errorf("%s: status %d and %q, want a failure with %q", setting, status, &out, want)
		}
	}
}

func TestTheHeaderIsCurrent(t *testing.T) {
	want, err := wasmpool.Header(wasm.Gravity())
	if got, _ := os.ReadFile("guest/gravity.h"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("guest/gravity.h is out of date (%v); run go generate", err)
	}
}
