package cli_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
)

func TestADamagedSnapshotIsBadInputAtEveryByte(t *testing.T) {
	t.Parallel()
	program := cli.Program{Name: "sim", Models: []cli.AnyModel{balloons}}
	good, bad := filepath.Join(t.TempDir(), "good.snap"), filepath.Join(t.TempDir(), "bad.snap")
	program.Execute(t.Context(), []string{"run", "testdata/balloons.toml", "--set=params.balloons=2", "--save", good}, io.Discard, t.Output())
	saved, err := os.ReadFile(good)
	if err != nil {
		t.Fatal(err)
	}
	commands := [][]string{{"run", "testdata/balloons.toml", "--load", bad}, {"inspect", bad}, {"diff", good, bad}}
	for i := range saved {
		if testing.Short() && i%7 != 0 {
			continue
		}
		flipped := slices.Clone(saved)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{saved[:i], flipped} {
			if err := os.WriteFile(bad, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			if status := program.Execute(t.Context(), commands[i%3], &out, &out); status != 2 || !strings.HasPrefix(out.String(), "sim: "+bad) {
				t.Fatalf("%s, with %d bytes and damage at %d: status %d and %q", commands[i%3][0], len(damaged), i, status, &out)
			}
		}
	}
}
