package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/suggest"
)

// Sources says where settings come from. A later field overrides an earlier one.
type Sources struct {
	Path        string   // a TOML file, or "" for none
	Environment []string // as from os.Environ
	Overrides   []string // key=value, as given to --set
	Flags       []Flag
}

// A Flag is a command-line flag that stands for a key.
type Flag struct {
	Name  string // such as "--shards"
	Key   string // such as "ecs.shards"
	Value string
}

// Load fills the struct from the sources, and then calls the Validate method
// of each section that has one, innermost first.
func Load[T any](into *T, from Sources) error {
	given, err := Read(from)
	if err != nil {
		return err
	}
	return Apply(into, given)
}

// Given is what the sources say, before it has met a struct. It serves
// callers whose struct depends on a setting; the others call [Load].
type Given struct {
	path        string
	assignments []assignment
}

// An assignment is one value that one source gives to a key or a section.
type assignment struct {
	path     []string // as the user spelled it
	value    any      // text, or what the TOML decoder made
	source   int      // grows with precedence
	file     *Node    // the top table; nil unless it comes from the file
	origin   string   // the variable or flag, unless it comes from the file
	variable bool
}

// The sources. Each flag is a source of its own, from firstFlag on.
const (
	fromFile = iota
	fromEnvironment
	firstFlag
)

// Read reads the sources once.
func Read(from Sources) (*Given, error) {
	given := &Given{path: from.Path}
	if from.Path != "" {
		root, err := readFile(from.Path)
		if err != nil {
			return nil, err
		}
		table, _ := root.Value.(map[string]any)
		given.assignments = assignment{file: root, source: fromFile}.split(table)
	}
	given.assignments = append(given.assignments, variables(from.Environment)...)

	var flags []Flag
	for _, override := range from.Overrides {
		key, value, _ := strings.Cut(override, "=")
		if key == override || key == "" {
			return nil, badSetting("--set", override, "must have the form key=value")
		}
		flags = append(flags, Flag{"--set", strings.TrimSpace(key), value})
	}
	for i, flag := range append(flags, from.Flags...) {
		given.assignments = append(given.assignments, assignment{
			path: strings.Split(flag.Key, "."), value: unquote(flag.Value), source: firstFlag + i, origin: flag.Name,
		})
	}
	return given, nil
}

// Apply is the second half of [Load].
func Apply[T any](into *T, given *Given) error {
	return given.fill(reflect.ValueOf(into).Elem())
}

func (g *Given) fill(into reflect.Value) error {
	root := newSection("", into)
	for _, a := range g.assignments {
		if err := root.apply(a); err != nil {
			return err
		}
	}
	return root.validate(root, g.path)
}

// Choose reads one top-level key, which must name one of the choices, and
// returns the index of that choice.
func (g *Given) Choose(name string, choices []string) (int, error) {
	var chosen, misspelled *assignment
	for _, a := range g.assignments {
		if Fold(a.key()) == Fold(name) {
			chosen = &a
		} else if resembles(a.key(), name) {
			misspelled = &a
		}
	}
	listed := strings.Join(choices, ", ")
	switch {
	case chosen == nil && misspelled != nil:
		return 0, misspelled.unknown(name)
	case chosen == nil:
		return 0, badSetting(g.path, name, "is missing; above the first section, set it to one of: "+listed)
	}
	text := fmt.Sprint(chosen.value)
	i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	if i < 0 {
		problem := fmt.Sprintf("%s is unknown; the nearest is %q (of: %s)", describe(text), suggest.Nearest(text, choices), listed)
		return 0, badSetting(chosen.place(), name, problem)
	}
	return i, nil
}

func (a assignment) key() string { return strings.Join(a.path, ".") }

func (a assignment) place() string {
	if a.file == nil {
		return a.origin
	}
	node := a.file
	for _, key := range a.path {
		node = node.keyed[key]
	}
	return node.Place()
}

func (a assignment) unknown(nearest string) error {
	if a.variable {
		return badSetting("", a.origin, "unknown variable; the nearest is "+variableName(nearest))
	}
	if a.file != nil && len(a.path) > 1 && !strings.Contains(nearest, ".") {
		nearest += ", at the top level"
	}
	return badSetting(a.place(), clip(a.key()), "unknown key; the nearest is "+nearest)
}

func badSetting(place, key, problem string) error {
	if place == "" {
		return diagnostics.BadSetting(key, problem)
	}
	return diagnostics.Error(diagnostics.CodeBadSetting, "$place$: $key$: $problem$",
		diagnostics.With("place", place), diagnostics.With("key", key), diagnostics.With("problem", problem))
}
