package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryExampleIsDrawnAndPlotted(t *testing.T) {
	worlds, err := filepath.Glob("../../examples/*/world.toml")
	if err != nil || len(worlds) < len(program.Models) {
		t.Fatalf("the world files are %q, %v", worlds, err)
	}
	for _, world := range worlds {
		picture, plot := filepath.Join(t.TempDir(), "world.png"), filepath.Join(t.TempDir(), "metrics.png")
		var out strings.Builder
		if program.Execute(t.Context(), []string{"run", world, "--ticks=1", "--png", picture, "--png-size=256", "--plot", plot}, &out, &out) != 0 {
			t.Fatalf("%s: %s", world, &out)
		}
		for _, path := range []string{picture, plot} {
			// A picture of nothing packs into far less.
			file, _ := os.ReadFile(path)
			if _, err := png.DecodeConfig(bytes.NewReader(file)); err != nil || len(file) < 5000 {
				t.Errorf("%s: %s has %d bytes, %v", world, filepath.Base(path), len(file), err)
			}
		}
	}
}
