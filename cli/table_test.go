package cli_test

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

type kite struct {
	linalg.Vec2
	Name   string
	Knots  [2]int8
	Holder ecs.Entity
	Tail   []int
	secret bool
}

type lost struct{}

func TestAnyModelIsWrittenAsATableThatIsSafeInASpreadsheet(t *testing.T) {
	model := balloons
	model.Generate = func(run *cli.Run[Params]) error {
		holder, err := ecs.Spawn(run.World, Height{math.Inf(-1)})
		kites, more := ecs.SpawnAll(run.World, []kite{
			{linalg.Vec2{X: 0.1, Y: -2e-9}, `=HYPERLINK("a","b")`, [2]int8{-1, 2}, holder, []int{1}, true},
			{Name: " @me", Holder: holder},
		})
		return errors.Join(err, more, ecs.Set(run.World, kites[1], lost{}))
	}
	wantTable(t, model, `entity,cli_test.Height.Metres,cli_test.kite.X,cli_test.kite.Y,cli_test.kite.Name,cli_test.kite.Knots[0],cli_test.kite.Knots[1],cli_test.kite.Holder,cli_test.lost
0v1,'-Inf,,,,,,,
1v1,,0.1,-2e-09,"'=HYPERLINK(""a"",""b"")",-1,2,0v1,
2v1,,0,0,' @me,0,0,0v1,true
`)
}

type launch struct {
	time.Time
	Seen  [2]time.Time
	Wait  time.Duration
	Phase complex64
}

func TestTimesAndComplexNumbersAreWritten(t *testing.T) {
	model := balloons
	model.Generate = func(run *cli.Run[Params]) error {
		at := time.Unix(1e9, 123456789)
		seen := [2]time.Time{at.In(time.FixedZone("", -90*60)), at.In(time.FixedZone("", 61))}
		_, err := ecs.Spawn(run.World, launch{at.UTC(), seen, time.Second, 0.1 - 2i})
		return err
	}
	wantTable(t, model, `entity,cli_test.Height.Metres,cli_test.launch.Time,cli_test.launch.Seen[0],cli_test.launch.Seen[1],cli_test.launch.Wait,cli_test.launch.Phase
0v1,,2001-09-09T01:46:40.123456789Z,2001-09-09T00:16:40.123456789-01:30,2001-09-09T01:46:40.123456789Z,1000000000,(0.1-2i)
`)
}

func wantTable(t *testing.T, model cli.AnyModel, want string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.csv")
	arguments := []string{"run", "testdata/balloons.toml", "--ticks=0", "--out", path}
	if status := (cli.Program{Models: []cli.AnyModel{model}}).Execute(t.Context(), arguments, io.Discard, t.Output()); status != 0 {
		t.Fatal("status", status)
	}
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("got %v:\n%s\nwant:\n%s", err, got, want)
	}
}
