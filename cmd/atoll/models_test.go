package main

import (
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// execute runs a command line in this process, and returns its standard output.
func execute(t *testing.T, status int, arguments ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := program.Execute(t.Context(), arguments, &stdout, &stderr); got != status {
		t.Fatalf("%q: exit status %d, want %d: %s%s", arguments, got, status, &stdout, &stderr)
	}
	return stdout.String()
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// modelNames returns those that init lists.
func modelNames(t *testing.T) (names []string) {
	t.Helper()
	var listing strings.Builder
	program.Execute(t.Context(), []string{"init"}, &listing, &listing)
	for line := range strings.Lines(listing.String()) {
		if strings.HasPrefix(line, "  ") {
			names = append(names, strings.Fields(line)[0])
		}
	}
	if len(names) != len(program.Models) {
		t.Fatalf("init lists %q", &listing)
	}
	return names
}

func TestEveryModelRunsFromInitAndIsDrawnAndPlotted(t *testing.T) {
	t.Parallel()
	for _, model := range modelNames(t) {
		folder := t.TempDir()
		world, picture, plot := filepath.Join(folder, "world.toml"), filepath.Join(folder, "world.png"), filepath.Join(folder, "metrics.png")
		execute(t, 0, "init", model, world)
		execute(t, 0, "run", world, "--ticks=1", "--png", picture, "--png-size=256", "--plot", plot)
		for _, path := range []string{picture, plot} {
			drawn, err := png.Decode(strings.NewReader(contents(t, path)))
			if err != nil || marked(drawn) < 300 {
				t.Errorf("%s: %s shows next to nothing, %v", model, filepath.Base(path), err)
			}
		}
	}
}

// marked counts the pixels that differ from the background, above any caption.
func marked(drawn image.Image) (n int) {
	size, background := drawn.Bounds().Size(), drawn.At(0, 0)
	for y := range size.Y * 2 / 3 {
		for x := range size.X {
			if drawn.At(x, y) != background {
				n++
			}
		}
	}
	return n
}
