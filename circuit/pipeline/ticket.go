package pipeline

import (
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
)

// ticket counts the messages on their way that stem from one earlier message,
// or from one group of them. Its methods do nothing on nil.
type ticket struct {
	open    atomic.Int64
	failure atomic.Pointer[diagnostics.Record] // the latest, so that an abort shows
	settle  func(failure *diagnostics.Record)
}

func (t *ticket) retain(n int) {
	if t != nil {
		t.open.Add(int64(n))
	}
}

func (t *ticket) release() {
	if t != nil {
		t.releaseOne()
	}
}

func (t *ticket) releaseOne() {
	if t.open.Add(-1) == 0 {
		t.settle(t.failure.Swap(nil))
	}
}

// fail is release for a message that became a dead letter, if failure is not nil.
func (t *ticket) fail(failure *diagnostics.Record) {
	if t != nil && failure != nil {
		t.failure.Store(failure)
	}
	t.release()
}

// combine returns the ticket of one message made from many.
func combine(parts []*ticket) *ticket {
	if len(parts) == 0 {
		return nil
	}
	t := &ticket{settle: func(failure *diagnostics.Record) {
		for _, part := range parts {
			part.fail(failure)
		}
	}}
	t.open.Store(1)
	return t
}

// receipt is the ticket of a source's message.
type receipt[T any] struct {
	ticket
	value T
}

// receipts issues and reuses the tickets of one source.
type receipts[T any] struct {
	stage *stage
	ack   func(T, error)
	pool  sync.Pool
}

// issue returns nil on nil, for a source that wants no acknowledgement.
func (rs *receipts[T]) issue(value T) *ticket {
	if rs == nil {
		return nil
	}
	return rs.take(value)
}

func (rs *receipts[T]) take(value T) *ticket {
	r, _ := rs.pool.Get().(*receipt[T])
	if r == nil {
		r = rs.create()
	}
	r.value = value
	r.open.Store(1)
	return &r.ticket
}

func (rs *receipts[T]) create() *receipt[T] {
	r := new(receipt[T])
	r.settle = func(failure *diagnostics.Record) {
		if err := rs.acknowledge(r.value, failure); err != nil {
			rs.stage.pipeline.fail(rs.stage.problem(CodeSourceFailed, "failed to acknowledge a message").CausedBy(err))
		}
		r.value = *new(T)
		rs.pool.Put(r)
	}
	return r
}

func (rs *receipts[T]) acknowledge(value T, failure *diagnostics.Record) (err error) {
	defer catch(&err)
	if failure == nil {
		rs.ack(value, nil)
	} else {
		rs.ack(value, failure)
	}
	return nil
}
