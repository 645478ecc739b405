package life

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/internal/clitest"
	"github.com/atoll/atoll/internal/debug"
)

var command = clitest.World{Model: Model(), File: "world.toml"}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pattern.rle")
	clitest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestPopulationsMatchAnIndependentProgram(t *testing.T) {
	for _, row := range strings.Split(strings.TrimSpace(clitest.Contents(t, clitest.Reference(t, "life", "expected.tsv"))), "\n")[1:] {
		var (
			file             string
			generation, want int
		)
		_, err := fmt.Sscan(row, &file, &generation, &want)
		clitest.Check(t, err)
		t.Run(fmt.Sprint(file, "/", generation), func(t *testing.T) {
			// The race detector and emulators are ten times slower, and get less to do.
			brief := testing.Short() || debug.Enabled
			if brief && generation > 2000 {
				t.Skip("a long run")
			}
			if got := command.Run(t, "--input", clitest.Reference(t, "life", file), "--ticks", fmt.Sprint(generation)).Metrics["population"]; got != float64(want) {
				t.Errorf("the command gives %v cells, want %d", got, want)
			}
			if brief && generation*want > 50_000 {
				return
			}
			p, err := readRLE(strings.NewReader(clitest.Contents(t, clitest.Reference(t, "life", file))))
			clitest.Check(t, err)
			sameOnAnyShards(t, ecs.Config{}, p, generation, want)
			sameOnAnyShards(t, ecs.Config{RangeSize: 16, Inline: -1}, p, generation, want)
		})
	}
}

func sameOnAnyShards(t *testing.T, config ecs.Config, p Pattern, generation, population int) {
	t.Helper()
	var sums []ecs.Checksum
	for _, config.Shards = range []int{1, 2, 7} {
		w := newWorld(t, config, p)
		clitest.Advance(t, w, generation, 1)
		sum, err := w.Checksum()
		clitest.Check(t, err)
		if sums = append(sums, sum); w.Len() != population || sum != sums[0] {
			t.Errorf("%+v: %d cells and checksum %v, want %d and %v", config, w.Len(), sum, population, sums[0])
		}
		// These runs all reach the 100 cells that make seven ranges.
		stats, idle := w.Shards(), func(s ecs.ShardStats) bool { return s.Tasks == 0 }
		if config.Inline < 0 && generation > 100 && (len(stats) != config.Shards || slices.ContainsFunc(stats, idle)) {
			t.Errorf("%d shards: not all of them worked: %v", config.Shards, stats)
		}
	}
}

func TestTheSeedChoosesTheSoup(t *testing.T) {
	soup := func(flags ...string) cli.Summary {
		return command.Run(t, append(flags, "--set", "params.side=40", "--set", "ecs.range_size=16", "--set", "ecs.inline=-1s", "--ticks", "30")...)
	}
	one := soup("--shards", "1")
	if again := soup("--shards", "7"); again.Checksum != one.Checksum || one.Entities == 0 {
		t.Errorf("1 shard gives %v, and 7 give %v", one, again)
	}
	if other, torus := soup("--set", "seed=b"), soup("--set", "params.torus=true"); other.Checksum == one.Checksum || torus.Entities == one.Entities {
		t.Errorf("the soup gives %v, another seed %v and a torus %v", one, other, torus)
	}
}

func TestOutListsTheCells(t *testing.T) {
	out := filepath.Join(t.TempDir(), "cells.csv")
	command.Run(t, "--input", saved(t, "3o!"), "--ticks", "1", "--out", out)
	rows := strings.Fields(clitest.Contents(t, out))
	if slices.Sort(rows[1:]); !slices.Equal(rows, []string{"x,y", "1,-1", "1,0", "1,1"}) {
		t.Errorf("a blinker became %q", rows)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for want, flags := range map[string][]string{
		`pattern.rle: line 1: unsupported rule "B36/S23"`: {"--input", saved(t, "x = 1, y = 1, rule = B36/S23\no!")},
		"pattern.rle: line 1: a run count is past":        {"--input", saved(t, "99999999999o!")},
		"params.side: must be from 1 to 4096, not 4097":   {"--set", "params.side=4097"},
		"params.density: must be from 0 to 1, not 50":     {"--set", "params.density=50"},
	} {
		command.Refuses(t, want, flags...)
	}
}

func TestASnapshotFromAmd64Opens(t *testing.T) {
	command.OpensGolden(t, "testdata/amd64.snap", "--set", "params.side=16", "--set", "ecs.range_size=16")
}
