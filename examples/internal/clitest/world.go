package clitest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/atoll/atoll/ecs"
)

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// NewWorld returns a world with the systems, which is closed when the test ends.
func NewWorld(t testing.TB, config ecs.Config, systems ...ecs.System) *ecs.World {
	t.Helper()
	w, err := ecs.NewWorld(config)
	Check(t, err)
	t.Cleanup(func() { Check(t, w.Close(context.WithoutCancel(t.Context()))) })
	Check(t, w.Add(systems...))
	return w
}

// Advance runs ticks of one step.
func Advance(t testing.TB, w *ecs.World, ticks int, step float64) {
	t.Helper()
	for range ticks {
		Check(t, w.Step(t.Context(), step))
	}
}

// Reference returns the path of a model's third-party file, which is kept beside
// the repository rather than in it. It skips the test if there are none.
func Reference(t testing.TB, model, name string) string {
	t.Helper()
	folder := filepath.Join("../../../shared/data", model)
	if _, err := os.Stat(folder); err != nil {
		t.Skip("no reference data:", err)
	}
	return filepath.Join(folder, name)
}
