package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/atoll/atoll/cli"
)

type wall struct {
	Height float32
	Label  string `toml:"name"`
	Door   *int
}

type everyKind struct {
	Text, Quoted, Emptied string
	Tiny                  float64
	Big                   uint64
	On                    bool
	Wait                  time.Duration
	Day                   time.Weekday
	Address               netip.Addr
	Given, Absent         *int
	Corner                [2]float64
	Walls                 []wall
	Weights               map[string]int
	Inner                 struct{ Depth int }
	Callback              func()
}

const everyKindFile = `model = "kinds"
ticks = 0
[params]
text = " a = b, [c]\n"
quoted = "'it is \"so\"'"
emptied = ""
tiny = 1.2345678901234567e-300
big = "18446744073709551615"
on = true
wait = "1m30s"
day = 3
address = "127.0.0.1"
given = 0
corner = [0.1, -inf]
walls = [{height = 0.1, name = "it's\n"}, {door = 2}]
weights = {"a b" = 1, "c.d" = -2}
inner.depth = 4
`

func TestAJobCarriesEveryKindOfSetting(t *testing.T) {
	var (
		seen []everyKind
		sent []byte
	)
	program := cli.Program{
		Models: []cli.AnyModel{cli.Model[everyKind]{Name: "kinds", Defaults: everyKind{Emptied: "full"}, Setup: func(run *cli.Run[everyKind]) error {
			seen = append(seen, run.Params)
			return nil
		}}},
		Extensions: []cli.AnyExtension{cli.Extension[struct{}]{Start: func(_ context.Context, _ struct{}, sim *cli.Simulation) (err error) {
			sent, err = json.Marshal(cli.JobOf(sim))
			return err
		}}},
	}
	path := filepath.Join(t.TempDir(), "world.toml")
	if err := os.WriteFile(path, []byte(everyKindFile), 0o600); err != nil {
		t.Fatal(err)
	}
	if status := program.Execute(t.Context(), []string{"run", path}, io.Discard, t.Output()); status != 0 {
		t.Fatal("status", status)
	}

	t.Setenv("ATOLL_PARAMS_ABSENT", "1")
	var job cli.Job
	if err := json.Unmarshal(sent, &job); err != nil {
		t.Fatal(err)
	}
	if _, err := program.Run(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(seen[0], seen[1]) || len(seen[0].Walls) != 2 {
		t.Errorf("the file gave %+v, and its job %+v: %q", seen[0], seen[1], job.Settings)
	}

	// So does the file that init writes for a model with these as its defaults.
	t.Setenv("ATOLL_PARAMS_ABSENT", "")
	path += ".new"
	writer := cli.Program{Models: []cli.AnyModel{cli.Model[everyKind]{Name: "kinds", Defaults: seen[0]}}}
	if writer.Execute(t.Context(), []string{"init", "kinds", path}, io.Discard, t.Output()) != 0 ||
		program.Execute(t.Context(), []string{"run", path}, io.Discard, t.Output()) != 0 || !reflect.DeepEqual(seen[0], seen[2]) {
		t.Errorf("the defaults, their job and the file of init gave %+v", seen)
	}
}
