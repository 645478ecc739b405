package boids

import (
	"context"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/internal/clitest"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/random"
)

var command = clitest.World{Model: Model(), File: "world.toml"}

func TestOrderComesFromAlignment(t *testing.T) {
	polarization := func(flags ...string) float64 {
		return command.Run(t, append(flags, "--set", "params.boids=100", "--ticks", "300")...).Metrics["polarization"]
	}
	if with, without := polarization(), polarization("--set", "params.alignment=0"); with < 0.9 || without > 0.3 {
		t.Errorf("the polarization is %v with alignment and %v without", with, without)
	}
}

// Uniform points have π·density others within a distance of 1.
func TestTheFirstMetricsAreThoseOfChance(t *testing.T) {
	got := command.Run(t, "--ticks", "0").Metrics
	if math.Abs(got["neighbors"]-2*math.Pi) > 0.2 || got["polarization"] > 0.05 || math.Abs(got["speed"]-maxSpeed) > 1e-6 {
		t.Errorf("got %v", got)
	}
}

func TestOneResultOnEveryCPU(t *testing.T) {
	small := []string{"--set", "params.boids=200", "--set", "ecs.range_size=16", "--ticks", "30"}
	command.Must(t, append([]string{"verify", command.File}, small...)...)
	if got, want := command.Run(t, small...).Checksum, "e5b5875830ee2b4fe91fe1d304f53960"; got != want {
		t.Errorf("the checksum is %s, want %s", got, want)
	}
}

func TestBoidsStayInTheirSquare(t *testing.T) {
	for _, c := range []struct{ boids, density, side float64 }{{50, 2, 5}, {1, 100, 0.1}} {
		out := filepath.Join(t.TempDir(), "boids.csv")
		text := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
		command.Run(t, "--set", "params.boids="+text(c.boids), "--set", "params.density="+text(c.density), "--ticks", "150", "--out", out)
		rows := strings.Fields(clitest.Contents(t, out))
		if rows[0] != "x,y,vx,vy" || len(rows) != int(c.boids)+1 {
			t.Fatalf("got %q", rows)
		}
		for _, row := range rows[1:] {
			for _, cell := range strings.Split(row, ",")[:2] {
				if x, err := strconv.ParseFloat(cell, 64); err != nil || x < 0 || x > c.side {
					t.Errorf("%s is outside a square of %v", row, c.side)
				}
			}
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	command.Refuses(t, "from 1 to 16777216, not 0", "--set", "params.boids=0")
	command.Refuses(t, "from 0.01 to 100, not 0", "--set", "params.density=0")
	command.Refuses(t, "field_of_view", "--set", "params.field_of_view=400")
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	if debug.Enabled {
		t.Skip("the checks of this build allocate")
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	p := Model().Defaults
	p.Boids = 200
	w, err := ecs.NewWorld(ecs.Config{Shards: 2, RangeSize: 32, Inline: -1})
	must(err)
	defer w.Close(context.Background())
	must(ecs.SetResource(w, Luck{}))
	must(w.Add(System(p)))
	_, err = ecs.SpawnAll(w, scatter(p, random.NumberSeed(1)))
	must(err)
	if n := testing.AllocsPerRun(50, func() { must(w.Step(t.Context(), 1.0/30)) }); n != 0 {
		t.Errorf("a tick makes %v allocations", n)
	}
}
