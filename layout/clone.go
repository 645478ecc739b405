package layout

import (
	"reflect"
	"unsafe"
)

// Clone returns a copy of value that shares no slice or map with it, down to
// [MaxDepth] levels. What pointers and interfaces refer to stays shared.
func Clone[T any](value T) T {
	if Of[T]().plain {
		return value
	}
	clone := new(T)
	*clone = value
	Column{Of[T](), unsafe.Pointer(clone), 1}.Unshare()
	return *clone
}

// Unshare replaces each value of the column with its [Clone].
func (c Column) Unshare() {
	for i := 0; i < c.len && !c.typ.plain; i++ {
		unshare(reflect.NewAt(c.typ.goType, unsafe.Add(c.data, i*c.typ.Size())).Elem(), 0)
	}
}

// unshare takes an addressable value.
func unshare(v reflect.Value, depth int) {
	if depth > MaxDepth || For(v.Type()).plain {
		return
	}
	// Going through the address makes unexported fields settable.
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			unshare(field, depth)
		}
	case kind == reflect.Array:
		unshareElements(v, depth)
	case kind == reflect.Slice && !v.IsNil():
		clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(clone, v)
		v.Set(clone)
		unshareElements(v, depth+1)
	case kind == reflect.Map && !v.IsNil():
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		elem := reflect.New(v.Type().Elem()).Elem()
		for it := v.MapRange(); it.Next(); {
			elem.SetIterValue(it)
			unshare(elem, depth+1)
			clone.SetMapIndex(it.Key(), elem)
		}
		v.Set(clone)
	}
}

func unshareElements(v reflect.Value, depth int) {
	if For(v.Type().Elem()).plain {
		return
	}
	for i := range v.Len() {
		unshare(v.Index(i), depth)
	}
}
