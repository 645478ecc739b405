package pipeline_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
)

type event struct{ Key, Second int }

func (e event) stamp() (int, time.Time) { return e.Key, time.Unix(int64(e.Second), 0) }

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func sumSeconds(sum int, e event) int { return sum + e.Second }

type pane = pipeline.Pane[int, int]

// naivePanes tries each event against each second.
func naivePanes(events []event, size, slide, grace int, rule pipeline.LatePolicy) (panes []pane, dead []any) {
	latest := math.MinInt32
	for _, e := range events {
		latest = max(latest, e.Second)
		counted := false
		for start := e.Second - size + 1; start <= e.Second; start++ {
			late := start+size+grace <= latest
			if start%slide != 0 || late && rule != pipeline.LateEmit {
				continue
			}
			from := time.Unix(int64(start), 0).UTC()
			i := slices.IndexFunc(panes, func(p pane) bool { return p.Key == e.Key && p.Start.Equal(from) && !late && !p.Late })
			if i < 0 {
				i, panes = len(panes), append(panes, pane{Key: e.Key, Start: from, End: from.Add(seconds(size)), Late: late})
			}
			panes[i].Count++
			panes[i].Value += e.Second
			counted = true
		}
		if !counted && rule == pipeline.LateDeadLetter {
			dead = append(dead, e)
		}
	}
	return panes, dead
}

func TestWindowsMatchANaiveModel(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		size, grace := 1+random.IntN(9), random.IntN(6)
		slide, rule := 1+random.IntN(size), []pipeline.LatePolicy{pipeline.LateDeadLetter, pipeline.LateDrop, pipeline.LateEmit}[seed%3]
		events := make([]event, 80)
		for i := range events {
			events[i] = event{random.IntN(3), i - 40 - random.IntN(15)} // across the epoch
		}
		t.Log("seed", seed)
		inBubble(t, nil, func(t *testing.T, f *fixture) {
			var acks atomic.Int32
			source := of(f, events...).Ack(func(event, error) { acks.Add(1) })
			windows := pipeline.WindowConfig{Size: seconds(size), Slide: seconds(slide), Grace: seconds(grace), Late: rule}
			got := collect(pipeline.Window(source, "sum", windows, event.stamp, sumSeconds), "sink")
			check(t, f.Run(t.Context()))

			want, dead := naivePanes(events, size, slide, grace, rule)
			order := func(a, b pane) int { return a.Start.Compare(b.Start) }
			slices.SortStableFunc(want, order)
			if rule == pipeline.LateEmit {
				slices.SortStableFunc(*got, order)
			}
			equal(t, *got, want)
			equal(t, f.deadMessages(), dead)
			equal(t, [2]int{int(acks.Load()), f.stage("sum").Held}, [2]int{len(events), 0})
		})
	}
}

func TestQuietWindowClosesAndOnlyThenAcknowledges(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		var acks atomic.Int32
		in := pipeline.NewInlet[event](f.Pipeline, "source")
		in.Ack(func(event, error) { acks.Add(1) })
		collect(pipeline.Window(in, "sum", pipeline.WindowConfig{Size: time.Minute, Idle: time.Second}, event.stamp, sumSeconds), "sink")
		check(t, f.Start())
		check(t, in.Send(t.Context(), event{1, 30}))
		time.Sleep(29 * time.Second)
		equal(t, acks.Load(), 0)
		time.Sleep(3 * time.Second)
		equal(t, acks.Load(), 1)
		check(t, f.Close(t.Context()))
	})
}

func TestWindowRefusesWhatItCannotHold(t *testing.T) {
	inBubble(t, stages{"sum": {MaxHeld: 2}}, func(t *testing.T, f *fixture) {
		source := of(f, event{1, 0}, event{2, 1}, event{3, 2}, event{1, math.MaxInt32 * 8}, event{1, 7}, event{3, 10}, event{1, 3})
		got := collect(pipeline.Window(source, "sum", pipeline.WindowConfig{Size: seconds(10)}, event.stamp, func(sum int, e event) int {
			return sum + 7/(7-e.Second)
		}), "sink")
		check(t, f.Run(t.Context()))
		equal(t, [2]int{len(*got), (*got)[0].Count}, [2]int{3, 1})
		for i, cause := range []error{pipeline.CodeLimit, pipeline.CodeLimit, diagnostics.CodePanic, pipeline.CodeLate} {
			wantError(t, f.dead[i].Cause, cause, `"sum"`)
		}
	})
}

func TestBadWindows(t *testing.T) {
	for key, windows := range map[string]pipeline.WindowConfig{
		"size": {}, "slide": {Size: time.Hour, Slide: 1}, "grace": {Size: 1, Grace: -1}, "late": {Size: 1, Late: "keep"},
		"patience": {Size: 1, Patience: -1},
	} {
		f := newFixture(t, pipeline.Config{})
		collect(pipeline.Window(of(f, event{}), "sum", windows, event.stamp, sumSeconds), "sink")
		wantError(t, f.Run(t.Context()), diagnostics.CodeBadSetting, key)
		<-f.Done()
	}
}

func TestJoinWaitsForBothSides(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		left := of(f, event{1, 1}, event{2, 2}, event{1, 3}, event{1, 25}, event{2, 4})
		right := pipeline.NewInlet[int](f.Pipeline, "right")
		got := collect(pipeline.Join(left, right, "join", pipeline.WindowConfig{Size: seconds(10)}, event.stamp,
			func(second int) (int, time.Time) { return event{1, second}.stamp() }), "sink")
		check(t, f.Start())
		for _, step := range []struct{ second, panes int }{{5, 0}, {12, 2}, {40, 4}} {
			synctest.Wait()
			check(t, right.Send(t.Context(), step.second))
			synctest.Wait()
			equal(t, len(*got), step.panes)
		}
		check(t, f.Close(t.Context()))

		type sides = pipeline.Sides[event, int]
		var joined []sides
		for _, p := range *got {
			joined = append(joined, p.Value)
		}
		equal(t, joined, []sides{
			{[]event{{1, 1}, {1, 3}}, []int{5}}, {Left: []event{{2, 2}}}, {Right: []int{12}}, {Left: []event{{1, 25}}}, {Right: []int{40}},
		})
		equal(t, f.deadMessages(), []any{event{2, 4}})
	})
}

func TestRefusedMessageIsNotFolded(t *testing.T) {
	inBubble(t, stages{"window": {MaxHeld: 3}}, func(t *testing.T, f *fixture) {
		source := of(f, 1, 2, 3).Ack(func(int, error) {})
		panes := collect(pipeline.Window(source, "window", pipeline.WindowConfig{Size: time.Minute},
			func(int) (string, time.Time) { return "key", time.Unix(0, 0) },
			func(seen map[int]bool, n int) map[int]bool {
				if seen == nil {
					seen = map[int]bool{}
				}
				seen[n] = true
				return seen
			}), "sink")
		check(t, f.Run(t.Context()))
		equal(t, f.deadMessages(), []any{3})
		equal(t, (*panes)[0].Value, map[int]bool{1: true, 2: true})
	})
}

func TestQuietSideOfAJoinCatchesUpAfterALull(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		left, right := pipeline.NewInlet[time.Time](f.Pipeline, "left"), pipeline.NewInlet[time.Time](f.Pipeline, "right")
		stamp := func(at time.Time) (string, time.Time) { return "key", at }
		windows := pipeline.WindowConfig{Size: time.Minute, Grace: 10 * time.Second, Idle: time.Second}
		collect(pipeline.Join(left, right, "join", windows, stamp, stamp), "sink")
		check(t, f.Start())
		check(t, errors.Join(left.Send(t.Context(), time.Now()), right.Send(t.Context(), time.Now())))
		time.Sleep(8 * time.Hour)
		check(t, left.Send(t.Context(), time.Now()))
		time.Sleep(80 * time.Second)
		equal(t, f.stage("sink").Out, 2)
	})
}
