package settings

import (
	"reflect"
	"slices"
	"strings"

	"github.com/atoll/atoll/internal/suggest"
)

// Decode stores the node in an addressable value, by the rules of settings. The
// fields that it does not name keep their values; a slice or map is replaced.
// A struct also takes a list of all its fields, or the value of its only one.
func (n *Node) Decode(into reflect.Value) error {
	switch kind := into.Kind(); {
	case readsText(into.Type()):
	case kind == reflect.Struct:
		return n.decodeFields(newSection("", into).children)
	case kind == reflect.Slice && n.IsList():
		into.Set(reflect.MakeSlice(into.Type(), len(n.Children), len(n.Children)))
		return n.decodeItems(into.Index)
	case kind == reflect.Array && n.IsList() && len(n.Children) == into.Len():
		return n.decodeItems(into.Index)
	case kind == reflect.Map && n.IsTable():
		return n.decodeEntries(into)
	}
	if err := decode(into, n.Value); err != nil {
		return n.Errorf("%v", err)
	}
	return nil
}

func (n *Node) decodeItems(item func(int) reflect.Value) error {
	for i, child := range n.Children {
		if err := child.Decode(item(i)); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) decodeEntries(into reflect.Value) error {
	into.Set(reflect.MakeMap(into.Type()))
	for _, child := range n.Children {
		name, item := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		if err := decode(name, child.Key); err != nil {
			return child.Errorf("the key %v", err)
		}
		if err := child.Decode(item); err != nil {
			return err
		}
		into.SetMapIndex(name, item)
	}
	return nil
}

func (n *Node) decodeFields(fields []*key) error {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.name
	}
	switch {
	case len(fields) == 0 && (!n.IsTable() || len(n.Children) > 0):
		return n.Errorf("has no fields that a file can set")
	case n.IsTable():
	case len(fields) == 1:
		return n.Decode(fields[0].field)
	case !n.IsList():
		return n.MustBe("a table or list of " + strings.Join(names, ", "))
	case len(n.Children) != len(fields):
		return n.Errorf("must have %d items (%s), not %d", len(fields), strings.Join(names, ", "), len(n.Children))
	default:
		return n.decodeItems(func(i int) reflect.Value { return fields[i].field })
	}
	setBy := make([]*Node, len(fields))
	for _, child := range n.Children {
		i := slices.IndexFunc(names, func(name string) bool { return Fold(name) == Fold(child.Key) })
		if i < 0 {
			return child.Errorf("unknown field; the nearest is %s", suggest.Nearest(child.Key, names))
		}
		if setBy[i] != nil {
			return child.Errorf("is also set at %s", setBy[i].Place())
		}
		setBy[i] = child
		if err := child.Decode(fields[i].field); err != nil {
			return err
		}
	}
	return nil
}
