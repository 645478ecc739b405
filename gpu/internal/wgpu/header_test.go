package wgpu

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// lacking skips a test that this machine cannot run. CI must run them all.
func lacking(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("found no %s; run tools/install-wgpu.sh", what)
	}
	t.Skipf("found no %s; run tools/install-wgpu.sh", what)
}

// headers returns the text of webgpu.h and wgpu.h, and the flags to include them.
func headers(t *testing.T) (text string, flags []string) {
	t.Helper()
	cache, _ := os.UserCacheDir()
	prefixes := []string{
		filepath.Join(os.Getenv("ATOLL_WGPU_LIBRARY"), "..", ".."), filepath.Join(cache, "atoll", "wgpu"),
		filepath.Join(cache, "atoll", "wgpu", "Library"), os.Getenv("CONDA_PREFIX"), "/usr/local", "/usr",
	}
next:
	for _, name := range []string{"webgpu.h", "wgpu.h"} {
		for _, prefix := range prefixes {
			for _, folder := range []string{"", "webgpu", "wgpu"} {
				folder = filepath.Join(prefix, "include", folder)
				if source, err := os.ReadFile(filepath.Join(folder, name)); err == nil {
					text, flags = text+string(source), append(flags, "-I"+folder)
					continue next
				}
			}
		}
		lacking(t, name)
	}
	return text, flags
}

// hostLayoutOnly imports a package structs that has HostLayout, and no other.
type hostLayoutOnly struct{}

func (hostLayoutOnly) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	imported := types.NewPackage(path, filepath.Base(path))
	name := types.NewTypeName(token.NoPos, imported, "HostLayout", nil)
	types.NewNamed(name, types.NewStruct(nil, nil), nil)
	imported.Scope().Insert(name)
	imported.MarkComplete()
	return imported, nil
}

// declarations reads this package's source, so that no struct or constant can
// be left out of the test.
func declarations(t *testing.T) *types.Scope {
	t.Helper()
	own, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range own.GoFiles {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	// The errors are about other imports, which no C struct uses.
	config := types.Config{Importer: hostLayoutOnly{}, IgnoreFuncBodies: true, Error: func(error) {}}
	checked, _ := config.Check("wgpu", positions, files, nil)
	return checked.Scope()
}

// structAssertions states in C how Go lays out a struct.
func structAssertions(name string, s *types.Struct) (assertions []string) {
	sizes := types.SizesFor("gc", runtime.GOARCH)
	var fields []*types.Var
	for field := range s.Fields() {
		fields = append(fields, field)
	}
	assertions = append(assertions, fmt.Sprintf("sizeof(WGPU%s) == %d", name, sizes.Sizeof(s)))
	for i, offset := range sizes.Offsetsof(fields) {
		field := fields[i].Name()
		if field == "_" {
			continue
		}
		field = strings.ToLower(field[:1]) + field[1:]
		member := fmt.Sprintf("((WGPU%s *)0)->%s", name, field)
		basic, _ := fields[i].Type().Underlying().(*types.Basic)
		isFloat := Bool(basic != nil && basic.Info()&types.IsFloat != 0)
		assertions = append(assertions,
			fmt.Sprintf("offsetof(WGPU%s, %s) == %d", name, field, offset),
			fmt.Sprintf("sizeof(%s) == %d", member, sizes.Sizeof(fields[i].Type())),
			fmt.Sprintf("_Generic(%s, float: 1, double: 1, default: 0) == %d", member, isFloat))
	}
	return assertions
}

// failedAssertions compiles and runs C, and returns the assertions that are false.
func failedAssertions(t *testing.T, flags, assertions []string) string {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		lacking(t, "C compiler")
	}
	source := "#include <stdio.h>\n#include \"wgpu.h\"\n#define CHECK(...) if (!(__VA_ARGS__)) puts(#__VA_ARGS__);\nint main(void) {\n"
	source += "CHECK(" + strings.Join(assertions, ")\nCHECK(") + ")\nreturn 0;\n}\n"
	program := filepath.Join(t.TempDir(), "check.exe")
	compile := exec.Command("cc", append(flags, "-o", program, "-x", "c", "-")...)
	compile.Stdin = strings.NewReader(source)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}

func TestDeclarationsMatchTheHeaders(t *testing.T) {
	text, flags := headers(t)
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	constants := map[string]string{plain("NoDepthSlice"): "WGPU_DEPTH_SLICE_UNDEFINED"}
	for _, match := range regexp.MustCompile(`(WGPU(\w+_\w+)) =|#define (WGPU(_\w+)) \(`).FindAllStringSubmatch(text, -1) {
		constants[plain(match[2]+match[4])] = match[1] + match[3]
	}
	var assertions []string
	scope := declarations(t)
	for _, name := range scope.Names() {
		switch declared := scope.Lookup(name).(type) {
		case *types.TypeName:
			if s, ok := declared.Type().Underlying().(*types.Struct); ok && s.NumFields() > 0 && s.Field(0).Type().String() == "structs.HostLayout" {
				assertions = append(assertions, structAssertions(name, s)...)
			}
		case *types.Const:
			if inC, ok := constants[plain(name)]; ok {
				assertions = append(assertions, fmt.Sprintf("%s == %sull", inC, declared.Val()))
			} else if declared.Exported() && name != "Major" && name != "MaxMappers" {
				t.Errorf("the headers have no constant like %s", name)
			}
		}
	}
	if len(assertions) < 500 {
		t.Fatalf("found only %d things to check", len(assertions))
	}
	const wrong = "sizeof(WGPUStringView) == 17"
	if failed := failedAssertions(t, flags, append(assertions, wrong)); failed != wrong {
		t.Errorf("only the last of these should be false in C:\n%s", failed)
	}
	for _, p := range procs {
		if !strings.Contains(text, " "+p.name+"(") {
			t.Errorf("the headers have no function %s", p.name)
		}
	}
}
