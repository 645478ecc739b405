package ecs

import (
	"encoding/binary"
	"encoding/hex"
	"iter"
	"maps"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/atoll/atoll/layout"
)

// Checksum is a 128-bit XXH3 hash of a world's state.
type Checksum [16]byte

// String returns the checksum in hex.
func (c Checksum) String() string { return hex.EncodeToString(c[:]) }

// Checksum hashes the tick count, every entity and component, the free slots,
// unread messages, resources and events. Values are hashed as [layout.Encode]
// gives them, so a type with no encoding is an error that names its field. A
// world that has halted has no checksum.
func (w *World) Checksum() (Checksum, error) {
	if w.failure == nil {
		w.readable()
		w.acquireAll()
	}
	if w.failure != nil {
		return Checksum{}, w.failure
	}
	if err := w.gathered(); err != nil {
		return Checksum{}, err
	}
	d := digest{hash: xxh3.New()}
	d.addWorld(w)
	return d.sum()
}

func (d *digest) addWorld(w *World) {
	d.number(w.tick)
	for _, r := range w.ranges {
		d.addRange(r)
	}
	for _, all := range [...]*stores{&w.resources, &w.eventLogs} {
		for _, name := range slices.Sorted(maps.Keys(all.named)) {
			if s := all.named[name]; s.values.Len > 0 {
				d.named(s.label, s.values.Len)
				d.values(s.typ, s.values.Data, s.values.Len)
			}
		}
	}
}

func (d *digest) sum() (Checksum, error) {
	if d.err != nil {
		return Checksum{}, problem(CodeComponent, "the world has no checksum").CausedBy(d.err)
	}
	d.flush()
	return d.hash.Sum128().Bytes(), nil
}

// digest feeds a hash through a buffer, and keeps the first error.
type digest struct {
	hash   *xxh3.Hasher
	buffer []byte
	err    error
}

func (d *digest) flush() {
	_, _ = d.hash.Write(d.buffer) // A hash takes all that it is given.
	d.buffer = d.buffer[:0]
}

func (d *digest) number(n uint64) { d.buffer = binary.AppendUvarint(d.buffer, n) }

func (d *digest) named(name string, count int) {
	d.number(uint64(len(name)))
	d.buffer = append(d.buffer, name...)
	d.number(uint64(count))
}

func (d *digest) values(typ *layout.Type, data unsafe.Pointer, n int) {
	if d.err == nil {
		d.buffer, d.err = layout.ColumnAt(typ, data, n).Encode(d.buffer)
	}
	if len(d.buffer) > 32<<10 {
		d.flush()
	}
}

func (d *digest) addRange(r *entityRange) {
	w := r.world
	for _, n := range [...]int{int(r.floor), r.used, r.free} {
		d.number(uint64(n))
	}
	for n, slot := 0, r.freeHead; n < r.free; n, slot = n+1, w.records[r.base+slot].location {
		d.number(uint64(slot))
	}
	for slot := range r.used {
		e := r.entity(uint16(slot))
		if d.number(uint64(e.Generation())); w.Alive(e) {
			d.addEntity(r, e)
		} else {
			d.number(0)
		}
	}
	boxes := slices.DeleteFunc(slices.Clone(r.mail), func(box *mailbox) bool { return box == nil || len(box.to) == 0 })
	slices.SortFunc(boxes, func(a, b *mailbox) int { return byName(a.inbox, b.inbox) })
	d.number(uint64(len(boxes)))
	for _, box := range boxes {
		d.named(box.inbox.name, len(box.to))
		d.values(layout.Of[Entity](), unsafe.Pointer(&box.to[0]), len(box.to))
		d.values(box.inbox.message.typ, box.messages.Data, len(box.to))
	}
}

// addEntity hashes components in the order of their names, however they are stored.
func (d *digest) addEntity(r *entityRange, e Entity) {
	d.number(1)
	for col, row := range r.componentsOf(e) {
		d.named(col.component.name, 1)
		d.values(col.component.typ, col.at(row), 1)
	}
	d.number(0)
}

// componentsOf yields where a live entity keeps each component, by name.
func (r *entityRange) componentsOf(e Entity) iter.Seq2[*column, int] {
	return func(yield func(*column, int) bool) {
		t, row := r.world.rowOf(e.Index())
		dense, sets := t.columns, r.sets
		for len(dense)+len(sets) > 0 {
			if len(sets) == 0 || len(dense) > 0 && byName(dense[0].component, sets[0].columns[0].component) < 0 {
				if !yield(&dense[0], row) {
					return
				}
				dense = dense[1:]
				continue
			}
			if held := sets[0].rows[t.slots[row]]; held != 0 && !yield(&sets[0].columns[0], int(held)-1) {
				return
			}
			sets = sets[1:]
		}
	}
}
