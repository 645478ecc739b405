package ecs

import (
	"unsafe"

	"github.com/zeebo/xxh3"
)

// callChecked calls the system and panics if that changed a column it may only read.
func (r *runner) callChecked() {
	var room [8]uint64
	before := room[:0]
	for i := range r.terms {
		before = append(before, r.fingerprint(i))
	}
	r.call()
	for i, t := range r.terms {
		if r.fingerprint(i) != before[i] {
			panic(problem(CodeMisuse, "wrote to $component$ through a Read; declare it as a Write", t.component.name))
		}
	}
}

// fingerprint hashes the rows of a column that is only read. It finds them
// afresh, since the system is free to reslice its query's fields.
func (r *runner) fingerprint(i int) uint64 {
	t := r.terms[i]
	col, row := r.world.find(t.component, r.tick.Entity(0).Index())
	if t.use != reading || col == nil {
		return 0
	}
	return xxh3.Hash(unsafe.Slice((*byte)(col.at(row)), uintptr(r.tick.Len())*col.shape.Size))
}
