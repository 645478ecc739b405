package ecs

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// lookAhead prefetches for the ranges that are to be visited next. The way from
// a range to its rows is a chain of five loads, and in a large world the columns
// have pushed every one out of the cache. So each call fetches one more link of
// the chain, for each of the next five ranges. No table may be changing.
func lookAhead(next []*entityRange) {
	if len(next) < 5 {
		return
	}
	memory.Prefetch(unsafe.Pointer(next[4]))
	memory.Prefetch(unsafe.Pointer(unsafe.SliceData(next[3].tables)))
	memory.Prefetch(unsafe.Pointer(at(next[2].tables, 0)))
	if t := at(next[1].tables, 0); t != nil {
		memory.Prefetch(unsafe.Pointer(unsafe.SliceData(t.columns)))
		memory.Prefetch(unsafe.Pointer(t.archetype))
	}
	if t := at(next[0].tables, 0); t != nil {
		memory.Prefetch(unsafe.Pointer(unsafe.SliceData(t.archetype.positions)))
		for i := range min(len(t.columns), 4) {
			memory.Prefetch(t.columns[i].data)
		}
	}
}
