package layout

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A plan is the moves that read one value of a schema into a Go type, or past
// it. Decoding, converting and skipping differ only in their plans.
type plan struct {
	moves []move
	min   int     // fewest bytes read
	size  uintptr // of the Go type
	plain bool    // the Go type has no pointers
	fixed bool    // each move reads a fixed number of bytes
	err   error
}

type action uint8

const (
	// These read a fixed number of bytes.
	skipBytes action = iota
	copyBytes
	copyBools
	widenNumber

	readString
	readCodec
	readValue
	readArray
	readSlice
	readMap
)

type move struct {
	action action
	// len is the bytes of a fixed move, or the elements of an array. For a slice
	// whose length is in the data it is -1.
	len       int
	offset    uintptr
	typ       reflect.Type // nil to check the data and store nothing
	from, to  reflect.Kind
	key, elem *plan
	field     string // path from the start of the plan, for errors
}

type planKey struct {
	from *node
	to   reflect.Type
}

// A planner holds the plans made so far, which lets a type contain itself.
type planner struct {
	rules
	plans map[planKey]*plan
	paths map[*node]string // of the nodes that a reference may lead back to
}

func newPlanner(changes FieldChanges) *planner {
	return &planner{newRules(changes), map[planKey]*plan{}, map[*node]string{}}
}

// plan makes a plan that skips if t is nil. Errors are worded to follow the
// name of the type.
func (p *planner) plan(from *node, t reflect.Type, path string) (*plan, error) {
	if from.kind == referenceKind {
		from, path = from.elem, p.paths[from.elem]
	}
	made, ok := p.plans[planKey{from, t}]
	if !ok {
		made = &plan{min: from.min}
		if t != nil {
			made.size, made.plain = t.Size(), For(t).plain
		}
		p.plans[planKey{from, t}] = made
		var moves []move
		moves, made.err = p.appendMoves(nil, from, t, site{path: path})
		made.moves = merge(moves)
		made.fixed = !slices.ContainsFunc(made.moves, func(m move) bool { return m.action > widenNumber })
	}
	return made, made.err
}

// A site is where a part of a value lies.
type site struct {
	path   string  // from the root of the schema, for rules
	field  string  // from the start of the plan, for errors
	offset uintptr // likewise
}

// appendMoves appends the moves for one part of a value.
func (p *planner) appendMoves(all []move, from *node, t reflect.Type, at site) (_ []move, err error) {
	m := move{typ: t, len: from.min, offset: at.offset, field: at.field, from: from.kind, to: from.kind}
	if t != nil {
		m.to, p.paths[from] = encodedKind(t), at.path
	} else if from.min == 0 {
		return all, nil
	}
	switch {
	case from.kind == referenceKind:
		// Copying its moves here could take exponential room.
		m.action = readValue
		m.elem, err = p.plan(from, t, at.path)
	case widens(m.from, m.to):
		if m.action = widenNumber; m.from == reflect.Complex64 {
			m.from, m.to, m.len = reflect.Float32, reflect.Float64, 4
			all = append(all, m)
			m.offset += 8
		}
	case from.kind == reflect.Array && m.to == reflect.Slice:
		err = p.elements(&m, from, at.path)
	case m.from != m.to, t != nil && from.kind == reflect.Array && t.Len() < from.len:
		err = cannotHold(from, t, at.path)
	case from.kind == reflect.Struct:
		return p.appendFields(all, from, t, at)
	case from.elem != nil:
		err = p.elements(&m, from, at.path)
	case from.kind == reflect.String:
		m.action = readString
	case from.kind == codecKind:
		m.action = readCodec
	case from.kind == reflect.Bool:
		m.action = copyBools
	case t != nil:
		m.action = copyBytes
	}
	return append(all, m), err
}

func cannotHold(from *node, t reflect.Type, path string) error {
	advice := "convert the old values with an upgrade"
	if path != "" {
		advice += fmt.Sprintf(", or list %q in Dropped to let them go", path[1:])
	}
	return fmt.Errorf(" was saved as %s, which %s cannot hold without loss; %s", from, t, advice)
}

func (p *planner) appendFields(all []move, from *node, t reflect.Type, at site) ([]move, error) {
	places := make([]member, len(from.fields))
	if t != nil {
		places = p.match(from, t, at.path)
	}
	for i, field := range from.fields {
		inner := site{field: shorten(at.field + "." + field.name), offset: at.offset + places[i].offset}
		if t != nil {
			inner.path = at.path + "." + field.name
		}
		more, err := p.appendMoves(all, field.node, places[i].typ, inner)
		if t != nil && places[i].typ == nil && !p.mayDrop(inner.path) {
			err = fmt.Errorf(" was saved, but no field is left for it; "+
				"give %q its new name in Renamed, or list it in Dropped to let its data go", inner.path[1:])
		}
		if err != nil && p.mayDrop(inner.path) {
			more, err = p.appendMoves(all, field.node, nil, inner)
		}
		if err != nil {
			return nil, fmt.Errorf(".%s%w", field.name, err)
		}
		all = more
	}
	return all, nil
}

// shorten cuts the middle out of a path that is too long to read.
func shorten(path string) string {
	const half = 80
	if len(path) <= 2*half+len("…") {
		return path
	}
	return strings.ToValidUTF8(path[:half]+"…"+path[len(path)-half:], "")
}

// elements plans an array, slice or map.
func (p *planner) elements(m *move, from *node, path string) (err error) {
	var key, elem reflect.Type
	if m.typ != nil {
		if elem = m.typ.Elem(); m.to == reflect.Map {
			key = m.typ.Key()
		}
	}
	if m.elem, err = p.plan(from.elem, elem, path); err != nil {
		return err
	}
	if m.len = from.len; from.kind != reflect.Array {
		m.len = -1
	}
	switch m.to {
	case reflect.Map:
		m.action = readMap
		m.key, err = p.plan(from.key, key, path)
	case reflect.Slice:
		// A few bytes could ask for any amount of memory.
		if m.action = readSlice; m.elem.min == 0 && m.elem.size > 0 {
			err = errors.New(" is a slice of whose elements nothing is saved; tag the field `atoll:\"transient\"`")
		}
	default:
		m.action = readArray
		if run, ok := m.elem.oneRun(); ok {
			m.action, m.len, m.typ = run.action, from.min, run.typ
		}
	}
	return err
}

// oneRun returns the one move that serves any number of consecutive values.
func (p *plan) oneRun() (*move, bool) {
	if len(p.moves) != 1 {
		return nil, false
	}
	m := &p.moves[0]
	return m, m.action <= copyBools && (m.typ == nil || uintptr(m.len) == p.size)
}

// merge joins neighbouring moves that copy, or skip.
func merge(moves []move) []move {
	merged := moves[:0]
	for _, m := range moves {
		if n := len(merged) - 1; n >= 0 && merged[n].action == m.action &&
			(m.action == skipBytes || m.action == copyBytes && merged[n].offset+uintptr(merged[n].len) == m.offset) {
			merged[n].len += m.len
			for !strings.HasPrefix(m.field+".", merged[n].field+".") && merged[n].field != "" {
				merged[n].field = merged[n].field[:max(0, strings.LastIndexByte(merged[n].field, '.'))]
			}
		} else {
			merged = append(merged, m)
		}
	}
	return slices.Clone(merged)
}
