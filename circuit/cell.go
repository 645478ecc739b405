package circuit

import (
	"bytes"

	"github.com/atoll/atoll/layout"
)

// cell holds the value of one output in one runner. It is a *slot.
type cell interface {
	// watch returns a function that reports whether the value differs from the
	// one at its last call.
	watch() (changed func() bool)
}

type slot[T any] struct{ value T }

func newSlot[T any]() cell { return new(slot[T]) }

func valueOf[T any](c cell) *T { return &c.(*slot[T]).value }

// watch compares bits, since == takes -0 for 0 and no NaN for itself. A value
// with pointers always counts as changed, since what they point to may have.
func (s *slot[T]) watch() func() bool {
	if text, ok := any(&s.value).(*string); ok {
		last := *text
		return func() bool {
			same := last == *text
			last = *text
			return !same
		}
	}
	if !layout.Of[T]().Plain() {
		return func() bool { return true }
	}
	pair := []T{s.value, s.value}
	last, now := layout.ColumnOf(pair[:1]).Bytes(), layout.ColumnOf(pair[1:]).Bytes()
	return func() bool {
		pair[0], pair[1] = pair[1], s.value
		return !bytes.Equal(last, now)
	}
}
