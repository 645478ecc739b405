package graphfile

import (
	"io/fs"
	"reflect"
	"slices"

	"github.com/atoll/atoll/internal/settings"
	"github.com/atoll/atoll/internal/suggest"
)

const maxFileBytes = 128 << 10

// Node is a value in a file. The zero Node is a key that the file lacks: it has
// no entries, items or fields. Key, Place and the errors need a node that exists.
type Node struct{ at *settings.Node }

// Read returns the top table of a file, which has at most 128 KiB.
func Read(files fs.FS, path string) (Node, error) {
	file, err := files.Open(path)
	if err != nil {
		return Node{}, err
	}
	defer file.Close()
	root, err := settings.Parse(path, file, maxFileBytes)
	return Node{root}, err
}

// Exists reports whether the file has the node.
func (n Node) Exists() bool { return n.at != nil }

// Is reports whether a node holds a T, of string, bool, int64 and float64.
func Is[T string | bool | int64 | float64](n Node) bool {
	if n.at == nil {
		return false
	}
	_, ok := n.at.Value.(T)
	return ok
}

// Key returns the node's key in its table, as the file spells it.
func (n Node) Key() string { return n.at.Key }

// Place returns "file:line".
func (n Node) Place() string { return n.at.Place() }

// Errorf returns an error that begins with the node's place and dotted key.
func (n Node) Errorf(format string, values ...any) error { return n.at.Errorf(format, values...) }

// Unknown returns the error for a name, at this node, that is not among the known ones.
func (n Node) Unknown(what, name string, known []string) error {
	if len(known) == 0 {
		return n.Errorf("unknown %s %q; there are none", what, name)
	}
	return n.Errorf("unknown %s %q; the nearest is %s", what, name, suggest.Nearest(name, known))
}

// Entries returns the values of a table, in the order of the file.
func (n Node) Entries() ([]Node, error) {
	if n.at != nil && !n.at.IsTable() {
		return nil, n.at.MustBe("a table")
	}
	return n.children(), nil
}

// Items returns the values of a list. Any other value is a list of one.
func (n Node) Items() []Node {
	if n.at != nil && !n.at.IsList() {
		return []Node{n}
	}
	return n.children()
}

func (n Node) children() (nodes []Node) {
	if n.at != nil {
		for _, child := range n.at.Children {
			nodes = append(nodes, Node{child})
		}
	}
	return nodes
}

// Fields returns the values of a table that may have the given keys and no others.
func (n Node) Fields(keys ...string) (map[string]Node, error) {
	entries, err := n.Entries()
	fields := map[string]Node{}
	for _, entry := range entries {
		i := slices.IndexFunc(keys, func(key string) bool { return Fold(key) == Fold(entry.Key()) })
		if i < 0 {
			return nil, entry.Errorf("unknown key; the nearest is %s", suggest.Nearest(entry.Key(), keys))
		}
		if first := fields[keys[i]]; first.Exists() {
			return nil, entry.Errorf("is also set at %s", first.Place())
		}
		fields[keys[i]] = entry
	}
	return fields, err
}

// Decode stores a node's value. For a node that does not exist, it does nothing.
func Decode[T any](n Node, into *T) error {
	if n.at == nil {
		return nil
	}
	return n.at.Decode(reflect.ValueOf(into).Elem())
}

// Fold makes has_key, Has-Key and hasKey one name.
func Fold(name string) string { return settings.Fold(name) }
