package ecs

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/settings"
)

// Limits of [World.LoadPrefabs].
const (
	// maxPrefabFileBytes is the size of one file.
	maxPrefabFileBytes = 128 << 10
	// maxPrefabParts bounds the components and inherited children of all prefabs
	// together. Each counts again for every prefab that inherits it.
	maxPrefabParts = 1 << 20
)

// Prefabs is the prefabs of some files, by name.
type Prefabs struct{ named map[string]*Prefab }

// Get returns a prefab, or an error with the nearest name.
func (p Prefabs) Get(name string) (*Prefab, error) {
	if prefab := p.named[name]; prefab != nil {
		return prefab, nil
	}
	return nil, problem(CodeMisuse, `no prefab is named "$name$"$hint$`, name, nearest(name, p.named))
}

// Names returns the names of the prefabs, sorted.
func (p Prefabs) Names() []string { return slices.Sorted(maps.Keys(p.named)) }

// LoadPrefabs reads the TOML files that match the patterns of [fs.Glob]. Each
// table is a prefab, and may use those of any of the files:
//
//	[unit]
//	Health = 100
//	Position = [0, 0, 1]
//
//	[guard]
//	extends = "unit"
//	Position.x = 5
//	children = ["torch"]
//
// A component must be known to the world by then: declared, defined, or used by
// a system or an entity. An error in a file names the line, and has the code
// [diagnostics.CodeBadSetting]. docs/prefabs.md describes the format.
func (w *World) LoadPrefabs(files fs.FS, patterns ...string) (Prefabs, error) {
	if err := w.writable(); err != nil {
		return Prefabs{}, err
	}
	l := prefabLoader{world: w, names: newComponentNames(w), tables: map[string]*settings.Node{}, drafts: map[string]*draft{}}
	var paths []string
	for _, pattern := range patterns {
		matches, err := fs.Glob(files, pattern)
		if err == nil && len(matches) == 0 {
			err = fs.ErrNotExist
		}
		if err != nil {
			return Prefabs{}, problem(diagnostics.CodeBadSetting, "prefabs $pattern$", pattern).CausedBy(err)
		}
		paths = append(paths, matches...)
	}
	slices.Sort(paths)
	var tables []*settings.Node
	for _, path := range slices.Compact(paths) {
		root, err := l.read(files, path)
		if err != nil {
			return Prefabs{}, err
		}
		tables = append(tables, root.Children...)
	}
	prefabs := Prefabs{map[string]*Prefab{}}
	for _, table := range tables {
		d, err := l.named(table.Key, table)
		if err != nil {
			return Prefabs{}, err
		}
		prefabs.named[table.Key] = d.prefab
	}
	return prefabs, nil
}

// prefabLoader works out each prefab once, after those that it uses.
type prefabLoader struct {
	world  *World
	names  componentNames
	tables map[string]*settings.Node
	drafts map[string]*draft // nil while open
	open   []string          // each uses the next
	parts  int
}

func (l *prefabLoader) read(files fs.FS, path string) (*settings.Node, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	root, err := settings.Parse(path, file, maxPrefabFileBytes)
	if err != nil {
		return nil, err
	}
	for _, table := range root.Children {
		if !table.IsTable() {
			return nil, table.MustBe("a prefab, which starts with a line such as [orc]")
		}
		if other := l.tables[table.Key]; other != nil {
			return nil, table.Errorf("is also defined at %s", other.Place())
		}
		l.tables[table.Key] = table
	}
	return root, nil
}

// used returns the prefab whose name is the value of a node.
func (l *prefabLoader) used(n *settings.Node) (*draft, error) {
	name, ok := n.Value.(string)
	if !ok {
		return nil, n.MustBe("the name of a prefab")
	}
	return l.named(name, n)
}

func (l *prefabLoader) named(name string, user *settings.Node) (d *draft, err error) {
	switch known, begun := l.drafts[name]; {
	case known != nil:
		return known, nil
	case l.tables[name] == nil:
		return nil, user.Errorf("no prefab is named %.100q%s", name, nearest(name, l.tables))
	case begun:
		return nil, user.Errorf("prefabs form a cycle: %.500s > %.100s", strings.Join(l.open[slices.Index(l.open, name):], " > "), name)
	}
	l.open, l.drafts[name] = append(l.open, name), nil
	d, err = l.draft(l.tables[name], nil, 1)
	l.open, l.drafts[name] = l.open[:len(l.open)-1], d
	return d, err
}
