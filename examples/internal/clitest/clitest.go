// Package clitest runs an example's command line inside a test, with no second
// process, so that it also works under an emulator.
package clitest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
)

// A World is a model and the path of its world file.
type World struct {
	Model cli.AnyModel
	File  string
}

// Execute runs a command line.
func (w World) Execute(t *testing.T, arguments ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = cli.Program{Name: "atoll", Models: []cli.AnyModel{w.Model}}.Execute(t.Context(), arguments, &out, &errs)
	return status, out.String(), errs.String()
}

// Must is Execute for a command line that has to succeed.
func (w World) Must(t *testing.T, arguments ...string) (stdout string) {
	t.Helper()
	status, stdout, stderr := w.Execute(t, arguments...)
	if status != 0 {
		t.Fatalf("%q: exit status %d: %s%s", arguments, status, stdout, stderr)
	}
	return stdout
}

// Run runs the world file, and returns its summary.
func (w World) Run(t *testing.T, flags ...string) (summary cli.Summary) {
	t.Helper()
	if err := json.Unmarshal([]byte(w.Must(t, append([]string{"run", w.File, "--json"}, flags...)...)), &summary); err != nil {
		t.Fatal(err)
	}
	return summary
}

// Refuses checks that a run is bad input, with an error that contains want.
func (w World) Refuses(t *testing.T, want string, flags ...string) {
	t.Helper()
	if status, _, stderr := w.Execute(t, append([]string{"run", w.File}, flags...)...); status != 2 || !strings.Contains(stderr, want) {
		t.Errorf("%q: exit status %d and %q, want 2 and %q", flags, status, stderr, want)
	}
}

// Contents returns the text of a file.
func Contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
