package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
)

// maxLanes bounds a ledger. Past it, the half that was used longest ago goes.
const maxLanes = 1 << 17

// A ledger knows the last input of each lane. It is in snapshots and follows
// from the log, but is no part of the checksum: retries leave no trace there.
type ledger struct {
	mu    sync.Mutex
	lanes map[uint64]entry
}

type entry struct{ Number, Tick uint64 }

func (l *ledger) note(lane uint64, e entry) (isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Number <= l.lanes[lane].Number {
		return false
	}
	if l.lanes[lane] = e; len(l.lanes) > maxLanes {
		l.forgetOldest()
	}
	return true
}

func (l *ledger) forgetOldest() {
	type use struct{ tick, lane uint64 }
	uses := make([]use, 0, len(l.lanes))
	for lane, last := range l.lanes {
		uses = append(uses, use{last.Tick, lane})
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.lane, b.lane)) })
	for _, old := range uses[:maxLanes/2] {
		delete(l.lanes, old.lane)
	}
}

func (l *ledger) last(lane uint64) entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lanes[lane]
}

// get needs no lock: only ticks and restores write, and neither runs meanwhile.
func (l *ledger) get(context.Context) (map[uint64]entry, error) { return l.lanes, nil }

func (l *ledger) set(_ context.Context, lanes map[uint64]entry) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.lanes)
	maps.Copy(l.lanes, lanes)
	return nil
}
