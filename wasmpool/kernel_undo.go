package wasmpool

import (
	"slices"

	"github.com/atoll/atoll/layout"
)

// streamFrom is the size from which an undo log no longer stays in the cache, and
// is best written past it.
const streamFrom = 4 << 20

// An undoLog keeps the columns that a call overwrites. Holding the outputs back
// instead would take a second pass over memory in every call that succeeds.
type undoLog struct {
	bytes []byte
	spans []undoSpan // empty if nothing is kept
}

type undoSpan struct {
	start int // of its Write columns, one after the other
	saved bool
}

func (u *undoLog) begin(ports []guestPort, spans []layout.Span, keep bool) {
	u.spans = u.spans[:0]
	if !keep {
		return
	}
	size := 0
	for i := range spans {
		u.spans = append(u.spans, undoSpan{start: size})
		for p := range ports {
			if ports[p].Access == layout.Write {
				size += alignColumn(spans[i].Len * ports[p].size)
			}
		}
	}
	if cap(u.bytes) > PageSize+4*size {
		u.bytes = nil
	}
	u.bytes = slices.Grow(u.bytes[:0], size)[:size]
}

// copyAndSave copies a Write column of a span, and keeps it so far into the
// span's part of the log.
func (u *undoLog) copyAndSave(to, column []byte, span, offset int) {
	if len(u.spans) == 0 {
		copy(to, column)
		return
	}
	log := u.bytes[u.spans[span].start+offset:][:len(column)]
	done := 0
	if len(u.bytes) >= streamFrom {
		done = copyAndStream(to, log, column)
	}
	copy(to[done:], column[done:])
	copy(log[done:], column[done:])
}

// commit notes that a span is about to be overwritten.
func (u *undoLog) commit(span int) {
	if len(u.spans) > 0 {
		u.spans[span].saved = true
	}
}

func (u *undoLog) restore(ports []guestPort, spans []layout.Span) {
	for i, span := range u.spans {
		for p := range ports {
			if span.saved && ports[p].Access == layout.Write {
				span.start += alignColumn(copy(spans[i].Columns[p].Bytes(), u.bytes[span.start:]))
			}
		}
	}
}
