package pipeline_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/circuit/pipeline"
)

// The joins here take numbers, each its own time in milliseconds.
const joinLimit, joinCapacity, joinCount = 1000, 300, 3000

var (
	joinStages = stages{"join": {MaxHeld: joinLimit, Capacity: joinCapacity}}
	tenths     = pipeline.WindowConfig{Size: 100 * time.Millisecond}
)

func stampMilli(n int) (int, time.Time) { return 0, time.UnixMilli(int64(n)) }

// tally counts what a join's sink got, and what its source was told.
type tally struct{ left, right, sent, acks atomic.Int64 }

func (c *tally) source(f *fixture, n int) pipeline.Stream[int] {
	return pipeline.FromSeq(f.Pipeline, "source", func(yield func(int) bool) {
		for i := range n {
			if c.sent.Add(1); !yield(i) {
				return
			}
		}
	}).Ack(func(int, error) { c.acks.Add(1) })
}

func (c *tally) join(t *testing.T, f *fixture, left, right pipeline.Stream[int], windows pipeline.WindowConfig) {
	pipeline.To(pipeline.Join(left, right, "join", windows, stampMilli, stampMilli), "sink",
		func(_ context.Context, p pipeline.Pane[int, pipeline.Sides[int, int]]) error {
			c.left.Add(int64(len(p.Value.Left)))
			c.right.Add(int64(len(p.Value.Right)))
			if s := f.stage("join"); s.Held > joinLimit || s.Queued > 4*(joinCapacity+256) {
				t.Errorf("the join holds %d and queues %d", s.Held, s.Queued)
			}
			return nil
		})
}

func (c *tally) want(t *testing.T, f *fixture, left, right, dead int) {
	t.Helper()
	equal(t, [3]int{int(c.left.Load()), int(c.right.Load()), len(f.dead)}, [3]int{left, right, dead})
	s := f.stage("join")
	equal(t, [3]int{int(c.acks.Load()), s.Held, s.Queued}, [3]int{int(c.sent.Load()), 0, 0})
}

func slowTenth(stream pipeline.Stream[int], pause time.Duration) pipeline.Stream[int] {
	tenth := pipeline.Filter(stream, "tenth", func(n int) bool { return n%10 == 0 })
	return pipeline.Call(tenth, "slow", func(_ context.Context, n int) (int, error) {
		time.Sleep(pause)
		return n, nil
	})
}

func TestJoinHoldsBackTheSideThatIsAhead(t *testing.T) {
	for _, shape := range []string{"left ahead", "right ahead", "fan-out"} {
		t.Run(shape, func(t *testing.T) {
			inBubble(t, joinStages, func(t *testing.T, f *fixture) {
				var c tally
				fast := c.source(f, joinCount)
				other := fast
				if shape != "fan-out" {
					other = pipeline.FromSeq(f.Pipeline, "other", upTo(joinCount))
				}
				left, right, counts := fast, slowTenth(other, 20*time.Millisecond), [2]int{joinCount, joinCount / 10}
				if shape == "right ahead" {
					left, right, counts = right, left, [2]int{counts[1], counts[0]}
				}
				c.join(t, f, left, right, tenths)
				check(t, f.Run(t.Context()))
				c.want(t, f, counts[0], counts[1], 0)
			})
		})
	}
}

func TestJoinLetsGoOfAFanOutThatItStarves(t *testing.T) {
	inBubble(t, joinStages, func(t *testing.T, f *fixture) {
		var c tally
		source, start := c.source(f, joinCount), time.Now()
		c.join(t, f, source, pipeline.Filter(source, "none", func(int) bool { return false }), tenths)
		check(t, f.Run(t.Context()))
		// Ten panes count too, and what is queued when the other side ends finds room.
		kept := max(joinLimit-10, int(c.left.Load()))
		c.want(t, f, kept, 0, joinCount-kept)
		if waited := time.Since(start); waited > time.Millisecond {
			t.Errorf("waited for %v", waited)
		}
	})
}

func TestDrainingAFanOutThatAJoinHoldsBack(t *testing.T) {
	inBubble(t, joinStages, func(t *testing.T, f *fixture) {
		var c tally
		source := c.source(f, 1<<30)
		c.join(t, f, source, slowTenth(source, time.Millisecond), tenths)
		check(t, f.Start())
		synctest.Wait()
		equal(t, f.stage("join").Held, joinLimit/2)
		check(t, f.Close(t.Context()))
		sent := int(c.sent.Load())
		c.want(t, f, sent, (sent+9)/10, 0)
	})
}

func TestJoinsThatHoldBackWhatTheOtherWaitsFor(t *testing.T) {
	inBubble(t, stages{"one": joinStages["join"], "two": joinStages["join"]}, func(t *testing.T, f *fixture) {
		var c tally
		a, b := c.source(f, joinCount), pipeline.FromSeq(f.Pipeline, "other", upTo(joinCount))
		later := func(n int) (int, time.Time) { return stampMilli(n + 2*joinCount) }
		collect(pipeline.Merge(pipeline.Join(a, b, "one", tenths, later, stampMilli), pipeline.Join(a, b, "two", tenths, stampMilli, later)), "sink")
		check(t, f.Run(t.Context()))
		equal(t, c.acks.Load(), joinCount)
	})
}

func TestJoinWithASideThatHasEnded(t *testing.T) {
	for _, n := range []int{0, 150} {
		inBubble(t, joinStages, func(t *testing.T, f *fixture) {
			var c tally
			c.join(t, f, c.source(f, joinCount), pipeline.FromSeq(f.Pipeline, "short", upTo(n)), tenths)
			check(t, f.Run(t.Context()))
			c.want(t, f, joinCount, n, 0)
		})
	}
}

func TestJoinRefusesAWindowLargerThanItsLimit(t *testing.T) {
	inBubble(t, joinStages, func(t *testing.T, f *fixture) {
		var c tally
		start := time.Now()
		c.join(t, f, c.source(f, joinCount), pipeline.FromSeq(f.Pipeline, "other", upTo(joinCount)), pipeline.WindowConfig{Size: time.Hour})
		check(t, f.Run(t.Context()))
		equal(t, [3]int{int(c.left.Load() + c.right.Load()), len(f.dead), int(time.Since(start))}, [3]int{joinLimit - 1, 2*joinCount - joinLimit + 1, 0})
		wantError(t, f.dead[0].Cause, pipeline.CodeLimit, "max_held")
	})
}

// whileHeldBack runs a test once a join with a quiet side has stopped its source.
// synctest.Wait returns only if every goroutine is parked.
func whileHeldBack(t *testing.T, windows pipeline.WindowConfig, test func(*testing.T, *fixture, *tally, *pipeline.Inlet[int])) {
	t.Helper()
	inBubble(t, joinStages, func(t *testing.T, f *fixture) {
		var c tally
		quiet := pipeline.NewInlet[int](f.Pipeline, "quiet")
		c.join(t, f, c.source(f, joinCount), pipeline.Call(quiet, "stall", func(ctx context.Context, n int) (int, error) {
			if n < 0 {
				<-ctx.Done()
			}
			return n, ctx.Err()
		}), windows)
		check(t, f.Start())
		synctest.Wait()
		if s := f.stage("join"); c.sent.Load() == joinCount || s.Held != joinLimit/2 || s.Queued == 0 || s.Dead > 0 {
			t.Fatalf("%d were sent to %+v", c.sent.Load(), s)
		}
		test(t, f, &c, quiet)
	})
}

func TestJoinLosesPatienceWithAQuietSide(t *testing.T) {
	whileHeldBack(t, tenths, func(t *testing.T, f *fixture, c *tally, quiet *pipeline.Inlet[int]) {
		time.Sleep(9 * time.Second)
		check(t, quiet.Send(t.Context(), 0))
		time.Sleep(9 * time.Second)
		equal(t, f.stage("join").Dead, 0)
		time.Sleep(2 * time.Second)
		check(t, f.Close(t.Context()))
		c.want(t, f, 989, 1, joinCount-989)
	})
}

func TestJoinHoldsBackAgainWhenTheQuietSideReturns(t *testing.T) {
	inBubble(t, joinStages, func(t *testing.T, f *fixture) {
		var c tally
		left, right := pipeline.NewInlet[int](f.Pipeline, "left"), pipeline.NewInlet[int](f.Pipeline, "right")
		c.join(t, f, left, right, tenths)
		check(t, f.Start())
		for n := range 1200 {
			check(t, left.Send(t.Context(), n))
			if n == 700 {
				time.Sleep(time.Minute)
				check(t, right.Send(t.Context(), 100))
				synctest.Wait()
			}
		}
		synctest.Wait()
		check(t, f.Close(t.Context()))
		c.want(t, f, 1200, 1, 0)
	})
}

func TestIdleMovesOnlyTheQuietSideOfAJoin(t *testing.T) {
	whileHeldBack(t, pipeline.WindowConfig{Size: tenths.Size, Idle: 30 * time.Millisecond}, func(t *testing.T, f *fixture, c *tally, _ *pipeline.Inlet[int]) {
		time.Sleep(time.Minute)
		c.want(t, f, joinCount, 0, 0)
		check(t, f.Close(t.Context()))
	})
}

func TestEndingWhileAJoinHoldsBack(t *testing.T) {
	for name, end := range map[string]func(*fixture, context.Context) error{
		"drain": (*fixture).Close,
		"close": func(f *fixture, ctx context.Context) error { return f.system.Close(ctx) },
	} {
		for _, stalled := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " stalled ", stalled), func(t *testing.T) {
				whileHeldBack(t, tenths, func(t *testing.T, f *fixture, c *tally, quiet *pipeline.Inlet[int]) {
					if stalled {
						check(t, quiet.Send(t.Context(), -1))
					}
					start := time.Now()
					ctx, cancel := context.WithTimeout(t.Context(), time.Second)
					defer cancel()
					equal(t, end(f, ctx) != nil, stalled)
					<-f.Done()
					if waited := time.Since(start); waited > time.Second {
						t.Errorf("waited for %v", waited)
					}
					switch sent := int(c.sent.Load()); {
					case !stalled:
						c.want(t, f, sent, 0, 0)
					case name == "drain": // A Close that runs out of time loses what is in the links.
						c.want(t, f, 0, 0, sent+1-495+5) // Five open panes die in place of their messages.
					}
					for _, letter := range f.dead {
						wantError(t, letter.Cause, pipeline.CodeAborted, "")
					}
				})
			})
		}
	}
}

func TestGoexitInAJoinFreesItsSenders(t *testing.T) {
	inBubble(t, joinStages, func(t *testing.T, f *fixture) {
		quiet := pipeline.NewInlet[int](f.Pipeline, "quiet")
		collect(pipeline.Join(pipeline.FromSeq(f.Pipeline, "source", upTo(joinCount)), quiet, "join", tenths, stampMilli,
			func(n int) (int, time.Time) {
				runtime.Goexit()
				return stampMilli(n)
			}), "sink")
		check(t, f.Start())
		synctest.Wait()
		check(t, quiet.Send(t.Context(), 0))
		<-f.Done()
		wantError(t, f.Err(), pipeline.CodeAborted, "lost its actor")
	})
}

func TestHoldingBackChangesNoResult(t *testing.T) {
	for seed := range uint64(10) {
		t.Log("seed", seed)
		var panes [2][]pipeline.Pane[int, pipeline.Sides[int, int]]
		var dead [2]int
		for run, limit := range []int{0, 600} {
			random := rand.New(rand.NewPCG(seed, 0))
			size := time.Duration(4+random.IntN(12)) * time.Millisecond
			windows := pipeline.WindowConfig{Size: size, Slide: size / time.Duration(1+random.IntN(3)), Grace: size / 2}
			inBubble(t, stages{"join": {MaxHeld: limit, Capacity: 1 + random.IntN(400)}}, func(t *testing.T, f *fixture) {
				side := func(name string) pipeline.Stream[int] {
					random := rand.New(rand.NewPCG(random.Uint64(), 0))
					return pipeline.From(f.Pipeline, name, func(_ context.Context, yield func(int) bool) error {
						for n := -500; n < 500 && yield(n-random.IntN(20)); n++ {
							if random.IntN(200) == 0 {
								time.Sleep(time.Duration(random.IntN(900)) * time.Millisecond)
							}
						}
						return nil
					})
				}
				got := collect(pipeline.Join(side("left"), side("right"), "join", windows, stampMilli, stampMilli), "sink")
				check(t, f.Run(t.Context()))
				panes[run], dead[run] = *got, len(f.dead)
			})
		}
		equal(t, dead[1], dead[0])
		equal(t, panes[1], panes[0])
	}
}
