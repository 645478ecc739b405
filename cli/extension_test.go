package cli_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
)

type traceFlags struct {
	Trace string `placeholder:"FILE" help:"Write the highest balloon of each tick to FILE."`
}

var trace = cli.Extension[traceFlags]{
	Start: func(_ context.Context, flags traceFlags, sim *cli.Simulation) error {
		if flags.Trace == "" {
			return nil
		}
		var heights []float64
		sim.AfterTick(func(ctx context.Context) error {
			metrics, err := sim.Metrics(ctx)
			heights = append(heights, metrics["highest"])
			return err
		})
		return sim.Output("--trace", flags.Trace, func(_ context.Context, out io.Writer) error {
			_, err := fmt.Fprintln(out, heights)
			return err
		})
	},
}

func TestAnExtensionAddsAFlagAndAFile(t *testing.T) {
	program := cli.Program{Name: "sim", Models: []cli.AnyModel{balloons}, Extensions: []cli.AnyExtension{trace}}
	path := filepath.Join(t.TempDir(), "trace.txt")
	for _, c := range []struct {
		flag, want string
		status     int
	}{
		{"--trace=" + path, "highest", 0},
		{"--json", "highest", 0},
		{"--help", "--trace=FILE", 0},
		{"--trace=testdata/balloons.toml", "--trace testdata/balloons.toml: this would overwrite the world file", 2},
	} {
		var out strings.Builder
		status := program.Execute(t.Context(), []string{"run", "testdata/balloons.toml", "--ticks=3", c.flag}, &out, &out)
		if status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: status %d and %q, want %d and %q", c.flag, status, &out, c.status, c.want)
		}
	}
	if got, err := os.ReadFile(path); string(got) != "[0.5 1 1.5]\n" {
		t.Errorf("the trace is %q, %v", got, err)
	}
}

func TestARefusedFlagLeavesARecordingAsItWas(t *testing.T) {
	program := cli.Program{Models: []cli.AnyModel{balloons}, Extensions: []cli.AnyExtension{trace}}
	path := filepath.Join(t.TempDir(), "run.log")
	record := func(want int, flag string) []byte {
		status := program.Execute(t.Context(), []string{"run", "testdata/balloons.toml", "--record", path, flag}, io.Discard, io.Discard)
		log, err := os.ReadFile(path)
		if status != want || err != nil {
			t.Fatalf("%s: status %d and %v, want %d", flag, status, err, want)
		}
		return log
	}
	if before, after := record(0, "--json"), record(2, "--trace=testdata"); !slices.Equal(before, after) {
		t.Errorf("the recording had %d bytes, and has %d", len(before), len(after))
	}
}

func TestTheOrderOfHooks(t *testing.T) {
	for ending, want := range map[string][]string{
		"done":      {"tick", "tick", "end", "second cleanup", "first cleanup", "status 0"},
		"interrupt": {"tick", "end", "second cleanup", "first cleanup", "status 0"},
		"failure":   {"tick", "second cleanup", "first cleanup", "status 1"},
	} {
		ctx, interrupt := context.WithCancel(t.Context())
		var calls []string
		note := func(call string) func(context.Context) error {
			return func(ctx context.Context) error {
				calls = append(calls, call)
				return ctx.Err()
			}
		}
		hooks := cli.Extension[struct{}]{Start: func(_ context.Context, _ struct{}, sim *cli.Simulation) error {
			sim.Cleanup(note("first cleanup"))
			sim.Cleanup(note("second cleanup"))
			sim.AtEnd(note("end"))
			sim.AfterTick(note("tick"))
			sim.AfterTick(func(ctx context.Context) error {
				switch ending {
				case "failure":
					return errors.New("a fault in a hook")
				case "interrupt":
					interrupt()
				}
				return ctx.Err()
			})
			return nil
		}}
		program := cli.Program{Models: []cli.AnyModel{balloons}, Extensions: []cli.AnyExtension{hooks}}
		status := program.Execute(ctx, []string{"run", "testdata/balloons.toml", "--ticks=2"}, io.Discard, io.Discard)
		interrupt()
		if calls = append(calls, fmt.Sprint("status ", status)); !slices.Equal(calls, want) {
			t.Errorf("%s: got %q, want %q", ending, calls, want)
		}
	}
}
