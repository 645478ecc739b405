package ecs

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// SetResource stores the world's one value of a type.
func SetResource[T any](w *World, value T) error {
	if err := w.writable(); err != nil {
		return err
	}
	s, err := storeOf[T](&w.resources)
	if err == nil {
		s.given = s.given || s.values.Len == 0 && !w.ticking
		s.replace(unsafe.Pointer(&value))
	}
	return err
}

// GetResource returns the world's value of a type, if it has been set.
func GetResource[T any](w *World) (value T, ok bool) {
	if values := valuesOf[T](w, &w.resources); len(values) > 0 {
		return values[0], true
	}
	return value, false
}

// DeclareResource makes the name of a resource known, so that a snapshot which
// holds one can be loaded. Setting or reading it, or adding a system that has it
// as a param, does the same.
func DeclareResource[T any](w *World) error { return declareIn[T](w, &w.resources) }

func (s *store) replace(value unsafe.Pointer) {
	s.values.Len = 0
	s.values.Append(value)
}

// value returns the address of a resource. Within a tick, one that is missing
// is a failure.
func (s *store) value() unsafe.Pointer {
	if s.values.Len == 0 {
		panic(problem(CodeSchedule, "$resource$ has not been set; call SetResource first", s.label))
	}
	return s.values.Data
}

// Resource is a copy of the world's value of a type, which must have been set.
// A resource is changed by a [Reduce] or a [Serial] system.
type Resource[T any] struct {
	Value T
}

func (Resource[T]) bind(d *declaration, offset uintptr) {
	s := declareStore[T](d, &d.world.resources, &d.uses)
	share(d, offset, func() Resource[T] { return Resource[T]{*(*T)(s.value())} })
}

// Merger is a value that a [Reduce] can fold.
type Merger[T any] interface {
	// Merge returns the receiver combined with a later value.
	Merge(later T) T
}

// Reduce folds values into a resource: within each range in the order added,
// and then in the order of ranges, so that even a sum of floats has the same
// bits on any number of shards. The result replaces the resource at the next
// sync. It is the zero value if nothing was added, and before the first run.
type Reduce[T Merger[T]] struct{ effect }

// Add folds in a value.
func (r Reduce[T]) Add(value T) {
	if part := r.buffer(); part.Len == 0 {
		*(*T)(part.Extend(1)) = value
	} else {
		*(*T)(part.Data) = (*(*T)(part.Data)).Merge(value)
	}
}

func (Reduce[T]) bind(d *declaration, offset uintptr) {
	s := declareStore[T](d, &d.world.resources, &d.defers)
	d.enrol = append(d.enrol, func(*system) {
		if s.values.Len == 0 {
			s.given = true
			s.values.Append(s.values.Shape.Make(1))
		}
	})
	total := new(T)
	d.addPort(offset, port{
		shape: s.values.Shape,
		collect: func(part *memory.Vector, first bool) error {
			if value := *(*T)(part.Data); first {
				*total = value
			} else {
				*total = (*total).Merge(value)
			}
			return nil
		},
		finish: func(empty bool) {
			if empty {
				*total = *new(T)
			}
			s.replace(unsafe.Pointer(total))
		},
	})
}
