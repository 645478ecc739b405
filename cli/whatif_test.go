package cli_test

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/random"
)

type weather struct {
	Gust    random.Purpose
	dice    random.Generator
	Spare   *random.Generator
	Lift    []float64
	Fuel    float64 // starts at the speed, and is spent
	Roll    float64
	scratch *int `atoll:"transient"`
}

type calm struct{}

// weatherModel keeps its seed and params where a load replaces them. Its set-ups
// and cleanups are noted in calls.
func weatherModel(calls *[]string) cli.Model[Params] {
	model, drag := balloons, 0.0
	model.Declare = ecs.DeclareResource[calm]
	model.Setup = func(run *cli.Run[Params]) (err error) {
		*calls = append(*calls, "set up "+run.Config.Seed)
		run.Cleanup(func(context.Context) error { *calls = append(*calls, "clean up"); return nil })
		seed, speed := run.Engine.Seed().Simulation(), run.Params.Speed
		if drag = speed; speed < 5 {
			err = ecs.SetResource(run.World, calm{})
		}
		return errors.Join(err,
			ecs.SetResource(run.World, weather{Gust: seed.Purpose("gust"), dice: *random.New(seed), Spare: random.New(seed.Derive("spare")), Lift: []float64{speed}, Fuel: speed, scratch: new(int)}),
			ecs.Keep(run.World, "drag", func(context.Context) (float64, error) { return drag, nil },
				func(_ context.Context, value float64) error { drag = value; return nil }),
			run.Engine.Add(ecs.Serial("blow", func(t *ecs.Tick, w *ecs.World) {
				now, _ := ecs.GetResource[weather](w)
				now.Fuel, now.Roll = now.Fuel-0.25, now.dice.Float64()+now.Spare.Float64()
				t.Check(ecs.SetResource(w, now))
			})))
	}
	model.Generate = nil
	of := func(figure func(weather) float64) func(*cli.Run[Params]) (float64, error) {
		return func(run *cli.Run[Params]) (float64, error) {
			now, _ := ecs.GetResource[weather](run.World)
			return figure(now), nil
		}
	}
	model.Metrics = cli.Metrics[Params]{
		"gust": of(func(w weather) float64 { stream := w.Gust.Stream(0, 0); return stream.Float64() }),
		"roll": of(func(w weather) float64 { return w.Roll }),
		"lift": of(func(w weather) float64 { return w.Lift[0] }),
		"fuel": of(func(w weather) float64 { return w.Fuel }),
		"drag": func(*cli.Run[Params]) (float64, error) { return drag, nil },
		"calm": func(run *cli.Run[Params]) (float64, error) {
			if _, ok := ecs.GetResource[calm](run.World); ok {
				return 1, nil
			}
			return 0, nil
		},
	}
	return model
}

func TestAWhatIfReachesWhatSetupMade(t *testing.T) {
	var calls []string
	model, dir := weatherModel(&calls), t.TempDir()
	run := func(flags ...string) (summary, string) {
		t.Helper()
		calls = nil
		return execute(t.Context(), t, model, append(flags, "--ticks=2")...)
	}
	half, branch := filepath.Join(dir, "half.snap"), filepath.Join(dir, "branch.snap")
	run("--seed=a", "--set=params.speed=3", "--save", half)
	straight, _ := execute(t.Context(), t, model, "--seed=a", "--set=params.speed=3", "--ticks=4")

	if got, stderr := run("--load", half); got.Checksum != straight.Checksum || len(calls) != 2 || strings.Contains(stderr, "stay") {
		t.Errorf("with no change: got %+v after %q, want %+v\n%s", got, calls, straight, stderr)
	}

	fresh, _ := run("--seed=b")
	want := maps.Clone(straight.Metrics)
	want["gust"], want["roll"] = fresh.Metrics["gust"], fresh.Metrics["roll"]
	got, stderr := run("--load", half, "--seed=b")
	if !maps.Equal(got.Metrics, want) || got.Checksum == straight.Checksum || strings.Contains(stderr, "does not follow") {
		t.Errorf("another seed: got %v, want %v\n%s", got.Metrics, want, stderr)
	}
	if want := []string{"set up a", "clean up", "set up b", "clean up"}; !slices.Equal(calls, want) {
		t.Errorf("got the calls %q, want %q", calls, want)
	}

	want = maps.Clone(straight.Metrics)
	want["lift"], want["drag"], want["calm"] = 7, 7, 0
	got, stderr = run("--load", half, "--set=params.speed=7", "--save", branch)
	if !maps.Equal(got.Metrics, want) {
		t.Errorf("another param: got %v, want %v", got.Metrics, want)
	}
	for _, phrase := range []string{"weather.Lift follows", "kept state drag follows", "resource cli_test.weather.Fuel does not follow", "Generate or Read made, stay as saved"} {
		if !strings.Contains(stderr, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, stderr)
		}
	}
	if back, _ := run("--load", branch, "--set=params.speed=1"); back.Metrics["lift"] != 1 || back.Metrics["calm"] != 1 {
		t.Errorf("a branch of the branch: got %v", back.Metrics)
	}
}

func TestAWhatIfIsReplayedAndResumed(t *testing.T) {
	model, dir := weatherModel(new([]string)), t.TempDir()
	half, log, journal := filepath.Join(dir, "half.snap"), filepath.Join(dir, "run.log"), "--set=journal.dir="+filepath.Join(dir, "journal")
	execute(t.Context(), t, model, "--ticks=2", "--save", half)
	want, _ := execute(t.Context(), t, model, "--load", half, "--seed=b", "--set=params.speed=7", "--ticks=4", "--record", log)

	var out strings.Builder
	status := cli.Program{Models: []cli.AnyModel{model}}.Execute(t.Context(), []string{"replay", log}, &out, t.Output())
	if status != 0 || !strings.Contains(out.String(), want.Checksum) {
		t.Errorf("the replay has status %d and prints:\n%s", status, &out)
	}
	execute(t.Context(), t, model, "--load", half, "--seed=b", "--set=params.speed=7", "--ticks=2", journal)
	if got, _ := execute(t.Context(), t, model, "--ticks=2", journal); got.Checksum != want.Checksum || got.Metrics["lift"] != 7 {
		t.Errorf("resumed: got %+v, want %+v", got, want)
	}
}
