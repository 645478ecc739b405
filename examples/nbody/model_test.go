package nbody

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/atoll/atoll/examples/internal/clitest"
)

var command = clitest.World{Model: Model(), File: "world.toml"}

func TestEnergiesMatchAnIndependentProgram(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(clitest.Contents(t, clitest.Reference(t, "nbody", "expected.tsv"))), "\n")
	for _, line := range lines[1:] {
		cells := strings.Fields(line)
		file, ticks, step := cells[0], cells[1], cells[2]
		t.Run(file+"/"+ticks, func(t *testing.T) {
			if testing.Short() && file == "input16k" {
				t.Skip("takes minutes under emulation")
			}
			want, err := strconv.ParseFloat(cells[3], 64)
			clitest.Check(t, err)
			got := command.Run(t, "--input", clitest.Reference(t, "nbody", file), "--ticks", ticks, "--set", "clock.step="+step).Metrics["energy"]
			if math.Abs(got-want) > 1e-14 {
				t.Errorf("energy is %.15f, want %.15f", got, want)
			}
		})
	}
}

func TestARunContinuesExactlyFromItsOutput(t *testing.T) {
	folder := t.TempDir()
	straight, resumed := filepath.Join(folder, "straight.csv"), filepath.Join(folder, "resumed.csv")
	want := command.Run(t, "--set", "params.bodies=203", "--ticks", "20", "--out", straight)
	command.Run(t, "--set", "params.bodies=203", "--ticks", "9", "--shards", "1", "--out", resumed)
	got := command.Run(t, "--input", resumed, "--ticks", "11", "--shards", "3", "--out", resumed)
	if got.Entities != 203 || got.Metrics["energy"] != want.Metrics["energy"] || clitest.Contents(t, resumed) != clitest.Contents(t, straight) {
		t.Errorf("9 ticks and then 11 give %v and its table, want %v and its", got, want)
	}
}

func TestTheSeedChoosesTheSphere(t *testing.T) {
	checksum := func(seed string) string {
		return command.Run(t, "--set", "params.bodies=8", "--set", "seed="+seed, "--ticks", "0").Checksum
	}
	if one, again, other := checksum("a"), checksum("a"), checksum("b"); one != again || one == other {
		t.Errorf("seeds a, a and b give %s, %s and %s", one, again, other)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	table := filepath.Join(t.TempDir(), "bad.csv")
	clitest.Check(t, os.WriteFile(table, []byte(header+first+first), 0o600))
	for want, flags := range map[string][]string{
		"bad.csv: line 3: the body is in the same place": {"--input", table},
		"must be from 1 to 1048576, not 0":               {"--set", "params.bodies=0"},
		"not 1048577":                                    {"--set", "params.bodies=1048577"},
	} {
		command.Refuses(t, want, flags...)
	}
}

func TestASnapshotFromAmd64Opens(t *testing.T) {
	command.OpensGolden(t, "testdata/amd64.snap", "--set", "params.bodies=20", "--set", "ecs.range_size=16")
}
