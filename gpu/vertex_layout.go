package gpu

import (
	"fmt"
	"reflect"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// VertexLayout says where the attributes lie in one vertex buffer.
type VertexLayout struct {
	stride      int
	perInstance bool
	attributes  []wgpu.VertexAttribute // Without their locations.
}

// VertexLayoutOf derives the layout of a buffer of V.
//
// A number is an attribute, and so is an array or struct of two to four numbers
// of one type, such as linalg.Vec3. Any other array or struct gives those of its
// parts in order, so a linalg.Mat4 gives four. The numbers are float32, or
// integers of 32, 16 or 8 bits. The last two come in ones, twos or fours.
//
// A field with the tag vertex:"normalized" holds small integers that a shader
// sees as floats from 0 or -1 to 1. One with vertex:"-", or named _, is left out.
func VertexLayoutOf[V any]() (VertexLayout, error) {
	t := reflect.TypeFor[V]()
	l := VertexLayout{stride: int(t.Size())}
	err := l.add(t, t.String(), 0, false)
	switch {
	case err != nil:
		return VertexLayout{}, failure(CodeMisuse, "vertex layout: %v", err)
	case !onlyNumbers(t) || len(l.attributes) == 0:
		return VertexLayout{}, failure(CodeMisuse, "vertex layout: %v must hold an attribute, and nothing but numbers", t)
	case l.stride%4 != 0:
		return VertexLayout{}, failure(CodeMisuse, "vertex layout: %v has %d bytes; pad it to a multiple of 4", t, l.stride)
	}
	return l, nil
}

// PerInstance returns the layout with one element for each instance, in place
// of each vertex.
func (l VertexLayout) PerInstance() VertexLayout {
	l.perInstance = true
	return l
}

// maxAttributes is past the limit of every device.
const maxAttributes = 64

func (l *VertexLayout) add(t reflect.Type, path string, offset uintptr, normalized bool) error {
	if number, count := vectorOf(t); count > 0 {
		return l.addVector(number, count, path, offset, normalized)
	}
	if t.Kind() == reflect.Array {
		for i := range t.Len() {
			if err := l.add(t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+uintptr(i)*t.Elem().Size(), normalized); err != nil {
				return err
			}
		}
		return nil
	}
	for field := range t.Fields() {
		tag, path := field.Tag.Get("vertex"), path+"."+field.Name
		if tag == "-" || field.Name == "_" {
			continue
		}
		if tag != "" && tag != "normalized" {
			return fmt.Errorf(`%s has the tag %q, which is neither "normalized" nor "-"`, path, tag)
		}
		if err := l.add(field.Type, path, offset+field.Offset, normalized || tag != ""); err != nil {
			return err
		}
	}
	return nil
}

// vectorOf returns what t holds if it is one attribute, and else a count of 0.
func vectorOf(t reflect.Type) (number reflect.Type, count int) {
	compound := func(t reflect.Type) bool { return t.Kind() == reflect.Array || t.Kind() == reflect.Struct }
	switch t.Kind() {
	case reflect.Array:
		number, count = t.Elem(), t.Len()
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" || field.Tag.Get("vertex") != "" || (count > 0 && field.Type != number) {
				return nil, 0
			}
			number, count = field.Type, count+1
		}
	default:
		return t, 1
	}
	if count == 0 || count > 4 || compound(number) {
		return nil, 0
	}
	return number, count
}

// vertexFormats has the format of one number. Those of its vectors follow it.
var vertexFormats = map[reflect.Kind]struct{ plain, normalized uint32 }{
	reflect.Uint8:   {wgpu.VertexFormatUint8, wgpu.VertexFormatUnorm8},
	reflect.Int8:    {wgpu.VertexFormatSint8, wgpu.VertexFormatSnorm8},
	reflect.Uint16:  {wgpu.VertexFormatUint16, wgpu.VertexFormatUnorm16},
	reflect.Int16:   {wgpu.VertexFormatSint16, wgpu.VertexFormatSnorm16},
	reflect.Uint32:  {plain: wgpu.VertexFormatUint32},
	reflect.Int32:   {plain: wgpu.VertexFormatSint32},
	reflect.Float32: {plain: wgpu.VertexFormatFloat32},
}

func (l *VertexLayout) addVector(number reflect.Type, count int, path string, offset uintptr, normalized bool) error {
	formats, known := vertexFormats[number.Kind()]
	small, alignment := number.Size() < 4, min(4, number.Size()*uintptr(count))
	switch {
	case !known:
		return fmt.Errorf("%s holds %v, but a vertex takes float32 and integers of 8, 16 or 32 bits", path, number)
	case normalized && !small:
		return fmt.Errorf("%s holds %v, but only integers of 8 or 16 bits are normalized", path, number)
	case small && count == 3:
		return fmt.Errorf("%s holds three %v; add a fourth", path, number)
	case offset%alignment != 0:
		return fmt.Errorf("%s lies at byte %d; pad it to a multiple of %d", path, offset, alignment)
	case len(l.attributes) == maxAttributes:
		return fmt.Errorf("%s is past the limit of %d attributes", path, maxAttributes)
	}
	format, step := formats.plain, count-1
	if normalized {
		format = formats.normalized
	}
	if small {
		step = count / 2
	}
	l.attributes = append(l.attributes, wgpu.VertexAttribute{Format: format + uint32(step), Offset: uint64(offset)})
	return nil
}
