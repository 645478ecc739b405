package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/internal/debug"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"atoll": main}) }

// TestOneResultIsKept runs one script for each model and backend.
func TestOneResultIsKept(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ model, backend, size string }{
		{"boids", "cpu", "params.boids=130"},
		{"life", "cpu", "params.side=32"},
		{"nbody", "cpu", "params.bodies=130"},
		{"nbody", "wasm", "params.bodies=130"},
		{"nbody", "gpu", "params.bodies=130"},
	} {
		t.Run(c.model+"/"+c.backend, func(t *testing.T) {
			t.Parallel()
			if c.backend == "gpu" {
				gputest.Require(t)
			}
			testscript.Run(t, testscript.Params{Files: []string{"testdata/kept.txtar"}, Cmds: commands, Setup: func(env *testscript.Env) error {
				// The GPU's library and driver are found through the environment.
				env.Vars = append(os.Environ(), "WORK="+env.WorkDir, "GORACE=atexit_sleep_ms=0", "BACKEND="+c.backend, "SIZE="+c.size)
				world, err := filepath.Abs("../../examples/" + c.model + "/world.toml")
				env.Setenv("WORLD", world)
				return err
			}})
		})
	}
}

func TestTheManual(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/manual.txtar"}, Cmds: commands,
		Condition: func(name string) (bool, error) { return name == "race" && debug.Enabled, nil },
	})
}

var commands = map[string]func(*testscript.TestScript, bool, []string){
	// "same-summary FILE" compares the last standard output with a file, but for the seconds.
	"same-summary": func(ts *testscript.TestScript, _ bool, arguments []string) {
		seconds := regexp.MustCompile(`(?m)^seconds .*`)
		got, want := seconds.ReplaceAllString(ts.ReadFile("stdout"), ""), seconds.ReplaceAllString(ts.ReadFile(arguments[0]), "")
		if got != want || got == "" {
			ts.Fatalf("got:\n%s\nwant:\n%s", got, want)
		}
	},
}
