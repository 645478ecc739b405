package ecs

import (
	"maps"
	"slices"
	"strings"

	"github.com/atoll/atoll/internal/settings"
	"github.com/atoll/atoll/internal/suggest"
)

// componentNames finds components by what a prefab file may call them: the
// stable name, that without its package, or the name of the Go type.
type componentNames struct {
	exact, folded map[string][]*component
	// packages has the folded parts of stable names up to each dot.
	packages map[string]bool
}

func newComponentNames(w *World) componentNames {
	names := componentNames{map[string][]*component{}, map[string][]*component{}, map[string]bool{}}
	enter := func(index map[string][]*component, name string, c *component) {
		if name != "" && !slices.Contains(index[name], c) {
			index[name] = insertByName(index[name], c)
		}
	}
	for _, c := range w.named {
		if c.message != nil {
			continue
		}
		spellings := []string{c.name}
		plain, _, _ := strings.Cut(c.name, "[")
		if dot := strings.LastIndexByte(plain, '.'); dot >= 0 {
			spellings = append(spellings, c.name[dot+1:])
		}
		if w.typed[c.typ] == c {
			spellings = append(spellings, c.typ.Go().Name())
		}
		for _, name := range spellings {
			enter(names.exact, name, c)
			enter(names.folded, settings.Fold(name), c)
		}
		for i, r := range plain {
			if r == '.' {
				names.packages[settings.Fold(plain[:i])] = true
			}
		}
	}
	return names
}

func (names componentNames) matches(name string) []*component {
	for _, c := range names.exact[name] {
		if c.name == name {
			return []*component{c}
		}
	}
	if exact := names.exact[name]; exact != nil {
		return exact
	}
	return names.folded[settings.Fold(name)]
}

func (names componentNames) find(name string, at *settings.Node) (*component, error) {
	switch matches := names.matches(name); len(matches) {
	case 0:
		best := suggest.Nearest(name, append(slices.Sorted(maps.Keys(names.exact)), prefabKeywords...))
		return nil, at.Errorf("unknown component; the nearest is %q (one that nothing has used yet needs ecs.Declare)", best)
	case 1:
		return matches[0], nil
	default:
		return nil, at.Errorf("could be %q or %q; write the whole name", matches[0].name, matches[1].name)
	}
}

// A prefabEntry is what a table says about one component.
type prefabEntry struct {
	component *component
	node      *settings.Node
}

// sort divides the keys of a prefab's table into keywords and components.
func (names componentNames) sort(table *settings.Node) (keywords map[string]*settings.Node, entries []prefabEntry, err error) {
	keywords = map[string]*settings.Node{}
	for _, n := range table.Children {
		// Children is a keyword too, unless a component is called that.
		word := strings.ToLower(n.Key)
		switch {
		case !slices.Contains(prefabKeywords, word) || n.Key != word && names.matches(n.Key) != nil:
			if entries, err = names.appendEntries(entries, n.Key, n); err != nil {
				return nil, nil, err
			}
		case keywords[word] != nil:
			return nil, nil, n.Errorf("is also set at %s", keywords[word].Place())
		default:
			keywords[word] = n
		}
	}
	return keywords, entries, nil
}

// appendEntries also reads game.Health without quotes, which TOML makes a key
// Health in a table game.
func (names componentNames) appendEntries(entries []prefabEntry, name string, n *settings.Node) (_ []prefabEntry, err error) {
	if n.IsTable() && len(n.Children) > 0 && names.packages[settings.Fold(name)] &&
		(names.matches(name) == nil || names.matches(name+"."+n.Children[0].Key) != nil) {
		for _, child := range n.Children {
			if entries, err = names.appendEntries(entries, name+"."+child.Key, child); err != nil {
				return nil, err
			}
		}
		return entries, nil
	}
	c, err := names.find(name, n)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(entries, func(e prefabEntry) bool { return e.component == c }); i >= 0 {
		return nil, n.Errorf("is also set at %s", entries[i].node.Place())
	}
	return append(entries, prefabEntry{c, n}), nil
}
