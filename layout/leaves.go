package layout

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Leaves visits the parts of the value at the start of data in order, and
// returns what follows. It visits nothing if the value is damaged.
//
// Paths read as in Go: ".Pos.X", ".Items[2].Name", `.Stock["ore"]`, and "" for a
// value without parts. A slice or map starts with its length, at ".Items.len".
// Floats read back exactly, strings are quoted, and a codec's bytes are in hex.
// So values that differ have a first visit that differs.
func (s *Schema) Leaves(data []byte, visit func(path, text string)) (rest []byte, err error) {
	if rest, err = s.Skip(data); err == nil {
		r := reader{data, len(data)}
		r.leaves(s.root, nil, visit)
	}
	return rest, err
}

// leaves takes data that has been checked.
func (r *reader) leaves(n *node, path []byte, visit func(path, text string)) {
	if n.min == 0 {
		return
	}
	count := n.len
	if n.kind == reflect.Slice || n.kind == reflect.Map {
		count, _ = r.length()
		visit(string(path)+".len", strconv.Itoa(count))
	}
	switch n.kind {
	case referenceKind:
		r.leaves(n.elem, path, visit)
	case reflect.Struct:
		for _, field := range n.fields {
			r.leaves(field.node, append(append(path, '.'), field.name...), visit)
		}
	case reflect.Array, reflect.Slice:
		for i := 0; i < count && n.elem.min > 0; i++ {
			r.leaves(n.elem, append(strconv.AppendInt(append(path, '['), int64(i), 10), ']'), visit)
		}
	case reflect.Map:
		for range count {
			var key []string
			r.leaves(n.key, nil, func(_, text string) { key = append(key, text) })
			entry := fmt.Appendf(path, "[%s]", strings.Join(key, ", "))
			if n.elem.min == 0 {
				visit(string(entry), "{}")
			}
			r.leaves(n.elem, entry, visit)
		}
	default:
		visit(string(path), r.scalar(n))
	}
}

func (r *reader) scalar(n *node) string {
	if n.kind == reflect.String {
		text, _ := r.text()
		return strconv.Quote(string(text))
	}
	if n.kind == codecKind {
		data, isNil, _ := r.marshaled()
		if isNil {
			return "nil"
		}
		return "0x" + hex.EncodeToString(data)
	}
	var padded [16]byte
	data, _ := r.take(n.min)
	copy(padded[:], data)
	low, high := binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
	switch n.kind {
	case reflect.Bool:
		return strconv.FormatBool(low == 1)
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		unused := 64 - 8*n.min
		return strconv.FormatInt(int64(low)<<unused>>unused, 10)
	case reflect.Float32:
		return fmt.Sprint(math.Float32frombits(uint32(low)))
	case reflect.Float64:
		return fmt.Sprint(math.Float64frombits(low))
	case reflect.Complex64:
		return fmt.Sprint(complex(math.Float32frombits(uint32(low)), math.Float32frombits(uint32(low>>32))))
	case reflect.Complex128:
		return fmt.Sprint(complex(math.Float64frombits(low), math.Float64frombits(high)))
	default:
		return strconv.FormatUint(low, 10)
	}
}
