package inspector_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/inspector"
	"github.com/atoll/atoll/timing"
)

// In a bubble, time passes only in Sleep, so every figure is exact.
func TestTraceAndScheduleHaveTheTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := newEngine(t, sharded, 12,
			ecs.Each1("slow", func(*ecs.Tick, ecs.Write[Position]) { time.Sleep(3 * time.Millisecond) }),
			ecs.Serial("after", func(*ecs.Tick, *ecs.World) { time.Sleep(time.Millisecond) }))
		view := inspect(t, engine, inspector.Config{})
		view.expect("GET trace", http.StatusConflict, "no tick ended")
		get[state](view, "state")
		run(t, engine)

		events := get[struct {
			TraceEvents []struct {
				Name, Ph string
				Tid      int
				Ts, Dur  float64
				Args     struct{ Name string }
			}
		}](view, "trace?ticks=5").TraceEvents
		threads, ends, spent := map[int]string{}, map[int]float64{}, map[string]float64{}
		for _, e := range events {
			switch {
			case e.Ph == "M" && e.Name == "thread_name":
				threads[e.Tid] = e.Args.Name
			case e.Ph == "X" && math.Round(1000*(e.Ts-ends[e.Tid])) < 0:
				t.Errorf("%+v overlaps the event before it", e)
			case e.Ph == "X":
				ends[e.Tid] = e.Ts + e.Dur
				spent[e.Name+" on "+threads[e.Tid]] += e.Dur
			}
		}
		for where, microseconds := range map[string]float64{
			"tick on ticks": 20_000, "after on shard 0": 5000, "slow on shard 0": 15_000, "slow on shard 1": 15_000, "slow on shard 2": 15_000,
		} {
			equal(t, where, spent[where], microseconds)
		}
		slow := get[state](view, "state").Schedule.Stages[0].Systems[0]
		equal(t, "nanoseconds a tick, by shard", [3]float64(slow.Shards), [3]float64{3e6, 3e6, 3e6})
	})
}

func TestProfileIsLabelledBySystem(t *testing.T) {
	engine := newEngine(t, atoll.Config{Clock: timing.Config{Mode: timing.Fast}}, 4000, move("the busy system"))
	view := inspect(t, engine, inspector.Config{})
	run(t, engine)
	eventually(t, "a sample has the label", func() bool {
		profile := must(io.ReadAll(must(gzip.NewReader(view.ask("GET profile?seconds=1").Body))))
		return bytes.Contains(profile, []byte("the busy system"))
	})
}
