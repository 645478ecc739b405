package layout

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// maxWords is the most 32-bit words that a value may take on a GPU.
const maxWords = 256

// WGSLLayout is the twin of a Go type in WGSL. On the device a value is a run
// of 32-bit words with no padding, 256 at most, so a vector of three floats takes 12 bytes,
// as in Go. A shader decodes the words into the type Name.
//
//	Go                                       WGSL
//	float32; float64, which is narrowed      f32
//	int32, uint32                            i32, u32
//	int, uint, int64, uint64                 vec2<u32>, the low word first
//	a struct of X, Y, then Z and W, if any   vec2, vec3, vec4
//	a struct that is only an embedded one    as that one
//	any other struct, an array               a struct with the same names, an array
type WGSLLayout struct {
	// Name is the WGSL type.
	Name string
	// Declarations are the structs and aliases that Name needs.
	Declarations []string

	size     int
	words    []word
	decoder  string // with %s in place of each word
	verbatim bool
}

// word is 32 bits of a value.
type word struct {
	path     string // from the value, in WGSL
	offset   int    // in the Go value
	narrowed bool   // from a float64
}

// WGSL returns the twin of t in WGSL. An error names the field that has none.
func (t *Type) WGSL() (*WGSLLayout, error) {
	l := &WGSLLayout{size: t.Size()}
	name := wgslName(t.goType, "Value")
	var err error
	if l.Name, l.decoder, err = l.place(t.goType, name, "", 0); err != nil {
		return nil, refuse(CodeBadType, "%s%w", t, err)
	}
	if t.goType.PkgPath() != "" && l.Name != name {
		l.declare(fmt.Sprintf("alias %s = %s;", name, l.Name))
	}
	l.verbatim = l.Stride() == l.size && !slices.ContainsFunc(l.words, func(w word) bool { return w.narrowed })
	return l, nil
}

var notAName = regexp.MustCompile(`\W+`)

func wgslName(t reflect.Type, ifNone string) string {
	if t.Name() == "" {
		return ifNone
	}
	return strings.TrimRight(notAName.ReplaceAllString(t.Name(), "_"), "_")
}

func (l *WGSLLayout) declare(declaration string) {
	if !slices.Contains(l.Declarations, declaration) {
		l.Declarations = append(l.Declarations, declaration)
	}
}

// place adds the words of a value of type t that lies at offset, and returns
// its type and decoder. A struct with no name of its own gets the one given.
func (l *WGSLLayout) place(t reflect.Type, name, path string, offset int) (typ, decoder string, err error) {
	if len(l.words) >= maxWords {
		return "", "", fmt.Errorf("%s is past the limit of %d words for a value on a GPU", path, maxWords)
	}
	switch kind := t.Kind(); {
	case t.Size() == 0:
		return "", "", fmt.Errorf("%s is empty, so a shader has nothing to read; filter on a tag with With", path)
	case kind == reflect.Struct:
		return l.placeStruct(t, wgslName(t, name), path, offset)
	case kind == reflect.Array:
		decoders := make([]string, t.Len())
		for i := 0; i < t.Len() && err == nil; i++ {
			typ, decoders[i], err = l.place(t.Elem(), name+"_item", fmt.Sprintf("%s[%d]", path, i), offset+i*int(t.Elem().Size()))
		}
		typ = fmt.Sprintf("array<%s, %d>", typ, t.Len())
		return typ, construct(typ, decoders), err
	case kind > reflect.Float64 || t.Size() < 4:
		return "", "", fmt.Errorf("%s is a %s; on a GPU a value holds only numbers of 32 or 64 bits, in arrays and structs", path, kind)
	case t.Size() == 8 && kind != reflect.Float64:
		l.words = append(l.words, word{path + ".x", offset, false}, word{path + ".y", offset + 4, false})
		return "vec2<u32>", "vec2<u32>(%s, %s)", nil
	default:
		l.words = append(l.words, word{path, offset, kind == reflect.Float64})
		typ = scalarKind(t)[:1] + "32"
		return typ, "bitcast<" + typ + ">(%s)", nil
	}
}

func (l *WGSLLayout) placeStruct(t reflect.Type, name, path string, offset int) (typ, decoder string, err error) {
	if only := t.Field(0); t.NumField() == 1 && only.Anonymous && only.Type.Kind() == reflect.Struct {
		return l.place(only.Type, name, path, offset)
	}
	vector := isVector(t)
	var members, decoders []string
	for field := range t.Fields() {
		if field.Type.Size() == 0 || field.Name == "_" {
			continue
		}
		member := field.Name
		if vector {
			member = strings.ToLower(member)
		}
		if typ, decoder, err = l.place(field.Type, name+"_"+member, path+"."+member, offset+int(field.Offset)); err != nil {
			return "", "", err
		}
		members, decoders = append(members, member+": "+typ), append(decoders, decoder)
	}
	if vector {
		name = fmt.Sprintf("vec%d<%s>", len(members), typ)
	} else {
		l.declare(fmt.Sprintf("struct %s { %s }", name, strings.Join(members, ", ")))
	}
	return name, construct(name, decoders), nil
}

func isVector(t reflect.Type) bool {
	for i := range t.NumField() {
		if field := t.Field(i); i > 3 || field.Name != "XYZW"[i:i+1] || field.Type != t.Field(0).Type {
			return false
		}
	}
	kind := t.Field(0).Type.Kind()
	return t.NumField() > 1 && slices.Contains([]reflect.Kind{reflect.Float32, reflect.Float64, reflect.Int32, reflect.Uint32}, kind)
}

func construct(typ string, parts []string) string { return typ + "(" + strings.Join(parts, ", ") + ")" }

// Stride returns the bytes that a value takes on the device.
func (l *WGSLLayout) Stride() int { return 4 * len(l.words) }

// Verbatim reports whether a column has the same bytes on the device as in Go.
func (l *WGSLLayout) Verbatim() bool { return l.verbatim }

// Floats reports whether every word of a value is an f32.
func (l *WGSLLayout) Floats() bool { return strings.Count(l.decoder, "bitcast<f32>") == len(l.words) }

// Decode returns the WGSL expression for a value, given that for each u32 word.
func (l *WGSLLayout) Decode(word func(i int) string) string {
	words := make([]any, len(l.words))
	for i := range words {
		words[i] = word(i)
	}
	return fmt.Sprintf(l.decoder, words...)
}

// Encode returns the WGSL expression for each u32 word of a value.
func (l *WGSLLayout) Encode(value string) []string {
	words := make([]string, len(l.words))
	for i, w := range l.words {
		words[i] = "bitcast<u32>(" + value + w.path + ")"
	}
	return words
}

// Pack converts whole values from their bytes in Go to those on the device.
func (l *WGSLLayout) Pack(device, host []byte) {
	for ; len(host) > 0; host = host[l.size:] {
		for _, w := range l.words {
			bits := binary.LittleEndian.Uint32(host[w.offset:])
			if w.narrowed {
				bits = math.Float32bits(float32(math.Float64frombits(binary.LittleEndian.Uint64(host[w.offset:]))))
			}
			binary.LittleEndian.PutUint32(device, bits)
			device = device[4:]
		}
	}
}

// Unpack converts whole values from their bytes on the device to those in Go.
func (l *WGSLLayout) Unpack(host, device []byte) {
	for ; len(host) > 0; host = host[l.size:] {
		for _, w := range l.words {
			if bits := binary.LittleEndian.Uint32(device); w.narrowed {
				binary.LittleEndian.PutUint64(host[w.offset:], math.Float64bits(float64(math.Float32frombits(bits))))
			} else {
				binary.LittleEndian.PutUint32(host[w.offset:], bits)
			}
			device = device[4:]
		}
	}
}
