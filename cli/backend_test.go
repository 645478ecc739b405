package cli_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/diagnostics"
)

type burner struct {
	Boost float64 `toml:"boost"`
}

func (b burner) Validate() error {
	if b.Boost < 0 {
		return diagnostics.BadSetting("boost", "must not be negative")
	}
	return nil
}

func TestBackendsAndCommands(t *testing.T) {
	cleanups := 0
	hot := cli.Backend[Params, burner]{Name: "hot", Defaults: burner{Boost: 2}, Setup: func(run *cli.Run[Params], b burner) error {
		run.Cleanup(func(context.Context) error {
			cleanups++
			return nil
		})
		run.Params.Speed = 3 * b.Boost
		return balloons.Setup(run)
	}}
	type greeting struct {
		Name string `arg:""`
	}
	greet := cli.Command[greeting]{Name: "greet", Help: "Say hello.", Run: func(_ context.Context, g greeting, stdout io.Writer) error {
		if g.Name == "nobody" {
			return cli.BadInput(errors.New("nobody is here"))
		}
		_, err := fmt.Fprintln(stdout, "hello", g.Name)
		return err
	}}
	program := cli.Program{Name: "sim", Models: []cli.AnyModel{balloons.On(hot)}, Commands: []cli.AnyCommand{greet}}

	const run = "run testdata/balloons.toml --json --set params.speed=3 "
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{run + "--backend hot", `"highest":30`, 0},
		{run + "--backend HOT --set backend.boost=3", `"highest":45`, 0},
		{run + "--backend cpu --set backend.boost=3", `"highest":15`, 0},
		{run + "--backend hot --set backend.boost=-1", "--set: backend.boost: must not be negative", 2},
		{run + "--backend hot --set hot.boost=1", "the nearest is backend.boost", 2},
		{run + "--backend cold", `no backend "cold"; it has: cpu, hot`, 2},
		{"greet you", "hello you", 0},
		{"greet nobody", "sim: nobody is here", 2},
		{"--help", "Say hello.", 0},
	} {
		var out strings.Builder
		if status := program.Execute(t.Context(), strings.Fields(c.line), &out, &out); status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: status %d and %q, want %d and %q", c.line, status, out.String(), c.status, c.want)
		}
	}
	if cleanups != 2 {
		t.Errorf("%d cleanups ran, want one for each of the 2 runs on the backend", cleanups)
	}
}
