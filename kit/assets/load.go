package assets

import (
	"container/list"
	"context"
	"errors"
	"math"

	"github.com/atoll/atoll/diagnostics"
)

// job is one load of an asset.
type job struct {
	queued *list.Element      // while it waits
	cancel context.CancelFunc // once it runs
	done   chan struct{}
	needs  int64 // its part of Library.promised
}

func (l *Library) enqueue(a *asset, needs int64) {
	delete(l.starved, a)
	a.job = &job{queued: l.queue.PushBack(a), done: make(chan struct{}), needs: needs}
	l.promised += needs
	l.jobs++
	l.dispatch()
}

func (l *Library) dispatch() {
	for l.workers < l.config.Workers && l.queue.Len() > 0 {
		a := l.queue.Remove(l.queue.Front()).(*asset)
		ctx, cancel := context.WithCancel(context.Background())
		j := a.job
		j.queued, j.cancel = nil, cancel
		l.workers++
		l.running.Go(func() { l.run(ctx, a, j) })
	}
}

// endJob cancels an asset's job if need be. Those who wait for it wake after
// the reports and releases that have been deferred so far.
func (l *Library) endJob(a *asset) {
	j := a.job
	if j == nil {
		return
	}
	if j.queued != nil {
		l.queue.Remove(j.queued)
	} else {
		j.cancel()
	}
	a.job = nil
	l.jobs--
	l.promised -= j.needs
	l.deferred = append(l.deferred, func() { close(j.done) })
}

func (l *Library) run(ctx context.Context, a *asset, j *job) {
	files := &watchedFiles{files: l.files, limit: l.config.FileBytes, stamps: stamps{}}
	v, err := new(version), errors.New("the loader ended its goroutine")
	defer func() {
		if value := recover(); value != nil {
			err = diagnostics.Recovered(value)
		}
		l.mu.Lock()
		defer l.unlock()
		l.workers--
		if a.job == j {
			a.stamps = files.seen()
			a.ended++
			l.settle(a, v, err)
			l.feedStarved()
		} else {
			l.discard(v)
		}
		l.dispatch()
	}()
	err = a.kind.load(ctx, files, a.path, v)
}

// settle makes the result of a job the asset's value, if it is good and fits.
func (l *Library) settle(a *asset, v *version, err error) {
	if room := l.room(a); err == nil && v.size > room {
		l.starved[a] = v.size - a.size()
		l.least = min(l.least, l.starved[a])
		err = diagnostics.Error(CodeOverBudget, "it takes $size$ bytes, and the budget of $budget$ has $room$ left",
			diagnostics.With("size", v.size), diagnostics.With("budget", l.config.BudgetBytes), diagnostics.With("room", room))
	}
	if err != nil {
		l.discard(v)
		l.fail(a, err)
		l.endJob(a)
		return
	}
	l.loads++
	v.number, v.holders, a.err = l.loads, 1, nil
	l.versions[v] = true
	l.replace(a, v)
	for l.bytes > l.config.BudgetBytes {
		l.evict()
	}
	l.endJob(a)
}

func (l *Library) fail(a *asset, cause error) {
	record := a.failure(cause)
	a.err = record
	l.deferred = append(l.deferred, func() { l.config.Report(record) })
}

// room is the size of the largest value that an asset with a handle can get.
func (l *Library) room(a *asset) int64 { return l.config.BudgetBytes - (l.bytes - l.cached - a.size()) }

// feedStarved loads again what the budget once refused and now has room for.
// It runs at each release, so it looks no further than one of them could fit.
func (l *Library) feedStarved() {
	least := int64(math.MaxInt64)
	for a, needs := range l.starved {
		switch free := l.config.BudgetBytes - (l.bytes - l.cached) - l.promised; {
		case free < l.least:
			return
		case needs <= free:
			l.enqueue(a, needs)
		default:
			least = min(least, needs)
		}
	}
	l.least = least
}
