package ecs

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/atoll/atoll/layout"
)

// Write saves the state as a snapshot, encoding its ranges on all cores. Equal
// states give equal bytes, whatever the number of shards or the way that led to
// them. It does not touch the world, which may tick meanwhile.
func (s *State) Write(out io.Writer, label Label) error {
	if s.rangeSize == 0 {
		return errEmptyState
	}
	w := &snapshotWriter{State: s, stopped: make(chan struct{})}
	head, err := w.header(label)
	if err != nil {
		return err
	}
	// One worker writes, and takes frames from each of the others in turn.
	for range min(workersFor(len(s.ranges), head.Entities), maxEncoders) {
		w.frames = append(w.frames, make(chan []byte))
	}
	framers := make([]*[2]framer, len(w.frames))
	for i := range framers {
		framers[i], _ = spareFramers.Get().(*[2]framer)
		defer spareFramers.Put(framers[i])
	}
	return together(1+len(w.frames), func(worker int) error {
		if worker == len(w.frames) {
			return w.writeFrames(bufio.NewWriterSize(out, 32<<10))
		}
		return w.encodeFrames(head, worker, framers[worker])
	})
}

// maxEncoders is as many as it takes to keep the one writer busy.
const maxEncoders = 8

var spareFramers = sync.Pool{New: func() any { return new([2]framer) }}

var errEmptyState = problem(CodeMisuse, "the State is empty; fill it with Capture")

// snapshotWriter gives kinds and families the numbers of their order by name,
// as those that a world gave them depend on its history.
type snapshotWriter struct {
	*State
	kindNumbers, familyNumbers []int

	frames  []chan []byte // by encoder
	stopped chan struct{} // closed when the writer ends
}

func (w *snapshotWriter) header(label Label) (*header, error) {
	h := &header{
		Origin: label, Tick: w.tick, RangeSize: w.rangeSize, Ranges: len(w.ranges), Loads: w.tickets, Sharers: w.sharers,
		Kinds: []savedKind{}, Families: []savedFamily{}, Marks: append([]mark{}, w.marks...),
	}
	slices.SortFunc(h.Marks, func(a, b mark) int { return strings.Compare(a.System, b.System) })
	inUse := make([]bool, len(w.families))
	for _, r := range w.ranges {
		for _, t := range r.tables {
			if t.family != inSet {
				inUse[t.family], h.Entities = true, h.Entities+len(t.slots)
			}
		}
		if r.family != 0 {
			inUse[r.family-1] = true
		}
	}
	w.kindNumbers, w.familyNumbers = make([]int, len(w.kinds)), make([]int, len(w.families))
	for _, i := range inOrder(w.kinds, kind.String) {
		if k := w.kinds[i]; k.count > 0 {
			schema, err := k.typ.Schema()
			if err != nil {
				return nil, err
			}
			w.kindNumbers[i] = len(h.Kinds)
			h.Kinds = append(h.Kinds, savedKind{Content{string(k.role), k.name, k.count, schema}, k.added, k.changed})
		}
	}
	for _, i := range inOrder(w.families, func(f family) string { return f.key }) {
		if f := w.families[i]; inUse[i] || f.spawned > 0 || f.group != 0 {
			w.familyNumbers[i] = len(h.Families)
			h.Families = append(h.Families, savedFamily{namesOf(f.key), f.spawned, f.group})
		}
	}
	return h, nil
}

// inOrder returns the places of a list in the order of their keys.
func inOrder[T any, K cmp.Ordered](list []T, key func(T) K) []int {
	places, keys := make([]int, len(list)), make([]K, len(list))
	for i, element := range list {
		places[i], keys[i] = i, key(element)
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	return places
}

// encodeFrames encodes every so many frames. While one is being written it
// builds the next, in the other framer.
func (w *snapshotWriter) encodeFrames(h *header, worker int, framers *[2]framer) error {
	defer close(w.frames[worker])
	e := encoder{snapshotWriter: w}
	for number := worker; number < 2+len(w.ranges); number += len(w.frames) {
		e.framer = &framers[number/len(w.frames)%2]
		switch e.begin(); number {
		case 0:
			text, err := json.Marshal(h)
			e.raw, e.err = append(e.raw, text...), err
		case 1:
			e.addGlobals()
		default:
			e.addRange(&w.ranges[number-2])
		}
		frame, err := e.seal(number)
		if err = cmp.Or(e.err, err); err != nil {
			return err
		}
		select {
		case w.frames[worker] <- frame:
		case <-w.stopped:
			return nil
		}
	}
	return nil
}

func (w *snapshotWriter) writeFrames(out *bufio.Writer) error {
	defer close(w.stopped)
	_, err := out.Write(little.AppendUint32([]byte(SnapshotMagic), snapshotFormat))
	for number := 0; number < 2+len(w.ranges) && err == nil; number++ {
		frame, ok := <-w.frames[number%len(w.frames)]
		if !ok {
			return nil // Its encoder has the error.
		}
		_, err = out.Write(frame)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// encoder builds frames, and keeps the first error.
type encoder struct {
	*snapshotWriter
	*framer
	err error
}

func (e *encoder) number(n int) { e.raw = binary.AppendUvarint(e.raw, uint64(n)) }

func (e *encoder) addGlobals() {
	e.number(len(e.globals))
	for _, i := range inOrder(e.globals, func(c columnState) int { return e.kindNumbers[c.kind] }) {
		e.addList(&e.globals[i])
	}
	e.number(len(e.removals))
	for _, i := range inOrder(e.removals, func(r removalState) string { return r.component }) {
		r := &e.removals[i]
		e.number(len(r.component))
		e.raw = append(e.raw, r.component...)
		e.number(len(r.entities))
		e.addEntities(r.entities)
		e.raw = appendRuns(e.raw, r.ranks, 0)
	}
}

func (e *encoder) addRange(r *rangeState) {
	home := 2 * r.group
	if r.family != 0 {
		home = 2*e.familyNumbers[r.family-1] + 1
	}
	for _, n := range [...]int{home, int(r.floor), int(r.top), r.used, r.free} {
		e.number(n)
	}
	for from, to := 0, 0; from < r.used; from = to {
		generation := r.records[from].generation
		for to < r.used && r.records[to].generation == generation {
			to++
		}
		e.number(int(generation))
		e.number(to - from)
	}
	for n, slot := 0, r.freeHead; n < r.free; n, slot = n+1, r.records[slot].location {
		e.number(int(slot))
	}
	e.number(len(r.tables))
	for i := range r.tables {
		e.addTable(&r.tables[i])
	}
	e.number(len(r.mail))
	for _, i := range inOrder(r.mail, func(m mailState) int { return e.kindNumbers[m.kind] }) {
		e.addList(&r.mail[i].columnState)
		e.addEntities(r.mail[i].to)
	}
}

func (e *encoder) addTable(t *tableState) {
	if t.family == inSet {
		e.number(2*e.kindNumbers[t.columns[0].kind] + 1)
	} else {
		e.number(2 * e.familyNumbers[t.family])
	}
	e.number(len(t.slots))
	e.raw = appendRuns(e.raw, t.slots, 1)
	for i := range t.columns {
		c := &t.columns[i]
		e.addValues(c)
		e.raw = appendRuns(appendRuns(e.raw, c.added, 0), c.changed, 0)
	}
}

func (e *encoder) addList(c *columnState) {
	e.number(e.kindNumbers[c.kind])
	e.number(c.values.Len)
	e.addValues(c)
}

func (e *encoder) addValues(c *columnState) {
	k, start := &e.kinds[c.kind], len(e.raw)+4
	raw, err := layout.ColumnAt(k.typ, c.values.Data, c.values.Len).Encode(append(e.raw, 0, 0, 0, 0))
	if err != nil && e.err == nil {
		e.err = problem(CodeComponent, "$kind$ cannot be saved", k.String()).CausedBy(err)
	}
	e.raw = raw
	little.PutUint32(e.raw[start-4:], uint32(len(e.raw)-start))
}

func (e *encoder) addEntities(entities []Entity) {
	e.raw = append(e.raw, layout.ColumnOf(entities).Bytes()...)
}

// appendRuns writes a first value and a count for each run of values that grow
// by step.
func appendRuns[T ~uint16](out []byte, values []T, step T) []byte {
	for len(values) > 0 {
		n, next := 1, values[0]+step
		for ; n < len(values) && values[n] == next; n++ {
			next += step
		}
		out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(values[0])), uint64(n))
		values = values[n:]
	}
	return out
}
