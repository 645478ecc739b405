package layout

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"math"
	"reflect"
)

// Limits of a [Schema].
const (
	// maxSchemaBytes is the length of its longest JSON.
	maxSchemaBytes = 256 << 10
	// maxSchemaDepth is how deeply its structs, arrays, slices and maps may nest.
	maxSchemaDepth = 64

	maxMinSize   = math.MaxInt32
	maxNameBytes = 256
)

// Schema says how the bytes of [Encode] are built for one type, so that they
// can be read without that type. It comes from [Type.Schema] or from JSON, whose
// form the package documentation gives.
type Schema struct {
	root *node
	text string // canonical JSON
	skip *plan
}

// A node is one type within a schema. Nodes form a tree, but for references.
type node struct {
	// kind is Interface for a codec, and Pointer for a reference to elem, which
	// is a node around this one.
	kind      reflect.Kind
	len       int
	key, elem *node
	fields    []nodeField
	min       int // fewest bytes of a value
}

type nodeField struct {
	name string
	*node
}

const (
	codecKind     = reflect.Interface
	referenceKind = reflect.Pointer

	unmeasured = -1
	measuring  = -2
)

// scalars has the types that are a name in JSON.
var scalars = map[string]node{
	"bool": {kind: reflect.Bool, min: 1}, "string": {kind: reflect.String, min: 1}, "codec": {kind: codecKind, min: 1},
	"int8": {kind: reflect.Int8, min: 1}, "uint8": {kind: reflect.Uint8, min: 1},
	"int16": {kind: reflect.Int16, min: 2}, "uint16": {kind: reflect.Uint16, min: 2},
	"int32": {kind: reflect.Int32, min: 4}, "uint32": {kind: reflect.Uint32, min: 4},
	"int64": {kind: reflect.Int64, min: 8}, "uint64": {kind: reflect.Uint64, min: 8},
	"float32": {kind: reflect.Float32, min: 4}, "complex64": {kind: reflect.Complex64, min: 8},
	"float64": {kind: reflect.Float64, min: 8}, "complex128": {kind: reflect.Complex128, min: 16},
}

func errNoSchema() error { return refuse(CodeBadData, "the schema is missing") }

func (s *Schema) missing() bool { return s == nil || s.root == nil }

// Equal reports whether both schemas have the same fields, in the same order
// and of the same kinds.
func (s *Schema) Equal(other *Schema) bool { return s.String() == other.String() }

// MinSize returns the fewest bytes that one value takes. It may be zero.
func (s *Schema) MinSize() int {
	if s.missing() {
		return 0
	}
	return s.root.min
}

// String returns the schema's JSON.
func (s *Schema) String() string {
	if s.missing() {
		return "null"
	}
	return s.text
}

// MarshalJSON returns the same bytes for equal schemas.
func (s Schema) MarshalJSON() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalJSON reads a schema from untrusted text, and checks it.
func (s *Schema) UnmarshalJSON(text []byte) error {
	if len(text) > maxSchemaBytes {
		return refuse(CodeBadData, "a schema of %d bytes is past the limit of %d", len(text), maxSchemaBytes)
	}
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return refuse(CodeBadData, "schema: %w", err)
	}
	parsed, err := newSchema(tree)
	if err != nil {
		return refuse(CodeBadData, "schema%w", err)
	}
	*s = *parsed
	return nil
}

var (
	errSchemaDeep = fmt.Errorf(" nests more than %d types", maxSchemaDepth)
	errSchemaLong = fmt.Errorf(" needs a schema of more than %d bytes", maxSchemaBytes)
)

// newSchema takes JSON as package json gives it.
func newSchema(tree any) (*Schema, error) {
	var p schemaParser
	root, err := p.parse(tree)
	if err != nil {
		return nil, err
	}
	for _, n := range p.all {
		if err := n.measure(); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(tree)
	if err != nil || len(text) > maxSchemaBytes {
		return nil, errSchemaLong
	}
	skip, err := newPlanner(FieldChanges{}).plan(root, nil, "")
	return &Schema{root, string(text), skip}, err
}

type schemaParser struct{ around, all []*node }

func (p *schemaParser) parse(tree any) (n *node, err error) {
	if name, ok := tree.(string); ok {
		scalar, ok := scalars[name]
		if !ok {
			return nil, fmt.Errorf(" has the unknown type %.40q", name)
		}
		return &scalar, nil
	}
	list, _ := tree.([]any)
	if len(list) == 0 {
		return nil, errors.New(" has a type that is neither a name nor a list")
	}
	around := p.around
	if len(around) >= maxSchemaDepth {
		return nil, errSchemaDeep
	}
	n = &node{min: unmeasured}
	p.around, p.all = append(p.around, n), append(p.all, n)
	switch head, _ := list[0].(string); {
	case head == "struct" && len(list)%2 == 1:
		n.kind = reflect.Struct
		n.fields, err = p.parseFields(list[1:])
	case head == "array" && len(list) == 3 && whole(list[1]) >= 0:
		n.kind, n.len = reflect.Array, whole(list[1])
		n.elem, err = p.parse(list[2])
	case head == "slice" && len(list) == 2:
		n.kind, n.min = reflect.Slice, 1
		n.elem, err = p.parse(list[1])
	case head == "map" && len(list) == 3:
		n.kind, n.min = reflect.Map, 1
		if n.key, err = p.parse(list[1]); err == nil {
			n.elem, err = p.parse(list[2])
		}
	case head == "ref" && len(list) == 2 && whole(list[1]) >= 1 && whole(list[1]) <= len(around):
		n.kind, n.elem = referenceKind, around[len(around)-whole(list[1])]
	default:
		err = fmt.Errorf(" has an unknown or malformed type %.40q", head)
	}
	p.around = around
	return n, err
}

func (p *schemaParser) parseFields(list []any) (fields []nodeField, err error) {
	seen := map[string]bool{}
	for ; len(list) > 0; list = list[2:] {
		name, _ := list[0].(string)
		if !token.IsIdentifier(name) || seen[name] || len(name) > maxNameBytes {
			return nil, fmt.Errorf(" has a field name that is repeated, too long or no identifier: %.40q", name)
		}
		seen[name] = true
		n, err := p.parse(list[1])
		if err != nil {
			return nil, fmt.Errorf(".%.40s%w", name, err)
		}
		fields = append(fields, nodeField{name, n})
	}
	return fields, nil
}

// whole returns a JSON number that is a count, and -1 for anything else.
func whole(value any) int {
	if f, ok := value.(float64); ok && !math.Signbit(f) && f <= maxMinSize && f == math.Trunc(f) {
		return int(f)
	}
	return -1
}

// measure sets min.
func (n *node) measure() error {
	if n.min == measuring {
		return errors.New(" contains itself other than through a slice or map")
	}
	if n.min != unmeasured {
		return nil
	}
	n.min = measuring
	size := 0
	for _, field := range n.fields {
		if err := field.measure(); err != nil {
			return err
		}
		size += field.min
	}
	if n.elem != nil {
		if err := n.elem.measure(); err != nil {
			return err
		}
		if size = n.elem.min; n.kind == reflect.Array {
			size *= n.len
		}
	}
	if size > maxMinSize {
		return fmt.Errorf(" has values of more than %d bytes", maxMinSize)
	}
	n.min = size
	return nil
}

// String names the kind for an error.
func (n *node) String() string {
	switch n.kind {
	case codecKind:
		return "a codec's bytes"
	case reflect.Array:
		return fmt.Sprintf("an array of %d", n.len)
	case reflect.Struct, reflect.Slice, reflect.Map:
		return "a " + n.kind.String()
	default:
		return n.kind.String()
	}
}
