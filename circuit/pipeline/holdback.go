package pipeline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/actors"
)

// A join never waits itself, since it must go on reading the side that is
// behind. It shuts a valve on the senders of the side that is ahead, and keeps
// what they had already sent in a backlog, which their links' capacity bounds.

// valve stops the senders of one side. The zero value is open.
type valve struct {
	opened  atomic.Pointer[chan struct{}] // nil while open
	waiting atomic.Int32
}

func (v *valve) pass(life context.Context) {
	if opened := v.opened.Load(); opened != nil {
		v.waiting.Add(1)
		defer v.waiting.Add(-1)
		select {
		case <-*opened:
		case <-life.Done():
		}
	}
}

func (v *valve) shut() {
	if v.opened.Load() == nil {
		v.opened.Store(new(make(chan struct{})))
	}
}

func (v *valve) open() {
	if opened := v.opened.Swap(nil); opened != nil {
		close(*opened)
	}
}

// errAhead is what add returns for a message that must wait.
var errAhead = errors.New("its side is ahead")

// mustWait reports whether room is short, and a window has closed for this side
// but not for the other. That is never true of both sides at once.
func (x *windower[T, K, S]) mustWait(own *clock, cost int) bool {
	held := int(x.stage.held.Load())
	if cost == 0 || held == 0 || held+cost <= x.stage.config.MaxHeld/2 || x.heedless {
		return false
	}
	slide := int64(x.Slide)
	lastEnd := own.closed - ((own.closed-int64(x.Size))%slide+slide)%slide
	return min(x.clocks[0].closed, x.clocks[1].closed) < lastEnd
}

// joiner is the operator of a join: a windower that holds a side back.
type joiner[T any, K comparable, S any] struct {
	*windower[T, K, S]
	branches [2]branch
	backlogs [2][]message[T]
	resuming bool // the messages in hand are from a backlog
	unread   int  // of those, how many must still wait

	lastBatch time.Time // kept while a side is held back
	watch     *actors.Timer
}

func newJoiner[T any, K comparable, S any](x *windower[T, K, S]) operator {
	x.Patience = cmp.Or(x.Patience, 10*time.Second)
	left, right := x.stage.inputs[:x.feeds[0]], x.stage.inputs[x.feeds[0]:]
	j := &joiner[T, K, S]{windower: x, branches: [2]branch{branchOf(left, right), branchOf(right, left)}}
	return operator{process: j.addOrKeep, settle: j.resume, expire: j.idledUnlessHeld, inputEnded: j.feedEnded, finish: j.end}
}

// addOrKeep relies on a batch coming from one link, and so from one side.
func (j *joiner[T, K, S]) addOrKeep() error {
	side := j.side(j.in[j.next].value)
	if j.resuming || len(j.backlogs[side]) == 0 {
		if err := j.addAll(); !errors.Is(err, errAhead) {
			return err
		}
	}
	if rest := j.in[j.next:]; j.resuming {
		j.unread = len(rest)
	} else {
		j.valves[side].shut()
		j.backlogs[side] = append(j.backlogs[side], rest...)
		j.stage.dealt.Add(int64(len(rest)))
	}
	j.next = len(j.in)
	return nil
}

// resume adds what need wait no longer. It leaves one backlog at most.
func (j *joiner[T, K, S]) resume() {
	for moved := true; moved; {
		moved = j.advance(0) || j.advance(1)
	}
	j.watch.Stop()
	j.watch = nil
	if len(j.backlogs[0])+len(j.backlogs[1]) > 0 {
		j.lastBatch = time.Now()
		j.watchBehind()
	}
	j.awaitIdle()
}

// advance takes one step for a side, and reports whether that changed anything.
func (j *joiner[T, K, S]) advance(side int) bool {
	backlog, own := j.backlogs[side], &j.clocks[side]
	if len(backlog) == 0 {
		j.backlogs[side] = nil
		j.valves[side].open()
		if own.feeds > 0 || own.closed == math.MaxInt64 {
			return false
		}
		own.closed = math.MaxInt64
		j.sendClosed()
		return true
	}
	n := min(len(backlog), batchSize)
	j.backlogs[side] = backlog[n:] // First, so that a runtime.Goexit doubles nothing.
	j.resuming, j.unread = true, 0
	j.run(backlog[:n])
	n -= j.unread
	clear(backlog[:n])
	j.resuming, j.in, j.backlogs[side] = false, nil, backlog[n:]
	j.stage.dealt.Add(int64(-n))
	return n > 0
}

// watchBehind lets the side that is ahead go if the other may be waiting for
// it, and else sets a timer to look again.
func (j *joiner[T, K, S]) watchBehind() {
	ahead, links := 0, j.stage.links[j.feeds[0]:]
	if len(j.backlogs[0]) == 0 {
		ahead, links = 1, j.stage.links[:j.feeds[0]]
	}
	behind, quiet := j.branches[1-ahead], time.Since(j.lastBatch)
	wait := j.Patience
	if j.Idle == 0 && quiet < wait {
		wait -= quiet
	}
	if behind.shared { // The looks thin out, each after twice as long.
		wait = min(wait, max(quiet, 100*time.Microsecond))
	}
	// Only a stopping actor refuses, and its links are closed.
	j.watch, _ = j.host.context.After(wait, func(*actors.Context) {
		starved := behind.shared && j.valves[ahead].waiting.Load() > 0 && behind.empty()
		impatient := j.Idle == 0 && time.Since(j.lastBatch) >= j.Patience
		if j.heedless = (starved || impatient) && allEmpty(links); j.heedless {
			j.resume()
			j.deliver()
		} else {
			j.watchBehind()
		}
	})
}

func (j *joiner[T, K, S]) idledUnlessHeld() {
	for side, backlog := range j.backlogs {
		j.clocks[side].heard = j.clocks[side].heard || len(backlog) > 0
	}
	j.idled()
	j.resume()
}

func (j *joiner[T, K, S]) feedEnded(index int) {
	if index < j.feeds[0] {
		j.clocks[0].feeds--
	} else {
		j.clocks[1].feeds--
	}
	j.resume()
}

// end finds a backlog only if the actor was lost.
func (j *joiner[T, K, S]) end() {
	for side, backlog := range j.backlogs {
		j.backlogs[side] = nil
		abandon(j.stage, backlog, nil)
	}
	j.stage.dealt.Store(0)
	j.sendAll()
}

// branch is what leads to one side of a join, and not to the other.
type branch struct {
	stages []*stage // each after its inputs
	shared bool     // it has no source of its own
}

func branchOf(inputs, others []*stage) branch {
	seen, found := map[*stage]bool{}, []*stage(nil)
	var visit func([]*stage)
	visit = func(stages []*stage) {
		for _, s := range stages {
			if !seen[s] {
				seen[s] = true
				visit(s.inputs)
				found = append(found, s)
			}
		}
	}
	visit(others)
	found = nil
	visit(inputs)
	return branch{found, !slices.ContainsFunc(found, func(s *stage) bool { return s.source })}
}

// empty reports whether no message is on its way. A message keeps its place
// until it has the next, so looking in the direction of travel misses none.
func (b branch) empty() bool {
	return !slices.ContainsFunc(b.stages, func(s *stage) bool { return !allEmpty(s.links) || s.dealt.Load() > 0 })
}

// allEmpty goes backward, since a stage lists its workers' links before those that feed them.
func allEmpty(links []func() actors.LinkStats) bool {
	for _, link := range slices.Backward(links) {
		if link().Depth > 0 {
			return false
		}
	}
	return true
}
