package cli_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"sim": cli.Program{Name: "sim", Models: []cli.AnyModel{counters, balloons}}.Main,
	})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		// The race detector would sleep a second before every exit.
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "remember": remember, "damage": damage},
	})
}

// expectStatus is the script command "status N PROGRAM ARGUMENT...".
func expectStatus(ts *testscript.TestScript, _ bool, arguments []string) {
	err := ts.Exec(arguments[1], arguments[2:]...)
	if want := "exit status " + arguments[0]; err == nil || err.Error() != want {
		ts.Fatalf("got %v, want %s", err, want)
	}
}

// remember is the script command "remember PATTERN NAME". It sets a variable to
// what the pattern's group matches in the last standard output.
func remember(ts *testscript.TestScript, _ bool, arguments []string) {
	match := regexp.MustCompile(arguments[0]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", arguments[0])
	}
	ts.Setenv(arguments[1], match[1])
}

// damage is the script command "damage FROM TO cut|flip|grow OFFSET". It makes a
// damaged copy of a file. A negative offset counts from the end.
func damage(ts *testscript.TestScript, _ bool, arguments []string) {
	data := []byte(ts.ReadFile(arguments[0]))
	offset, err := strconv.Atoi(arguments[3])
	ts.Check(err)
	if offset < 0 {
		offset += len(data)
	}
	switch arguments[2] {
	case "cut":
		data = data[:offset]
	case "flip":
		data[offset] ^= 0x40
	case "grow":
		data = append(data, data[offset:]...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(arguments[1]), data, 0o600))
}

type count struct{ Value float64 }

type counterParams struct {
	Counters int    `toml:"counters"`
	Fault    string `toml:"fault"` // where to fail
}

func (p counterParams) Validate() error {
	if p.Counters < 0 {
		return diagnostics.BadSetting("counters", "must not be negative")
	}
	return nil
}

func (p counterParams) fail(place string) error {
	if p.Fault == place {
		return errors.New("a fault in " + place)
	}
	return nil
}

type counterRun = cli.Run[counterParams]

// counters adds the step to each of its values, and fails where it is told to.
var counters = cli.Model[counterParams]{
	Name:     "counters",
	Defaults: counterParams{Counters: 3},
	Setup: func(run *counterRun) error {
		add := ecs.Each1("add", func(t *ecs.Tick, counts ecs.Write[count]) {
			for i := range counts {
				counts[i].Value += t.Step
			}
		})
		if run.Params.Fault == "map" {
			add = addInAnyOrder()
		}
		return errors.Join(run.Params.fail("setup"), run.Engine.Add(misbehave(cmp.Or(os.Getenv("FAULT"), run.Params.Fault)), add))
	},
	Generate: func(run *counterRun) error {
		if run.Params.Fault == "generate" {
			panic("a fault in generate")
		}
		_, err := ecs.SpawnAll(run.World, make([]count, run.Params.Counters))
		return err
	},
	Read: func(run *counterRun, input io.Reader) error {
		lines := bufio.NewScanner(input)
		for line := 1; lines.Scan(); line++ {
			value, err := strconv.ParseFloat(lines.Text(), 64)
			if err != nil {
				return fmt.Errorf("line %d: not a number", line)
			}
			if _, err := ecs.Spawn(run.World, count{value}); err != nil {
				return err
			}
		}
		return lines.Err()
	},
	Write: func(run *counterRun, out io.Writer) error {
		fmt.Fprintln(out, "value")
		for _, value := range values(run.World) {
			fmt.Fprintln(out, value)
		}
		return run.Params.fail("write")
	},
	Metrics: cli.Metrics[counterParams]{
		"total": func(run *counterRun) (total float64, err error) {
			for _, value := range values(run.World) {
				total += value
			}
			return total, run.Params.fail("metric")
		},
		"undefined": func(*counterRun) (float64, error) { return math.NaN(), nil },
	},
}

func values(w *ecs.World) (values []float64) {
	for entity := range w.Entities() {
		c, _ := ecs.Get[count](w, entity)
		values = append(values, c.Value)
	}
	return values
}

func addInAnyOrder() ecs.System {
	terms := map[string]float64{"a": 1, "b": 2, "c": 3}
	return ecs.Each1("add", func(_ *ecs.Tick, counts ecs.Write[count]) {
		for i := range counts {
			for _, term := range terms {
				counts[i].Value = counts[i].Value/2 + term
			}
		}
	})
}

// misbehave acts at the start of the third tick.
func misbehave(fault string) ecs.System {
	ticks := 0
	return ecs.Serial("misbehave", func(*ecs.Tick, *ecs.World) {
		if ticks++; ticks != 3 {
			return
		}
		switch fault {
		case "tick":
			panic("a fault in tick")
		case "interrupt":
			seen := make(chan os.Signal, 1)
			signal.Notify(seen, os.Interrupt)
			defer signal.Stop(seen)
			raise(os.Interrupt)
			<-seen
		case "kill":
			raise(os.Kill)
			select {}
		case "hang":
			for {
				raise(syscall.SIGTERM) // An interrupt is ignored if the test runs in the background.
			}
		}
	})
}

func raise(s os.Signal) {
	self, err := os.FindProcess(os.Getpid())
	if err == nil {
		err = self.Signal(s)
	}
	if err != nil {
		panic(err)
	}
}
