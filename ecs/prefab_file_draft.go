package ecs

import (
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/internal/settings"
	"github.com/atoll/atoll/layout"
)

// A draft is a prefab of a file, in the form that others can extend. Once it has
// its prefab, it never changes, and nor do the values that it shares.
type draft struct {
	values   map[*component]unsafe.Pointer
	children map[childKey]*draft // nil for one that was left out
	order    []childKey
	prefab   *Prefab
}

// childKey is the name of a child or, for one in a list, its item. So a child
// that comes through two bases is still one child.
type childKey struct {
	name string
	item *settings.Node
}

// The keys of a prefab that are not components.
const (
	extendsKey  = "extends"
	withoutKey  = "without"
	childrenKey = "children"
)

var prefabKeywords = []string{extendsKey, withoutKey, childrenKey}

// draft reads a prefab's table. Unless that names bases, it starts from inherited,
// which may be nil.
func (l *prefabLoader) draft(table *settings.Node, inherited *draft, depth int) (*draft, error) {
	if depth > maxPrefabDepth {
		return nil, table.Errorf("is past the limit of %d levels of children", maxPrefabDepth)
	}
	keywords, entries, err := l.names.sort(table)
	if err != nil {
		return nil, err
	}
	d := &draft{values: map[*component]unsafe.Pointer{}, children: map[childKey]*draft{}}
	if err := l.inherit(d, keywords[extendsKey], inherited); err != nil {
		return nil, err
	}
	for _, item := range oneOrMany(keywords[withoutKey]) {
		name, ok := item.Value.(string)
		if !ok {
			return nil, item.MustBe("the name of a component")
		}
		c, err := l.names.find(name, item)
		if err != nil {
			return nil, err
		}
		d.drop(c)
	}
	for _, entry := range entries {
		if err := d.set(entry.component, entry.node); err != nil {
			return nil, err
		}
	}
	if err := l.addChildren(d, keywords[childrenKey], depth); err != nil {
		return nil, err
	}
	if err := l.spend(len(entries), table); err != nil {
		return nil, err
	}
	if d.prefab, err = d.build(l.world); err != nil {
		return nil, table.Errorf("%v", err)
	}
	return d, nil
}

func oneOrMany(n *settings.Node) []*settings.Node {
	switch {
	case n == nil:
		return nil
	case n.IsList():
		return n.Children
	default:
		return []*settings.Node{n}
	}
}

func (l *prefabLoader) spend(parts int, at *settings.Node) error {
	if l.parts += parts; l.parts > maxPrefabParts {
		return at.Errorf("is past the limit of %d components and children in all prefabs, inherited ones included", maxPrefabParts)
	}
	return nil
}

func (l *prefabLoader) inherit(d *draft, extends *settings.Node, inherited *draft) error {
	if extends == nil && inherited != nil {
		l.parts += d.extend(inherited)
	}
	for _, item := range oneOrMany(extends) {
		base, err := l.used(item)
		if err != nil {
			return err
		}
		if err := l.spend(d.extend(base), item); err != nil {
			return err
		}
	}
	return nil
}

// extend returns the number of components and children that it took.
func (d *draft) extend(base *draft) int {
	maps.Copy(d.values, base.values)
	for _, key := range base.order {
		d.setChild(key, base.children[key])
	}
	return len(base.values) + len(base.order)
}

func (d *draft) setChild(key childKey, child *draft) {
	if _, ok := d.children[key]; !ok {
		d.order = append(d.order, key)
	}
	d.children[key] = child
}

// drop leaves out a component, and those that exist only within it.
func (d *draft) drop(c *component) {
	delete(d.values, c)
	for _, dependent := range c.dependents {
		d.drop(dependent)
	}
}

func (d *draft) set(c *component, n *settings.Node) error {
	if c.relation != nil {
		return n.Errorf("is a relation, whose target a file cannot name; use children, or give it to Spawn")
	}
	value := c.newDefault()
	if inherited := d.values[c]; inherited != nil {
		c.shape.Copy(value, inherited)
		layout.ColumnAt(c.typ, value, 1).Unshare()
	}
	d.values[c] = value
	present, isBool := n.Value.(bool)
	switch isTag := c.typ.Size() == 0; {
	case n.IsTable() && len(n.Children) == 0:
	case !isTag:
		return n.Decode(reflect.NewAt(c.typ.Go(), value).Elem())
	case !isBool:
		return n.MustBe("true or false, as it is a tag")
	case !present:
		d.drop(c)
	}
	return nil
}

func (l *prefabLoader) addChildren(d *draft, children *settings.Node, depth int) error {
	items := oneOrMany(children)
	named := children != nil && children.IsTable()
	if named {
		items = children.Children
	}
	for _, item := range items {
		key := childKey{item: item}
		if named {
			key = childKey{name: item.Key}
		}
		var (
			child *draft
			err   error
		)
		switch keep, isBool := item.Value.(bool); {
		case item.IsTable():
			child, err = l.draft(item, d.children[key], depth+1)
		case !named || !isBool || keep:
			child, err = l.used(item)
		case d.children[key] == nil:
			err = item.Errorf("no child of that name is inherited%s", nearest(item.Key, d.childNames()))
		}
		if err != nil {
			return err
		}
		d.setChild(key, child)
	}
	return nil
}

func (d *draft) childNames() map[string]bool {
	names := map[string]bool{}
	for key, child := range d.children {
		if key.item == nil && child != nil {
			names[key.name] = true
		}
	}
	return names
}

func (d *draft) build(w *World) (*Prefab, error) {
	values := make([]Value, 0, len(d.values))
	for _, c := range slices.SortedFunc(maps.Keys(d.values), byName) {
		values = append(values, Value{c.typ, d.values[c], c})
	}
	prefab, err := w.NewPrefab(values...)
	if err != nil {
		return nil, err
	}
	children := make([]*Prefab, 0, len(d.order))
	for _, key := range d.order {
		if child := d.children[key]; child != nil {
			children = append(children, child.prefab)
		}
	}
	return prefab.WithChildren(children...)
}
