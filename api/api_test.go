// Package api holds the record of the exported API, and fails when a change
// would break a program that was written against it.
package api

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/importer"
	"go/token"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/atoll/atoll"
	record = "released.txt"
)

var update = flag.Bool("update", false, "add what is new to "+record)

func TestAPI(t *testing.T) {
	text, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	now := describeModule(t)
	for _, leak := range now.leaks {
		t.Errorf("%s, which no user can name", leak)
	}
	for _, line := range missing(released, now.lines) {
		t.Errorf("gone or changed, though programs may depend on it: %s", line)
	}
	added := missing(now.lines, released)
	if !*update {
		for _, line := range added {
			t.Errorf("new; if it is to be kept for good, run go test ./api -update: %s", line)
		}
		return
	}
	all := slices.Sorted(slices.Values(append(released, added...)))
	if err := os.WriteFile(record, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

// missing returns the lines that are not among others.
func missing(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

// A listed package is what go list says of it.
type listed struct {
	ImportPath, Name, Dir, Export string
	GoFiles                       []string
}

// describeModule reads every package that a user can import from the compiler's export data.
func describeModule(t *testing.T) *description {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-json=ImportPath,Name,Dir,Export,GoFiles", module+"/...")
	list.Stderr = t.Output()
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	var d description
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		if p.Name == "main" || len(p.GoFiles) == 0 || isInternal(p.ImportPath) {
			continue
		}
		// go test keeps a result until a file or folder that the test has read changes.
		if _, err := os.ReadDir(p.Dir); err != nil {
			t.Fatal(err)
		}
		open := func(string) (io.ReadCloser, error) { return os.Open(p.Export) }
		imported, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(p.ImportPath)
		if err != nil {
			t.Fatal(err)
		}
		d.addPackage(imported)
	}
	return &d
}

func isInternal(importPath string) bool {
	return slices.Contains(strings.Split(importPath, "/"), "internal")
}

// shorten leaves out what all our import paths share.
func shorten(importPath string) string {
	if importPath == module {
		return path.Base(module)
	}
	return strings.TrimPrefix(importPath, module+"/")
}
