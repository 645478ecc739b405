package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// isProgram reports whether a block is a whole program, which needs no file to quote.
func (b block) isProgram() bool { return strings.HasPrefix(b.text, "package main\n") }

// Each whole program is run as it stands, and prints what its last comment says.
func TestPrograms(t *testing.T) {
	ran := 0
	for _, p := range readPages(t) {
		for _, b := range p.blocks {
			if !b.isProgram() {
				continue
			}
			ran++
			if lines := strings.Count(b.text, "\n"); lines > 25 {
				t.Errorf("%s:%d: a program of %d lines belongs in examples/", p.name, b.line, lines)
			}
			file := filepath.Join(t.TempDir(), "main.go")
			if err := os.WriteFile(file, []byte(b.text), 0o666); err != nil {
				t.Fatal(err)
			}
			output, err := exec.CommandContext(t.Context(), "go", "run", file).CombinedOutput()
			if err != nil || !strings.HasSuffix(b.text, "// "+string(output)+"}\n") {
				t.Errorf("%s:%d: the program gave %v and printed:\n%s", p.name, b.line, err, output)
			}
		}
	}
	if ran == 0 {
		t.Error("found no program")
	}
}
