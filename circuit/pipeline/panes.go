package pipeline

import (
	"cmp"
	"container/heap"
	"math"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// Times in this file are nanoseconds from the Unix epoch. Those of messages lie
// in these years, so that adding a window and a grace cannot overflow.
const firstYear, lastYear = 1700, 2200

var (
	firstTime = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC)
	endTime   = time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC)
)

// windowing describes a Window, or a Join.
type windowing[T any, K comparable, S any] struct {
	WindowConfig
	stamp  func(T) (K, time.Time)
	fold   func(S, T) S
	feeds  []int       // how many each side has
	side   func(T) int // nil but for a join, which keeps each message
	valves *[2]valve   // of a join's sides
}

// clock is the event time of one side.
type clock struct {
	closed int64 // windows that end by then take no more of its messages
	feeds  int   // that have not ended
	heard  bool  // since the last idle period
}

type window[K comparable, S any] struct {
	index map[K]int
	panes []pane[K, S]
	held  int
}

type pane[K comparable, S any] struct {
	key     K
	count   int
	value   S
	tickets []*ticket
}

// windower is the operator of a windowing.
type windower[T any, K comparable, S any] struct {
	windowing[T, K, S]
	*worker[T, Pane[K, S]]
	clocks []clock
	open   map[int64]*window[K, S] // by start
	starts earliestFirst
	folded []foldedPane[K, S]
	// heedless says that a join holds no side back, until it next sends a window.
	heedless bool
}

// foldedPane is what a message makes of one pane, if all its folds succeed.
type foldedPane[K comparable, S any] struct {
	start  int64
	closed bool
	window *window[K, S] // nil if new or closed
	index  int           // -1 if new or closed
	value  S
}

func newWindowStage[T any, K comparable, S any](stream Stream[T], name string, spec windowing[T, K, S]) Stream[Pane[K, S]] {
	invalid := spec.Validate()
	spec.Slide = cmp.Or(spec.Slide, spec.Size)
	out := newStage(stream, name, traits{serial: true}, func(w *worker[T, Pane[K, S]]) operator {
		x := &windower[T, K, S]{windowing: spec, worker: w, open: map[int64]*window[K, S]{}}
		for _, feeds := range spec.feeds {
			x.clocks = append(x.clocks, clock{closed: math.MinInt64, feeds: feeds})
		}
		if spec.side != nil {
			return newJoiner(x)
		}
		return operator{process: x.addAll, settle: x.awaitIdle, expire: x.idled, finish: x.sendAll}
	})
	if invalid != nil {
		out.stage.pipeline.note(out.stage.problem(CodeMisuse, "has bad windows").CausedBy(invalid))
	}
	return out
}

func (x *windower[T, K, S]) addAll() error {
	for ; x.next < len(x.in); x.next++ {
		if err := x.add(x.in[x.next]); err != nil {
			return err
		}
	}
	return nil
}

func (x *windower[T, K, S]) add(m message[T]) error {
	key, stamp := x.stamp(m.value)
	if err := checkKey(key); err != nil {
		return err
	}
	if stamp.Before(firstTime) || !stamp.Before(endTime) {
		return Permanent(diagnostics.Error(CodeLimit, "its time $time$ is not in the years $first$ to $last$",
			diagnostics.With("time", stamp), diagnostics.With("first", firstYear), diagnostics.With("last", lastYear)))
	}
	at, own, weight := stamp.UnixNano(), &x.clocks[0], 0
	if x.side != nil {
		own = &x.clocks[x.side(m.value)]
	}
	if x.side != nil || m.ticket != nil {
		weight = 1
	}
	// Time moves first, so that a stage at its limit gets room again.
	own.closed, own.heard = max(own.closed, at-int64(x.Grace)), true
	x.sendClosed()

	cost, late := x.locate(key, at, own.closed, weight)
	if x.side != nil && x.mustWait(own, cost) {
		return errAhead
	}
	if late {
		x.stage.late.Add(1)
	}
	if len(x.folded) == 0 && x.Late != LateDrop {
		return Permanent(diagnostics.Error(CodeLate, "its time $time$ is late: windows have closed up to $closed$",
			diagnostics.With("time", stamp.Format(time.RFC3339Nano)), diagnostics.With("closed", timeAt(own.closed).Format(time.RFC3339Nano))))
	}
	// The limit comes before the folds, which may change what a pane points to.
	if cost > 0 && x.stage.held.Load()+int64(cost) > int64(x.stage.config.MaxHeld) {
		return x.stage.overLimit()
	}
	for i := range x.folded {
		x.folded[i].value = x.fold(x.folded[i].value, m.value)
	}
	if cost > 0 {
		x.stage.held.Add(int64(cost))
	}
	m.ticket.retain(len(x.folded))
	m.ticket.release()
	for _, f := range x.folded {
		x.commit(f, key, m.ticket, weight)
	}
	return nil
}

// locate fills folded with a message's panes as they are, earliest first. It
// returns the state that it would add, and whether a window has closed.
func (x *windower[T, K, S]) locate(key K, at, closed int64, weight int) (cost int, late bool) {
	size, slide := int64(x.Size), int64(x.Slide)
	clear(x.folded)
	x.folded = x.folded[:0]
	before := at - size
	for start := before - (before%slide+slide)%slide + slide; start <= at; start += slide {
		f := foldedPane[K, S]{start: start, closed: start+size <= closed, index: -1}
		if late = late || f.closed; f.closed && x.Late != LateEmit {
			continue
		}
		if !f.closed {
			cost += weight + 1
			if f.window = x.open[start]; f.window != nil {
				if i, ok := f.window.index[key]; ok {
					f.index, f.value = i, f.window.panes[i].value
					cost--
				}
			}
		}
		x.folded = append(x.folded, f)
	}
	return cost, late
}

func (x *windower[T, K, S]) commit(f foldedPane[K, S], key K, t *ticket, weight int) {
	if f.closed {
		x.send(message[Pane[K, S]]{Pane[K, S]{key, timeAt(f.start), timeAt(f.start).Add(x.Size), 1, f.value, true}, t})
		return
	}
	w := f.window
	if w == nil {
		w = &window[K, S]{index: map[K]int{}}
		x.open[f.start] = w
		heap.Push(&x.starts, f.start)
	}
	if f.index < 0 {
		f.index = len(w.panes)
		w.index[key], w.panes = f.index, append(w.panes, pane[K, S]{key: key})
		w.held++
	}
	p := &w.panes[f.index]
	p.count, p.value = p.count+1, f.value
	w.held += weight
	if t != nil {
		p.tickets = append(p.tickets, t)
	}
}

func (x *windower[T, K, S]) sendClosed() {
	x.sendUpTo(min(x.clocks[0].closed, x.clocks[len(x.clocks)-1].closed))
}

func (x *windower[T, K, S]) sendAll() { x.sendUpTo(math.MaxInt64) }

func (x *windower[T, K, S]) sendUpTo(end int64) {
	for len(x.starts) > 0 && x.starts[0]+int64(x.Size) <= end {
		start := heap.Pop(&x.starts).(int64)
		w, from := x.open[start], timeAt(start)
		delete(x.open, start)
		x.heedless = false
		x.stage.held.Add(-int64(w.held))
		for _, p := range w.panes {
			x.send(message[Pane[K, S]]{Pane[K, S]{p.key, from, from.Add(x.Size), p.count, p.value, false}, combine(p.tickets)})
		}
	}
}

func (x *windower[T, K, S]) awaitIdle() {
	if x.Idle > 0 && len(x.starts) > 0 {
		x.after(x.Idle)
	}
}

func (x *windower[T, K, S]) idled() {
	for i := range x.clocks {
		c := &x.clocks[i]
		if !c.heard && c.closed != math.MaxInt64 && len(x.starts) > 0 {
			// Time stands still while no window is open, so a side that has had
			// no message since then starts at the oldest window.
			c.closed = max(c.closed, x.starts[0]-int64(x.Grace)) + int64(x.Idle)
		}
		c.heard = false
	}
	x.sendClosed()
	x.awaitIdle()
}

func timeAt(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds).UTC() }

// earliestFirst is a heap of times.
type earliestFirst []int64

func (h earliestFirst) Len() int           { return len(h) }
func (h earliestFirst) Less(i, j int) bool { return h[i] < h[j] }
func (h earliestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *earliestFirst) Push(value any)    { *h = append(*h, value.(int64)) }

func (h *earliestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
