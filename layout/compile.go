package layout

import (
	"encoding"
	"fmt"
	"reflect"
)

// An encoder is a type flattened into the steps that encode one value.
type encoder struct {
	steps []step
	// fixed is the length of every encoding, if all steps are runs, or else zero.
	fixed uintptr
	err   error // worded to follow the name of the type
}

type operation uint8

const (
	rawBytes operation = iota
	float32Run
	float64Run
	stringContent
	sliceContent
	arrayContent
	mapEntries
	codec
)

type step struct {
	operation    operation
	offset, size uintptr
	typ          reflect.Type
	key, elem    *encoder
}

// compiler holds the encoders made so far, which lets a type contain itself.
type compiler map[reflect.Type]*encoder

func compile(t reflect.Type) *encoder { return compiler{}.encoder(t) }

func (c compiler) encoder(t reflect.Type) *encoder {
	e, ok := c[t]
	if !ok {
		e = &encoder{}
		c[t] = e
		e.steps, e.err = c.flatten(nil, t, 0)
		e.fixed = fixedSize(e.steps)
	}
	return e
}

func fixedSize(steps []step) (size uintptr) {
	for _, s := range steps {
		if s.operation > float64Run {
			return 0
		}
		size += s.size
	}
	return size
}

// flatten appends the steps for a value of t at offset. Walking is preferred
// to a codec, which may have been promoted from just one embedded field.
func (c compiler) flatten(steps []step, t reflect.Type, offset uintptr) ([]step, error) {
	own, err := c.walk(t, offset)
	if err != nil {
		if !hasCodec(t) {
			return nil, err
		}
		own = []step{{operation: codec, offset: offset, typ: t}}
	}
	for _, s := range own {
		if n := len(steps) - 1; n >= 0 && s.operation <= float64Run &&
			steps[n].operation == s.operation && steps[n].offset+steps[n].size == s.offset {
			steps[n].size += s.size
		} else {
			steps = append(steps, s)
		}
	}
	return steps, nil
}

func (c compiler) walk(t reflect.Type, offset uintptr) ([]step, error) {
	s := step{offset: offset, size: t.Size(), typ: t}
	switch t.Kind() {
	case reflect.Float32, reflect.Complex64:
		s.operation = float32Run
	case reflect.Float64, reflect.Complex128:
		s.operation = float64Run
	case reflect.String:
		s.operation = stringContent
	case reflect.Struct:
		return c.walkFields(t, offset)
	case reflect.Slice:
		s.operation, s.elem = sliceContent, c.encoder(t.Elem())
	case reflect.Array:
		s.operation, s.elem = arrayContent, c.encoder(t.Elem())
		if run, ok := s.elem.oneRun(t.Elem()); ok {
			s.operation = run
		}
	case reflect.Map:
		s.operation, s.key, s.elem = mapEntries, c.encoder(t.Key()), c.encoder(t.Elem())
		if s.key.err != nil {
			return nil, s.key.err
		}
	case reflect.Pointer, reflect.UnsafePointer, reflect.Uintptr, reflect.Interface, reflect.Func, reflect.Chan:
		return nil, fmt.Errorf(" holds a %s, whose address differs from run to run; "+
			"tag the field `atoll:\"transient\"` or give its type a MarshalBinary method", t)
	default:
	}
	if s.elem != nil && s.elem.err != nil {
		return nil, s.elem.err
	}
	return []step{s}, nil
}

func (c compiler) walkFields(t reflect.Type, offset uintptr) (steps []step, err error) {
	for field := range t.Fields() {
		if field.Name == "_" || transient(field) {
			continue
		}
		if steps, err = c.flatten(steps, field.Type, offset+field.Offset); err != nil {
			return nil, fmt.Errorf(".%s%w", field.Name, err)
		}
	}
	return steps, nil
}

// oneRun reports whether values of t are numbers of one sort with no gaps.
func (e *encoder) oneRun(t reflect.Type) (operation, bool) {
	if len(e.steps) != 1 {
		return 0, false
	}
	s := e.steps[0]
	return s.operation, s.operation <= float64Run && s.size == t.Size()
}

func transient(field reflect.StructField) bool { return field.Tag.Get("atoll") == "transient" }

func hasCodec(t reflect.Type) bool {
	marshaler := reflect.TypeFor[encoding.BinaryMarshaler]()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous && (field.Type.Implements(marshaler) || reflect.PointerTo(field.Type).Implements(marshaler)) {
				return false
			}
		}
	}
	return reflect.PointerTo(t).Implements(marshaler)
}
