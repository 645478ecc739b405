package gameplay

import (
	"cmp"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/atoll/atoll/circuit/graphfile"
)

// scene is what the circuits of this package look at.
type scene struct {
	facts     reflect.Value // a struct
	variables []float64     // the rest is for scripts
	marks     []*mark
}

// scope is the names that the expressions of a file can use.
type scope struct {
	symbols map[string]*symbol // by folded name
	names   []string
	nodes   map[string]int // of a script
	order   []string       // those nodes
	chips   int
}

// symbol is a fact, a variable or a definition.
type symbol struct {
	name, origin string
	build        func(*builder) wire
	at           graphfile.Node // unless it is a fact
}

// newScope returns a scope with the fields of a struct, and of those that it embeds.
func newScope(facts reflect.Type) (*scope, error) {
	if facts.Kind() != reflect.Struct {
		return nil, failure(CodeMisuse, "the facts must be a struct, not %v", facts)
	}
	s := &scope{symbols: map[string]*symbol{}}
	for _, field := range reflect.VisibleFields(facts) {
		tag, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		name, build := cmp.Or(tag, field.Name), factReader(field)
		if _, err := reflect.Zero(facts).FieldByIndexErr(field.Index); err != nil || build == nil || !field.IsExported() || name == "-" {
			continue
		}
		if other := s.symbols[graphfile.Fold(name)]; other != nil {
			return nil, failure(CodeMisuse, "the facts %s and %s of %v are one name in a file; give one a toml tag", other.name, name, facts)
		}
		s.enter(&symbol{name: name, origin: "a fact", build: build})
	}
	return s, nil
}

func factReader(field reflect.StructField) func(*builder) wire {
	name, path := field.Name, field.Index
	switch zero := reflect.Zero(field.Type); {
	case zero.Kind() == reflect.Float32:
		return reader(name, func(s *scene) float64 { return asWritten(s.facts.FieldByIndex(path).Float()) })
	case zero.CanFloat():
		return reader(name, func(s *scene) float64 { return s.facts.FieldByIndex(path).Float() })
	case zero.CanInt():
		return reader(name, func(s *scene) float64 { return float64(s.facts.FieldByIndex(path).Int()) })
	case zero.CanUint():
		return reader(name, func(s *scene) float64 { return float64(s.facts.FieldByIndex(path).Uint()) })
	case zero.Kind() == reflect.Bool:
		return reader(name, func(s *scene) bool { return s.facts.FieldByIndex(path).Bool() })
	case zero.Kind() == reflect.String:
		return reader(name, func(s *scene) string { return s.facts.FieldByIndex(path).String() })
	default:
		return nil
	}
}

// asWritten returns the shortest decimal that stands for a float32. Merely
// widened, 0.7 would be less than the 0.7 of a file.
func asWritten(narrow float64) float64 {
	if coarse := narrow * 16; coarse == math.Trunc(coarse) { // It is exact as it is.
		return narrow
	}
	var digits [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], narrow, 'e', -1, 32)), 64)
	return wide
}

func reader[T any](name string, read func(*scene) T) func(*builder) wire {
	return func(b *builder) wire { return look(b, name, read) }
}

func (s *scope) enter(sym *symbol) {
	s.symbols[graphfile.Fold(sym.name)] = sym
	s.names = append(s.names, sym.name)
}

// declare adds the name that is the key of a node.
func (s *scope) declare(at graphfile.Node, build func(*builder) wire) error {
	name := at.Key()
	if other := s.symbols[graphfile.Fold(name)]; other != nil {
		return at.Errorf("the name is taken by %s", other.origin)
	}
	if words := tokens.FindAllString(name, 2); len(words) != 1 || words[0] != name || !isName(name) || slices.Contains(keywords, graphfile.Fold(name)) {
		return at.Errorf("a name is letters, digits and _, begins with no digit, and is none of %v", keywords)
	}
	s.enter(&symbol{name, at.Place(), build, at})
	return nil
}

// define adds a table of definitions, and checks them, whether they are used or not.
func (s *scope) define(table graphfile.Node) error {
	entries, err := table.Entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := s.declare(entry, func(b *builder) wire { return b.expression(entry) }); err != nil {
			return err
		}
	}
	b := s.newBuilder("definitions")
	for _, entry := range entries {
		b.use(entry, entry.Key())
	}
	return b.err
}

// open reads the top of a file, and returns its sections and the scope of its facts.
func open[F any](files fs.FS, path string, sections ...string) (*scope, map[string]graphfile.Node, error) {
	s, err := newScope(reflect.TypeFor[F]())
	if err != nil {
		return nil, nil, err
	}
	file, err := graphfile.Read(files, path)
	if err != nil {
		return nil, nil, err
	}
	fields, err := file.Fields(sections...)
	return s, fields, err
}
