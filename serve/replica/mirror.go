package replica

import (
	"bytes"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

// A mirror holds the encoded values of one shared component or resource as last
// published. A value is encoded once however many clients get it, and one that
// a system wrote without changing it is not sent.
type mirror struct {
	component int
	visible   Rule
	// scan calls put for each value written since the last scan, and returns how
	// many entities have the component.
	scan func() (int, error)
	has  func(*ecs.World, ecs.Entity) bool

	values  []mirrored
	places  []int32 // by entity index: a place in values, plus one
	scratch []byte

	// What the last refresh found, as entity indices.
	changed, removed []uint32
}

type mirrored struct {
	entity  ecs.Entity
	changed bool
	data    []byte
}

func newMirror[T any](w *ecs.World, component int, visible Rule) (*mirror, error) {
	type written struct {
		Values ecs.Read[T]
		_      ecs.Changed[T]
	}
	changes, err := ecs.NewQuery[written](w)
	if err != nil {
		return nil, err
	}
	holders, err := ecs.NewQuery[struct{ _ ecs.With[T] }](w)
	if err != nil {
		return nil, err
	}
	m := &mirror{component: component, visible: visible, has: ecs.Has[T]}
	m.scan = func() (count int, err error) {
		for span, columns := range changes.Spans() {
			for i := range columns.Values {
				if m.scratch, err = layout.Encode(m.scratch[:0], &columns.Values[i]); err != nil {
					return 0, err
				}
				m.put(span.Entity(i), m.scratch)
			}
		}
		for span := range holders.Spans() {
			count += span.Len()
		}
		return count, nil
	}
	return m, nil
}

func newResourceMirror[T any](w *ecs.World, place int) *mirror {
	m := &mirror{component: place, has: func(*ecs.World, ecs.Entity) bool { return false }}
	var value T
	m.scan = func() (count int, err error) {
		var ok bool
		if value, ok = ecs.GetResource[T](w); !ok {
			return 0, nil
		}
		if m.scratch, err = layout.Encode(m.scratch[:0], &value); err != nil {
			return 0, err
		}
		m.put(solitary, m.scratch)
		return 1, nil
	}
	return m
}

// refresh brings the mirror in line with the world.
func (m *mirror) refresh(w *ecs.World) error {
	for _, index := range m.changed {
		m.at(index).changed = false
	}
	m.changed, m.removed = m.changed[:0], m.removed[:0]
	count, err := m.scan()
	// Every holder is in the mirror now, so any surplus has lost the component.
	for i := len(m.values) - 1; err == nil && i >= 0 && len(m.values) > count; i-- {
		if !m.has(w, m.values[i].entity) {
			m.drop(i)
		}
	}
	return err
}

func (m *mirror) at(index uint32) *mirrored { return &m.values[m.places[index]-1] }

func (m *mirror) put(e ecs.Entity, data []byte) {
	index := e.Index()
	if missing := int(index) + 1 - len(m.places); missing > 0 {
		m.places = append(m.places, make([]int32, missing)...)
	}
	if m.places[index] == 0 {
		m.values = append(m.values, mirrored{})
		m.places[index] = int32(len(m.values))
	}
	if v := m.at(index); v.entity != e || !bytes.Equal(v.data, data) {
		v.entity, v.changed, v.data = e, true, append(v.data[:0], data...)
		m.changed = append(m.changed, index)
	}
}

func (m *mirror) drop(i int) {
	last, index := len(m.values)-1, m.values[i].entity.Index()
	m.places[m.values[last].entity.Index()], m.places[index] = int32(i+1), 0
	m.values[i], m.values[last] = m.values[last], mirrored{}
	m.values, m.removed = m.values[:last], append(m.removed, index)
}

func (v *mirrored) writeTo(s *wire.Section) { s.Set(v.entity.Index(), v.entity.Generation(), v.data) }

func (m *mirror) appendFull(b []byte) []byte {
	s := wire.BeginSection(b, m.component)
	for i := range m.values {
		m.values[i].writeTo(&s)
	}
	return s.End()
}

func (m *mirror) appendDelta(b []byte) []byte {
	s := wire.BeginSection(b, m.component)
	for _, index := range m.removed {
		s.Remove(index)
	}
	for _, index := range m.changed {
		m.at(index).writeTo(&s)
	}
	return s.End()
}

// appendVisible appends what turns the values that a client holds into those
// that its member may see.
func (m *mirror) appendVisible(b []byte, w *ecs.World, member ecs.Entity, held *indexSet) []byte {
	s := wire.BeginSection(b, m.component)
	for _, index := range m.removed {
		if held.put(index, false) {
			s.Remove(index)
		}
	}
	for i := range m.values {
		v := &m.values[i]
		visible := m.visible(w, member, v.entity)
		switch had := held.put(v.entity.Index(), visible); {
		case visible && (v.changed || !had):
			v.writeTo(&s)
		case had && !visible:
			s.Remove(v.entity.Index())
		}
	}
	return s.End()
}

// An indexSet has a bit for each entity index.
type indexSet []uint64

// put adds or removes an index, and reports whether it was there.
func (s *indexSet) put(index uint32, present bool) bool {
	word, bit := int(index/64), uint64(1)<<(index%64)
	if word >= len(*s) {
		if !present {
			return false
		}
		*s = append(*s, make([]uint64, word+1-len(*s))...)
	}
	was := (*s)[word]&bit != 0
	if was != present {
		(*s)[word] ^= bit
	}
	return was
}
