package wasmpool

import (
	"slices"

	"github.com/atoll/atoll/layout"
)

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
	if cap(u.bytes) > PageBytes+4*size {
		u.bytes = nil
	}
	u.bytes = slices.Grow(u.bytes[:0], size)[:size]
}

// part returns the place for size bytes, so far into a span's part of the log, or
// nil if nothing is kept.
func (u *undoLog) part(span, offset, size int) []byte {
	if len(u.spans) == 0 {
		return nil
	}
	return u.bytes[u.spans[span].start+offset:][:size]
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
