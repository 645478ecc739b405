package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
)

type summary struct {
	Ticks    int
	Checksum string
	Metrics  map[string]float64
}

func execute(ctx context.Context, t *testing.T, model cli.AnyModel, flags ...string) (s summary, stderr string) {
	t.Helper()
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var out, errs strings.Builder
	arguments := append([]string{"run", "testdata/balloons.toml", "--json"}, flags...)
	if status := (cli.Program{Name: "sim", Models: []cli.AnyModel{model}}).Execute(ctx, arguments, &out, &errs); status != 0 {
		t.Fatalf("status %d: %s", status, &errs)
	}
	if err := json.Unmarshal([]byte(out.String()), &s); err != nil {
		t.Fatal(err)
	}
	return s, errs.String()
}

func TestAnInterruptedRunEqualsAShorterOne(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	model, ticks := balloons, 0
	model.Setup = func(run *cli.Run[Params]) error {
		err := run.Engine.Add(ecs.Serial("interrupt", func(*ecs.Tick, *ecs.World) {
			if ticks++; ticks == 4 {
				interrupt()
			}
		}))
		if err != nil {
			return err
		}
		return balloons.Setup(run)
	}
	model.Write = func(run *cli.Run[Params], out io.Writer) error {
		_, err := fmt.Fprint(out, run.World.Tick())
		return err
	}
	path := filepath.Join(t.TempDir(), "out.csv")

	// The tick has to wait for shards after the interruption.
	sharded := []string{"--shards", "3", "--set", "ecs.range_size=16", "--set", "ecs.inline=-1s"}
	got, stderr := execute(ctx, t, model, append(sharded, "--out", path)...)
	want, _ := execute(t.Context(), t, model, append(sharded, "--ticks", "4")...)
	if got.Ticks != 4 || got.Checksum != want.Checksum || got.Metrics["highest"] != 2 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if want := "sim: interrupted after 4 of 10 ticks\n"; stderr != want {
		t.Errorf("got %q, want %q", stderr, want)
	}
	if written, err := os.ReadFile(path); string(written) != "4" {
		t.Errorf("the output holds %q, %v", written, err)
	}
}

func TestAnInterruptedRunNamesWhatItWaitsFor(t *testing.T) {
	// The signal package starts its goroutine once, which must be outside the bubble.
	execute(t.Context(), t, balloons)
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		model := balloons
		model.Setup = func(run *cli.Run[Params]) error {
			return run.Engine.Add(ecs.Serial("ponder", func(*ecs.Tick, *ecs.World) {
				interrupt()
				time.Sleep(time.Minute)
			}))
		}
		if _, stderr := execute(ctx, t, model); !strings.Contains(stderr, `["ponder"]); interrupt again`) {
			t.Errorf("got %q", stderr)
		}
	})
}

func TestFlagsReachTheEngine(t *testing.T) {
	model := balloons
	model.Metrics = cli.Metrics[Params]{
		"shards": func(run *cli.Run[Params]) (float64, error) { return float64(run.Config.ECS.Shards), nil },
	}
	t.Setenv("ATOLL_ECS_SHARDS", "5")
	for want, flags := range map[float64][]string{
		5: nil,
		6: {"--set", "ecs.shards=6"},
		7: {"--shards", "7", "--set", "ecs.shards=6"},
		0: {"--shards", "0"},
	} {
		if got, _ := execute(t.Context(), t, model, flags...); got.Metrics["shards"] != want {
			t.Errorf("%q: got %v shards, want %v", flags, got.Metrics["shards"], want)
		}
	}
}

func TestSweepsAndTrialsLeaveNothingRunning(t *testing.T) {
	execute(t.Context(), t, balloons) // The signal package keeps a goroutine.
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	program := cli.Program{Name: "sim", Models: []cli.AnyModel{balloons}}
	for _, line := range []string{
		"sweep testdata/balloons.toml --seeds 1..8 --jobs 4 --shards 3 --set ecs.range_size=16 --set ecs.inline=-1s",
		"verify testdata/balloons.toml",
	} {
		if status := program.Execute(t.Context(), strings.Fields(line), io.Discard, t.Output()); status != 0 {
			t.Errorf("%s: status %d", line, status)
		}
	}
}

func TestASavedParameterSurvivesARespelling(t *testing.T) {
	type respelled struct {
		Balloons int
		Speed    float64 `toml:"SPEED"`
	}
	later := cli.Model[respelled]{Name: "balloons", Setup: func(run *cli.Run[respelled]) error {
		if run.Params.Speed != 3 {
			t.Errorf("the speed is %v, want the saved 3", run.Params.Speed)
		}
		return ecs.Declare(run.World, ecs.Component[Height]{})
	}}
	path := filepath.Join(t.TempDir(), "saved.snap")
	execute(t.Context(), t, balloons, "--set", "params.speed=3", "--save", path)
	if _, stderr := execute(t.Context(), t, later, "--load", path); strings.Contains(stderr, "no longer") {
		t.Errorf("got %q", stderr)
	}
}

func TestAMetricMayNotBeNamedLikeAColumnOfASweep(t *testing.T) {
	for name, command := range map[string]string{
		"seed": "run", "ticks": "verify", "entities": "run", "checksum": "sweep", "error": "sweep",
		"params.speed": "sweep --vary params.speed=1,2",
	} {
		model := balloons
		model.Metrics = cli.Metrics[Params]{name: balloons.Metrics["highest"]}
		var out, errs strings.Builder
		status := cli.Program{Models: []cli.AnyModel{model}}.Execute(t.Context(), append(strings.Fields(command), "testdata/balloons.toml"), &out, &errs)
		if status != 2 || out.Len() > 0 || !strings.Contains(errs.String(), fmt.Sprintf("a metric named %q", name)) {
			t.Errorf("%s: status %d, and %s%s", name, status, &out, &errs)
		}
	}
}
