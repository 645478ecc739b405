package inspector

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/atoll/atoll/layout"
)

// A leaf is one number or text within a value.
type leaf struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

const (
	maxLeafText = 200 // bytes
	maxNesting  = 16
)

// walker spells out the start of a value. Unlike an encoding, that costs the
// same for a value of any size, and works for any type. It follows no pointer
// and enters no transient field, since other goroutines may be using those.
type walker struct {
	leaves []leaf
	room   int
	cut    bool
}

func valueOf(column layout.Column) reflect.Value {
	return reflect.NewAt(column.Type().Go(), column.Pointer()).Elem()
}

// leavesOf returns at most limit leaves, and whether the value has more.
func leavesOf(column layout.Column, limit int) (leaves []leaf, cut bool) {
	w := walker{room: limit}
	w.walk("", valueOf(column), 0)
	return w.leaves, w.cut
}

func (w *walker) add(path, text string) {
	if w.cut = w.cut || len(w.leaves) == w.room; !w.cut {
		w.leaves = append(w.leaves, leaf{clip(path, maxLeafText), clip(text, maxLeafText)})
	}
}

func (w *walker) walk(path string, v reflect.Value, depth int) {
	if text, ok := textOf(v); ok {
		w.add(path, text)
		return
	}
	before := len(w.leaves)
	switch kind := v.Kind(); {
	case depth == maxNesting:
		w.add(path, "…")
	case kind == reflect.Struct:
		w.walkFields(path, v, depth+1)
	case kind == reflect.Map:
		w.walkEntries(path, v, depth+1)
	default:
		for i := 0; i < v.Len() && !w.cut; i++ {
			w.walk(path+"["+strconv.Itoa(i)+"]", v.Index(i), depth+1)
		}
	}
	// Every part gives a leaf, so the limit on leaves bounds the walk too.
	if len(w.leaves) == before && path != "" {
		w.add(path, "empty")
	}
}

func (w *walker) walkFields(path string, v reflect.Value, depth int) {
	for field, value := range v.Fields() {
		switch {
		case w.cut:
			return
		case field.Name == "_":
		case field.Tag.Get("atoll") == "transient":
			w.add(join(path, field.Name), "transient")
		case field.Anonymous && v.NumField() == 1:
			w.walk(path, value, depth)
		default:
			w.walk(join(path, field.Name), value, depth)
		}
	}
}

func (w *walker) walkEntries(path string, v reflect.Value, depth int) {
	// To find the first keys of a large map would take a look at all.
	if v.Len() > w.room {
		w.add(path, fmt.Sprint(v.Len(), " entries"))
		return
	}
	type entry struct {
		key   string
		value reflect.Value
	}
	var entries []entry
	for key, value := range v.Seq2() {
		parts := walker{room: 4}
		parts.walk("", key, depth)
		texts := make([]string, len(parts.leaves))
		for i, part := range parts.leaves {
			texts[i] = part.Text
		}
		entries = append(entries, entry{fmt.Sprint(texts), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	for _, e := range entries {
		if !w.cut {
			w.walk(path+e.key, e.value, depth)
		}
	}
}

var (
	stringer  = reflect.TypeFor[fmt.Stringer]()
	marshaler = reflect.TypeFor[encoding.BinaryMarshaler]()
)

// textOf spells a value that has no parts to show.
func textOf(v reflect.Value) (text string, ok bool) {
	kind, t := v.Kind(), v.Type()
	printable := v.CanInterface() && t.Implements(stringer)
	switch {
	case kind == reflect.String:
		return strconv.Quote(clip(v.String(), maxLeafText)), true
	case v.CanInt() || v.CanUint() || v.CanFloat() || v.CanComplex() || kind == reflect.Bool:
		return fmt.Sprint(v), true // With the names of constants, and of entities.
	case kind != reflect.Struct && kind != reflect.Array && kind != reflect.Slice && kind != reflect.Map:
		if v.IsNil() {
			return "nil", true
		}
		return t.String(), true
	case !reflect.PointerTo(t).Implements(marshaler):
		return "", false
	case printable && kind == reflect.Struct: // Such as a time.
		return fmt.Sprint(v), true
	default: // What lies behind a codec is the type's own business.
		return t.String(), true
	}
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
