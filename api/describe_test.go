package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"testing"
)

// A description has a line for each fact that a program can depend on. So a
// compatible change only adds lines, and any other takes one away.
type description struct {
	lines []string
	leaks []string // unexported or internal types that show in the API

	pkg     *types.Package
	subject string // the declaration under way
}

func (d *description) add(format string, arguments ...any) {
	d.lines = append(d.lines, shorten(d.pkg.Path())+" "+d.subject+fmt.Sprintf(format, arguments...))
}

func (d *description) addPackage(pkg *types.Package) {
	d.pkg = pkg
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		d.subject = name
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			d.add(" const %s = %s", d.name(object.Type()), object.Val().ExactString())
		case *types.Var:
			d.add(" var %s", d.name(object.Type()))
		case *types.Func:
			d.add(" %s", d.name(object.Type()))
		case *types.TypeName:
			d.addType(object.Type())
		}
	}
}

func (d *description) addType(typ types.Type) {
	params := d.typeParams(typ.(interface{ TypeParams() *types.TypeParamList }).TypeParams())
	if target, ok := types.Unalias(typ).(*types.Named); ok && target != typ && !hidden(target.Obj()) {
		d.add(" type%s = %s", params, d.name(target))
		return
	}
	switch underlying := typ.Underlying().(type) {
	case *types.Struct:
		d.add(" type%s struct", params)
		d.addFields(underlying)
		if types.Comparable(typ) && !mayGainAnyField(d.subject) {
			d.add(" comparable")
		}
	case *types.Interface:
		d.add(" type%s %s", params, demands(underlying))
	default:
		d.add(" type%s %s", params, d.name(underlying))
	}
	d.addMethods(typ, " on values")
	d.addMethods(types.NewPointer(typ), "")
}

// mayGainAnyField tells the structs that programs are not to compare, so that
// they can gain a slice, a map or a function.
func mayGainAnyField(name string) bool {
	return strings.HasSuffix(name, "Config") || strings.HasSuffix(name, "Stats") || strings.HasSuffix(name, "Info")
}

// demands says what it takes to implement an interface. One that has an
// unexported method is not for users to implement, and may grow.
func demands(i *types.Interface) string {
	if !i.IsMethodSet() {
		return types.TypeString(i, (*types.Package).Name)
	}
	var names []string
	for method := range i.Methods() {
		if !method.Exported() {
			return "interface, sealed"
		}
		names = append(names, method.Name())
	}
	return "interface{" + strings.Join(names, ", ") + "}"
}

func (d *description) addFields(s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() && !field.Exported() {
			d.addFields(inner)
		}
		if !field.Exported() {
			continue
		}
		kind := "field"
		if field.Embedded() {
			kind = "embedded"
		}
		d.add(".%s %s %s", field.Name(), kind, d.name(field.Type()))
		for _, format := range []string{"toml", "json"} {
			if key, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get(format), ","); key != "" && key != "-" {
				d.add(".%s %s key %s", field.Name(), format, key)
			}
		}
	}
}

// addMethods leaves out those that come from an exported embedded field, whose own lines cover them.
func (d *description) addMethods(typ types.Type, note string) {
	for method := range types.NewMethodSet(typ).Methods() {
		owner := method.Obj().(*types.Func).Signature().Recv().Type()
		if pointer, ok := owner.(*types.Pointer); ok {
			owner = pointer.Elem()
		}
		named, _ := owner.(*types.Named)
		switch {
		case !method.Obj().Exported():
		case len(method.Index()) > 1 && named != nil && !hidden(named.Obj()):
		case note == "" || types.IsInterface(typ):
			d.add(".%s method %s", method.Obj().Name(), d.signature(method.Type().(*types.Signature)))
		default:
			d.add(".%s method%s", method.Obj().Name(), note)
		}
	}
}

func hidden(name *types.TypeName) bool {
	return name.Pkg() != nil && (!name.Exported() || isInternal(name.Pkg().Path()))
}

// name writes a type without the names of parameters, which may change.
func (d *description) name(typ types.Type) string {
	switch typ := typ.(type) {
	case *types.Signature:
		return "func" + d.typeParams(typ.TypeParams()) + d.signature(typ)
	case *types.Pointer:
		return "*" + d.name(typ.Elem())
	case *types.Slice:
		return "[]" + d.name(typ.Elem())
	case *types.Map:
		return "map[" + d.name(typ.Key()) + "]" + d.name(typ.Elem())
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if hidden(typ.Obj()) {
			d.leaks = append(d.leaks, fmt.Sprintf("%s.%s shows %s", d.pkg.Name(), d.subject, typ.Obj().Name()))
		}
	}
	return d.plain(typ)
}

func (d *description) plain(typ types.Type) string {
	return types.TypeString(typ, func(other *types.Package) string {
		if other.Path() == d.pkg.Path() {
			return ""
		}
		return shorten(other.Path())
	})
}

func (d *description) signature(s *types.Signature) string {
	params := d.names(s.Params())
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	if s.Results().Len() > 0 {
		text += " " + strings.Join(d.names(s.Results()), ", ")
	}
	return text
}

func (d *description) names(tuple *types.Tuple) (names []string) {
	for v := range tuple.Variables() {
		names = append(names, d.name(v.Type()))
	}
	return names
}

func (d *description) typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var params []string
	for param := range list.TypeParams() {
		constraint := param.Constraint()
		if named, ok := constraint.(*types.Named); ok && hidden(named.Obj()) {
			constraint = named.Underlying()
		}
		params = append(params, param.Obj().Name()+" "+d.plain(constraint))
	}
	return "[" + strings.Join(params, ", ") + "]"
}

func TestBreaksAreTold(t *testing.T) {
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F(a int) {}", "func F(b int) {}; func G() {}", false},
		{"func F(int) {}", "func F(int, ...int) {}", true},
		{"func F(func(a int)) {}", "func F(func(b int)) {}", false},
		{"func F[T any]() {}", "func F[T comparable]() {}", true},
		{"const C = 1", "const C = 2", true},
		{"type T struct{ A int }", "type T struct{ A, B int; c bool }", false},
		{"type T struct{ A int }", "type T struct{ A int64 }", true},
		{"type T struct{ A int }", "type T struct{ A int; b []int }", true},
		{"type TConfig struct{ A int }", "type TConfig struct{ A int; B []int }", false},
		{"type T struct{ A int `toml:\"a\"` }", "type T struct{ A int `toml:\"b\"` }", true},
		{"type T struct{ u }; type u struct{ A int }", "type T struct{ u }; type u struct{}", true},
		{"type T int; func (*T) M() {}", "type T int; func (T) M() {}", false},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", true},
		{"type I interface{ M() }", "type I interface{ M(); N() }", true},
		{"type I interface{ M() }", "type I interface{ M() error }", true},
		{"type I interface{ M(); m() }", "type I interface{ M(); N(); m() }", false},
	} {
		gone := missing(describeSource(t, c.before).lines, describeSource(t, c.after).lines)
		if (len(gone) > 0) != c.breaks {
			t.Errorf("from %q to %q: lost %q, want a break: %v", c.before, c.after, gone, c.breaks)
		}
	}
	if leaks := describeSource(t, "type u int; func F() []*u { return nil }").leaks; len(leaks) != 1 {
		t.Errorf("got the leaks %q, want one", leaks)
	}
}

func describeSource(t *testing.T, source string) *description {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p\n"+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var d description
	d.addPackage(pkg)
	return &d
}
