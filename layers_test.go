package atoll_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const modulePath = "github.com/atoll/atoll"

// layers lists the top-level folders from the bottom up. A package belongs to
// the folder it is under. Those under internal/ have no layer: what they
// import counts against whoever imports them.
var layers = [][]string{
	valueLayer:     {"diagnostics", "linalg", "random", "layout"},
	runtimeLayer:   {"actors"},
	subsystemLayer: {"timing", "ecs", "circuit", "gpu", "wasmpool"},
	engineLayer:    {"."},
	onTopLayer:     {"serve", "kit", "atolltest"},
	programLayer:   {"cli", "cmd", "examples", "benchmarks", "tools"},
}

const (
	valueLayer = iota
	runtimeLayer
	subsystemLayer
	engineLayer
	onTopLayer
	programLayer
)

// outOfReach lists what a folder may not import, even indirectly, so that a
// service that needs none of it stays a small static binary.
var outOfReach = map[string][]string{
	".":           heavyImports,
	"actors":      heavyImports,
	"circuit":     heavyImports,
	"diagnostics": {protoActor},
	"linalg":      {protoActor},
	"random":      {protoActor},
	"layout":      {protoActor},
}

const protoActor = "github.com/asynkron/protoactor-go"

var heavyImports = []string{
	modulePath + "/gpu", "github.com/ebitengine/purego",
	modulePath + "/wasmpool", "github.com/tetratelabs/wazero",
	protoActor + "/cluster", protoActor + "/remote",
}

func TestLayers(t *testing.T) {
	graph := readImports(t, os.DirFS("."))
	if len(graph["actors"]) == 0 {
		t.Fatal("found no imports of package actors")
	}
	for _, fault := range graph.faults() {
		t.Error(fault)
	}
}

func TestLayerFaultsAreFound(t *testing.T) {
	files := fstest.MapFS{}
	for file, imported := range map[string]string{
		"linalg/up.go":             modulePath + "/actors",
		"random/actor.go":          protoActor + "/actor",
		"ecs/sideways.go":          modulePath + "/internal/bridge",
		"internal/bridge/clock.go": modulePath + "/timing",
		"heavy_windows.go":         modulePath + "/gpu",
		"kit/grid/private.go":      modulePath + "/internal/debug",
		"unplaced/new.go":          "fmt",
		"wasmpool/fine.go":         modulePath + "/wasmpool/internal/fuel",
		"kit/grid/fine.go":         modulePath + "/kit/internal/cells",
		"serve/replica/fine.go":    modulePath,
		"layout/fine_test.go":      modulePath + "/ecs",
	} {
		files[file] = &fstest.MapFile{Data: fmt.Appendf(nil, "package p\nimport %q", imported)}
	}
	want := []string{
		". reaches " + modulePath + "/gpu, which must stay out of its binaries",
		"ecs reaches timing, but subsystems do not import each other",
		"kit/grid imports internal/debug, but may use the public API only",
		"linalg reaches actors, which is in a higher layer",
		"random reaches " + protoActor + "/actor, which must stay out of its binaries",
		"unplaced is in no layer; add it to the list in layers_test.go",
	}
	if got := readImports(t, files).faults(); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// An importGraph holds the import paths of each folder, for all platforms and
// build tags at once, without those of its tests.
type importGraph map[string][]string

func readImports(t *testing.T, tree fs.FS) importGraph {
	t.Helper()
	graph := importGraph{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		imports := graph[path.Dir(name)]
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked the quotes.
			imports = append(imports, imported)
		}
		graph[path.Dir(name)] = imports
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func (g importGraph) faults() []string {
	var faults []string
	for _, folder := range slices.Sorted(maps.Keys(g)) {
		if topFolder(folder) == "internal" {
			continue
		}
		if layerOf(folder) < 0 {
			faults = append(faults, folder+" is in no layer; add it to the list in layers_test.go")
			continue
		}
		reached := map[string]bool{}
		g.reach(folder, reached)
		for _, imported := range slices.Sorted(maps.Keys(reached)) {
			if fault := layerFault(folder, imported, slices.Contains(g[folder], imported)); fault != "" {
				faults = append(faults, folder+" "+fault)
			}
		}
	}
	return faults
}

// reach collects what a folder imports, itself or through our other packages.
func (g importGraph) reach(folder string, reached map[string]bool) {
	for _, imported := range g[folder] {
		if !reached[imported] {
			reached[imported] = true
			if next, ours := folderOf(imported); ours {
				g.reach(next, reached)
			}
		}
	}
}

func layerFault(folder, imported string, direct bool) string {
	for _, banned := range outOfReach[topFolder(folder)] {
		if strings.HasPrefix(imported+"/", banned+"/") {
			return "reaches " + imported + ", which must stay out of its binaries"
		}
	}
	target, ours := folderOf(imported)
	from, to := layerOf(folder), layerOf(target)
	switch {
	case !ours:
		return ""
	case to > from:
		return "reaches " + target + ", which is in a higher layer"
	case from == subsystemLayer && to == from && topFolder(target) != topFolder(folder):
		return "reaches " + target + ", but subsystems do not import each other"
	case from == onTopLayer && direct && topFolder(target) == "internal":
		return "imports " + target + ", but may use the public API only"
	default:
		return ""
	}
}

func folderOf(importPath string) (folder string, ours bool) {
	rest, ours := strings.CutPrefix(importPath+"/", modulePath+"/")
	return path.Clean(rest), ours
}

func topFolder(folder string) string {
	top, _, _ := strings.Cut(folder, "/")
	return top
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, topFolder(folder)) })
}
