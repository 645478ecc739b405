package layout

import (
	"context"
	"iter"
)

// Resident is a [Kernel] that keeps columns in memory of its own from one call
// to the next, as a GPU does. A world gives it [Call.Stocks] and [Call.Runs] in
// place of spans, so that a call costs the same for any number of rows. Its
// ports are Read, Write, Lookup and Resource.
//
// It may call done as soon as its work is queued, and report a failure of that
// work from a later call or from [Fetcher.Fetch].
type Resident interface {
	Kernel
	Resident()
}

// Stock is all values of one component, in a fixed order: a column with
// a version and a residency. It belongs to the goroutine that ticks.
type Stock struct {
	Type *Type
	Len  int
	// Pieces yields the host's memory for the values, in order. It is current
	// only while there is no fetcher.
	Pieces iter.Seq[Column]

	version uint64
	fetcher Fetcher
}

// Fetcher has a copy of a [Stock] that is newer than the host's.
type Fetcher interface {
	// Fetch writes the copy into the stock's pieces, and returns when it has.
	Fetch(ctx context.Context) error
}

// Version returns a number that grows whenever the values, or their order, may
// have changed. A copy made at this version is current.
func (s *Stock) Version() uint64 { return s.version }

// Changed notes that the values are changing: in a fetcher's copy, or on the
// host if that is nil. The host must call [Stock.Acquire] first.
func (s *Stock) Changed(fetcher Fetcher) {
	s.version++
	s.fetcher = fetcher
}

// Acquire makes the host's memory current. Every access to it passes here.
func (s *Stock) Acquire(ctx context.Context) error {
	if s.fetcher == nil {
		return nil
	}
	err := s.fetcher.Fetch(ctx)
	if err == nil {
		s.fetcher = nil
	}
	return err
}

// Run is selected rows that lie side by side in the stock of each port.
type Run struct {
	Len int
	// First has, for each Read and Write port, the place of the first row in
	// its stock. For other ports it has zero.
	First []int
}
