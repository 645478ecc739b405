package gpu

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"testing"
)

// The library's numbers and structs change between its versions, and this API
// must outlive them.
func TestNothingExportedComesFromTheLibrary(t *testing.T) {
	positions, seen := token.NewFileSet(), 0
	for _, name := range must(build.ImportDir(".", 0)).GoFiles {
		file := must(parser.ParseFile(positions, name, nil, 0))
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				if seen++; name.Name == "wgpu" {
					t.Errorf("%s: an exported declaration uses package wgpu", positions.Position(name.Pos()))
				}
			}
			_, isBody := node.(*ast.BlockStmt)
			return !isBody
		})
	}
	if seen < 500 {
		t.Errorf("looked at only %d names", seen)
	}
}
