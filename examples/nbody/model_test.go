package nbody

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
)

type summary struct {
	Entities int
	Checksum string
	Metrics  struct{ Energy float64 }
}

func execute(t *testing.T, flags ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	program := cli.Program{Name: "atoll", Models: []cli.AnyModel{Model()}}
	status = program.Execute(t.Context(), append([]string{"run", "world.toml", "--json"}, flags...), &out, &errs)
	return status, out.String(), errs.String()
}

func run(t *testing.T, flags ...string) (s summary) {
	t.Helper()
	status, stdout, stderr := execute(t, flags...)
	if status != 0 {
		t.Fatalf("%q: exit status %d: %s", flags, status, stderr)
	}
	must(t, json.Unmarshal([]byte(stdout), &s))
	return s
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// reference returns the path of a third-party file, which is kept beside the
// repository rather than in it.
func reference(t *testing.T, name string) string {
	t.Helper()
	const folder = "../../../shared/data/nbody"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("no reference data:", err)
	}
	return filepath.Join(folder, name)
}

func TestEnergiesMatchAnIndependentProgram(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(contents(t, reference(t, "expected.tsv"))), "\n")
	for _, line := range lines[1:] {
		cells := strings.Fields(line)
		file, ticks, step := cells[0], cells[1], cells[2]
		t.Run(file+"/"+ticks, func(t *testing.T) {
			if testing.Short() && file == "input16k" {
				t.Skip("takes minutes under emulation")
			}
			want, err := strconv.ParseFloat(cells[3], 64)
			must(t, err)
			got := run(t, "--input", reference(t, file), "--ticks", ticks, "--set", "clock.step="+step).Metrics.Energy
			if math.Abs(got-want) > 1e-14 {
				t.Errorf("energy is %.15f, want %.15f", got, want)
			}
		})
	}
}

func TestARunContinuesExactlyFromItsOutput(t *testing.T) {
	folder := t.TempDir()
	straight, resumed := filepath.Join(folder, "straight.csv"), filepath.Join(folder, "resumed.csv")
	want := run(t, "--set", "params.bodies=203", "--ticks", "20", "--out", straight)
	run(t, "--set", "params.bodies=203", "--ticks", "9", "--shards", "1", "--out", resumed)
	got := run(t, "--input", resumed, "--ticks", "11", "--shards", "3", "--out", resumed)
	if got.Entities != 203 || got.Metrics != want.Metrics || contents(t, resumed) != contents(t, straight) {
		t.Errorf("9 ticks and then 11 give %v and its table, want %v and its", got, want)
	}
}

func TestTheSeedChoosesTheSphere(t *testing.T) {
	checksum := func(seed string) string {
		return run(t, "--set", "params.bodies=8", "--set", "seed="+seed, "--ticks", "0").Checksum
	}
	if one, again, other := checksum("a"), checksum("a"), checksum("b"); one != again || one == other {
		t.Errorf("seeds a, a and b give %s, %s and %s", one, again, other)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	table := filepath.Join(t.TempDir(), "bad.csv")
	must(t, os.WriteFile(table, []byte(header+first+first), 0o600))
	for want, flags := range map[string][]string{
		"bad.csv: line 3: the body is in the same place": {"--input", table},
		"must be from 1 to 1048576, not 0":               {"--set", "params.bodies=0"},
		"not 1048577":                                    {"--set", "params.bodies=1048577"},
	} {
		if status, _, stderr := execute(t, flags...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit status %d and %q, want 2 and %q", flags, status, stderr, want)
		}
	}
}
