package layout

// Invariant: a share is applied only to an address that holds the type it was
// found in. Memory with pointers is copied through package reflect.

import (
	"encoding"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// Clone returns a copy of value whose encoding no change to the original can
// alter. Slices and maps are copied, down to 1,000 levels, and a value
// that has a codec is copied through it. Pointers and interfaces without a codec
// stay shared, as do values whose codec fails. A transient field gets its own
// slices and maps too, but no codec is called for it.
func Clone[T any](value T) T {
	if t := Of[T](); t.plain || len(t.cloner().shares) == 0 {
		return value
	}
	clone := new(T)
	*clone = value
	Column{Of[T](), unsafe.Pointer(clone), 1}.Unshare()
	return *clone
}

// Unshare replaces each value of the column with its [Clone]. For values of
// numbers and strings alone it returns at once.
func (c Column) Unshare() {
	if !c.typ.plain {
		c.typ.cloner().unshare(c.data, c.len, 0)
	}
}

// A cloner lists the parts of a type that a plain copy would share.
type cloner struct {
	shares []share
	size   uintptr
	plain  bool
}

type share struct {
	operation operation
	offset    uintptr
	typ       reflect.Type
	elem      *cloner
}

// cloners holds those made so far, which lets a type contain itself.
type cloners map[clonerKey]*cloner

type clonerKey struct {
	typ     reflect.Type
	encoded bool // false within a transient field
}

func (c cloners) of(t reflect.Type, encoded bool) *cloner {
	made, ok := c[clonerKey{t, encoded}]
	if !ok {
		made = &cloner{size: t.Size(), plain: For(t).plain}
		c[clonerKey{t, encoded}] = made
		made.shares = c.find(nil, t, 0, encoded)
	}
	return made
}

func (c cloners) find(shares []share, t reflect.Type, offset uintptr, encoded bool) []share {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		// It never changes, and its codec would lose the zone's name and rules.
	case encoded && usesCodec(t) && hasDecoder(t):
		return append(shares, share{codec, offset, t, nil})
	case kind == reflect.Struct:
		for field := range t.Fields() {
			shares = c.find(shares, field.Type, offset+field.Offset, encoded && !transient(field))
		}
	case kind == reflect.Array && len(c.find(nil, t.Elem(), 0, encoded)) > 0:
		return append(shares, share{arrayContent, offset, t, c.of(t.Elem(), encoded)})
	case kind == reflect.Slice:
		return append(shares, share{sliceContent, offset, t, c.of(t.Elem(), encoded)})
	case kind == reflect.Map:
		return append(shares, share{mapEntries, offset, t, c.of(t.Elem(), encoded)})
	}
	return shares
}

func (c *cloner) unshare(base unsafe.Pointer, n, depth int) {
	if len(c.shares) == 0 || c.size == 0 || depth > maxDepth {
		return
	}
	for i := range uintptr(n) {
		for j := range c.shares {
			s := &c.shares[j]
			switch p := unsafe.Add(base, i*c.size+s.offset); s.operation {
			case arrayContent:
				s.elem.unshare(p, s.typ.Len(), depth)
			case sliceContent:
				s.cloneSlice(p, depth+1)
			case mapEntries:
				s.cloneMap(reflect.NewAt(s.typ, p).Elem(), depth+1)
			default:
				cloneMarshaled(reflect.NewAt(s.typ, p))
			}
		}
	}
}

func (s *share) cloneSlice(p unsafe.Pointer, depth int) {
	slice := (*memory.Slice)(p)
	switch old := *slice; {
	case old.Len == 0:
		slice.Cap = 0
	case s.elem.plain:
		// Appending rounds up to a size class, and all of those are aligned.
		clone := slices.Clone(unsafe.Slice((*byte)(old.Data), uintptr(old.Len)*s.elem.size))
		slice.Data, slice.Cap = unsafe.Pointer(unsafe.SliceData(clone)), old.Len
	default:
		base := makeSlice(s.typ, p, old.Len, s.elem.size, false)
		reflect.Copy(reflect.NewAt(s.typ, p).Elem(), reflect.SliceAt(s.typ.Elem(), old.Data, old.Len))
		s.elem.unshare(base, old.Len, depth)
	}
}

func (s *share) cloneMap(m reflect.Value, depth int) {
	if m.IsNil() {
		return
	}
	clone := reflect.MakeMapWithSize(s.typ, m.Len())
	key, elem := reflect.New(s.typ.Key()).Elem(), reflect.New(s.typ.Elem())
	for it := m.MapRange(); it.Next(); {
		key.SetIterKey(it)
		elem.Elem().SetIterValue(it)
		s.elem.unshare(elem.UnsafePointer(), 1, depth)
		clone.SetMapIndex(key, elem.Elem())
	}
	m.Set(clone)
}

// cloneMarshaled leaves a codec's failure for Encode or Decode to report.
func cloneMarshaled(address reflect.Value) {
	value := address.Elem()
	if value.Kind() == reflect.Pointer {
		if address = value; value.IsNil() {
			return
		}
	}
	marshaler, _ := reflect.TypeAssert[encoding.BinaryMarshaler](address)
	if data, err := marshaler.MarshalBinary(); err == nil {
		_ = unmarshal(value, data, false)
	}
}
