//go:build unix && !race

// Proto.Actor's remoting has data races of its own when it starts and stops.

package nodes_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/nodes"
	"github.com/atoll/atoll/ecs"
)

func TestMain(m *testing.M) {
	program := cli.Program{Name: "sim", Models: []cli.AnyModel{chain}, Extensions: []cli.AnyExtension{watch}}
	testscript.Main(m, map[string]func(){"sim": nodes.With(program).Main})
}

type link struct{ Value uint64 }

type params struct {
	Serial bool `toml:"serial"`
}

// chain mixes each link with a far one. FAULT says what goes wrong in tick 7, and
// in which range: 0 is the leader's, and 1 the first follower's.
var chain = cli.Model[params]{
	Name: "chain",
	Setup: func(run *cli.Run[params]) error {
		if run.Params.Serial {
			return run.Engine.Add(ecs.Serial("alone", func(*ecs.Tick, *ecs.World) {}))
		}
		return run.Engine.Add(ecs.Each2("mix", func(t *ecs.Tick, links ecs.Write[link], all ecs.All[link]) {
			misbehave(t)
			for i := range links {
				links[i].Value = links[i].Value*31 + all.Values[(int(t.Entity(i).Index())+13)%len(all.Values)].Value + t.Number
			}
		}))
	},
	Generate: func(run *cli.Run[params]) error {
		links := make([]link, 48)
		links[0].Value = uint64(len(run.Config.Seed))
		_, err := ecs.SpawnAll(run.World, links)
		return err
	},
	Write: func(run *cli.Run[params], out io.Writer) error {
		for e := range run.World.Entities() {
			value, _ := ecs.Get[link](run.World, e)
			fmt.Fprintln(out, value.Value)
		}
		return nil
	},
}

func misbehave(t *ecs.Tick) {
	if t.Number != 7 {
		return
	}
	isFollower := os.Args[1] == "node"
	switch fault, first := os.Getenv("FAULT"), t.Entity(0).Index(); {
	case fault == "panic" && first == 8:
		panic("a fault in the model")
	case fault == "kill the follower" && isFollower && first == 8:
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case fault == "kill the leader" && isFollower && first == 8:
		_ = syscall.Kill(os.Getppid(), syscall.SIGKILL)
		select {}
	case fault == "interrupt" && isFollower && first == 8: // as a terminal does
		_, _ = syscall.Kill(os.Getpid(), syscall.SIGINT), syscall.Kill(os.Getppid(), syscall.SIGINT)
	}
}

// watch prints a follower's link after each tick.
var watch = cli.Extension[struct{ Watch bool }]{Start: func(_ context.Context, flags struct{ Watch bool }, sim *cli.Simulation) error {
	if flags.Watch {
		sim.AfterTick(func(context.Context) error {
			for e := range sim.Engine.World().Entities() {
				if value, _ := ecs.Get[link](sim.Engine.World(), e); e.Index() == 8 {
					sim.Notify("%d", value.Value)
				}
			}
			return nil
		})
	}
	return nil
}}

func TestScripts(t *testing.T) {
	if testing.Short() {
		t.Skip("starts dozens of processes")
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATIENT", "--node-timeout=1m") // A loaded machine must not lose a node.
			return os.WriteFile(env.WorkDir+"/world.toml", []byte("model = 'chain'\nticks = 20\n[ecs]\nrange_size = 8\n"), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// "status N PROGRAM ARGUMENT..."
			"status": func(ts *testscript.TestScript, _ bool, arguments []string) {
				if err := ts.Exec(arguments[1], arguments[2:]...); err == nil || err.Error() != "exit status "+arguments[0] {
					ts.Fatalf("got %v, want the status %s", err, arguments[0])
				}
			},
			// "remember FILE PATTERN NAME" waits for a match, and sets a variable to its group.
			"remember": func(ts *testscript.TestScript, _ bool, arguments []string) {
				eventually(ts, func() bool {
					match := regexp.MustCompile(arguments[1]).FindStringSubmatch(ts.ReadFile(arguments[0]))
					if match != nil {
						ts.Setenv(arguments[2], match[1])
					}
					return match != nil
				})
			},
		},
	})
}

func eventually(ts *testscript.TestScript, holds func() bool) {
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("it did not happen")
		}
	}
}
