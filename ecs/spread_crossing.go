package ecs

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/layout"
)

// crossing is one node's part of a round, being written or read. The same code
// does both, so the two cannot disagree. It keeps the first error.
type crossing struct {
	sending bool
	data    []byte
	err     error
	ranks   []rank
}

var errOutOfStep = errors.New("it has sent other data than was due")

// number sends n, or returns the one that was sent.
func (x *crossing) number(n uint64) uint64 {
	if x.sending {
		x.data = binary.AppendUvarint(x.data, n)
		return n
	}
	n, size := binary.Uvarint(x.data)
	if size <= 0 || x.err != nil {
		x.fail()
		return 0
	}
	x.data = x.data[size:]
	return n
}

func (x *crossing) fail() {
	if x.err == nil {
		x.err = errOutOfStep
	}
}

// agree checks a number that all nodes know.
func (x *crossing) agree(n uint64) {
	if x.number(n) != n {
		x.fail()
	}
}

// count is number for a length, which the world's limits bound.
func (x *crossing) count(n int) int {
	sent := x.number(uint64(n))
	if sent > maxCount {
		x.fail()
		return 0
	}
	return int(sent)
}

func (x *crossing) values(values layout.Column) {
	switch {
	case x.err != nil:
	case x.sending:
		x.data, x.err = values.Encode(x.data)
	default:
		x.data, x.err = values.Decode(x.data)
	}
}

func crossList[T any](x *crossing, list *[]T) {
	if n := x.count(len(*list)); !x.sending {
		*list = lengthen((*list)[:0], min(n, len(x.data)+1))
	}
	x.values(layout.ColumnOf(*list))
}

// column leaves out an empty one, as nodes drop their empty tables at other times.
func (x *crossing) column(col *column, rows int, ranking *State) {
	if rows == 0 {
		return
	}
	x.agree(uint64(rows))
	x.values(layout.ColumnAt(col.component.typ, col.data, rows))
	if ranking == nil {
		return
	}
	if !ranking.kinds[col.component.id].changed {
		if !x.sending && col.tracker != nil { // A query asks, and must miss no change.
			col.tracker.changed.mark(0, rows, rows, ranking.times[len(ranking.times)-1])
		}
		return
	}
	// Queries between ticks make the nodes' stamps differ, but not their ranks.
	x.ranks = ranking.appendRanks(x.ranks[:0], col.tracker.changed, rows)
	x.values(layout.ColumnOf(x.ranks))
	// A row gets the latest stamp of its rank, so that a query misses no change.
	for row := 0; !x.sending && row < rows; row++ {
		col.tracker.changed.set(row, at(ranking.times, int(x.ranks[row])))
	}
}

func (x *crossing) outbox(s *system, r *entityRange) {
	var present uint64
	if s.outboxes[r.index] != nil {
		present = 1
	}
	if x.number(present) == 0 {
		return
	}
	o := s.outboxFor(r)
	x.values(layout.ColumnAt(layout.Of[tally](), unsafe.Pointer(&o.tally), 1))
	crossList(x, &o.commands)
	crossList(x, &o.runs)
	crossList(x, &o.spawns)
	crossList(x, &o.patches)
	for i := range o.buffers {
		buffer := &o.buffers[i]
		n := x.count(buffer.Len)
		if n == 0 || buffer.Shape == nil {
			continue
		}
		if !x.sending {
			buffer.Extend(n)
		}
		x.values(layout.ColumnAt(layout.For(buffer.Shape.Type()), buffer.Data, n))
	}
}

// arrivals crosses all that a tick takes from outside.
func (x *crossing) arrivals(w *World) {
	w.step = math.Float64frombits(x.number(math.Float64bits(w.step)))
	x.agree(uint64(len(w.inputs.queues)))
	for _, queue := range w.inputs.queues {
		n := x.count(queue.current.Len)
		if !x.sending {
			if queue.current.Reset(); n > 0 {
				reflect.SliceAt(queue.typ.Go(), queue.current.Extend(n), n).Clear()
			}
		}
		if n > 0 {
			x.values(layout.ColumnAt(queue.typ, queue.current.Data, n))
		}
	}
	x.drains(w)
}

// drains empties the event logs that are empty on the node that sends.
func (x *crossing) drains(w *World) {
	var empty []string
	for name, log := range w.eventLogs.named {
		if x.sending && log.values.Len == 0 {
			empty = append(empty, name)
		}
	}
	crossList(x, &empty)
	for _, name := range empty {
		if log := w.eventLogs.named[name]; log != nil {
			log.values.Reset()
		}
	}
}
