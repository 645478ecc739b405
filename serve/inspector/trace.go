package inspector

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime/pprof"
	"time"

	"github.com/atoll/atoll/ecs"
)

// traceFile is in Chrome's Trace Event Format. Perfetto wants the events of a
// thread to nest or be apart, so the ticks have one thread and each shard its own.
type traceFile struct {
	Events []traceEvent `json:"traceEvents"`
	Unit   string       `json:"displayTimeUnit"`
}

type traceEvent struct {
	Name     string `json:"name"`
	Category string `json:"cat,omitempty"`
	Phase    string `json:"ph"` // "X" has a duration, and "M" names a process or thread
	Process  int    `json:"pid"`
	Thread   int    `json:"tid"`
	// These are in microseconds.
	Start    float64   `json:"ts"`
	Duration float64   `json:"dur"`
	Args     traceArgs `json:"args"`
}

type traceArgs struct {
	Name string `json:"name,omitempty"`
	Tick uint64 `json:"tick,omitempty"`
	// Undrawn is the nanoseconds of slices that a very large tick had no room for.
	Undrawn time.Duration `json:"undrawn_ns,omitempty"`
}

func (in *Inspector) serveTrace(w http.ResponseWriter, r *http.Request) error {
	count, err := whole(r, "ticks", 100, 1, maxTicks)
	if err != nil {
		return err
	}
	seconds, err := whole(r, "seconds", 5, 1, maxSeconds)
	if err != nil {
		return err
	}
	if in.engine == nil {
		return errNoWorld
	}
	trace := in.engine.World().Monitor().Trace(int(count))
	sleep(r.Context(), seconds, trace.Done())
	ticks := trace.Stop()
	if len(ticks) == 0 {
		return refuse(http.StatusConflict, "no tick ended within %d s: the world is paused, stuck or halted", seconds)
	}
	w.Header().Set("Content-Disposition", `attachment; filename="atoll-trace.json"`)
	return writeJSON(w, traceOf(in.config.Title, ticks))
}

func traceOf(title string, ticks []ecs.TickTrace) traceFile {
	const process, tickThread, firstShard = 1, 1, 2
	file := traceFile{Unit: "ns"}
	name := func(kind, name string, thread int) {
		file.Events = append(file.Events, traceEvent{Name: kind, Phase: "M", Process: process, Thread: thread, Args: traceArgs{Name: name}})
	}
	span := func(name, category string, thread int, start, duration time.Duration, args traceArgs) {
		file.Events = append(file.Events, traceEvent{name, category, "X", process, thread, float64(start) / 1e3, float64(duration) / 1e3, args})
	}
	name("process_name", title, tickThread)
	name("thread_name", "ticks", tickThread)
	shards := 0
	for _, tick := range ticks {
		start, whole := tick.Start.Sub(ticks[0].Start), traceArgs{Tick: tick.Tick}
		for _, slice := range tick.Slices {
			for ; shards <= slice.Shard; shards++ {
				name("thread_name", fmt.Sprint("shard ", shards), firstShard+shards)
			}
			if slice.Merged {
				whole.Undrawn += slice.Duration
				continue
			}
			category := "system"
			if slice.System == "" {
				category = "sync"
			}
			span(cmp.Or(slice.System, "sync"), category, firstShard+slice.Shard, start+slice.Start, slice.Duration, traceArgs{Tick: tick.Tick})
		}
		span("tick", "tick", tickThread, start, tick.Duration, whole)
	}
	return file
}

// serveProfile does not use net/http/pprof, whose import would publish profiles
// on the default mux of every service that mounts an inspector.
func (in *Inspector) serveProfile(w http.ResponseWriter, r *http.Request) error {
	seconds, err := whole(r, "seconds", 5, 1, maxSeconds)
	if err != nil {
		return err
	}
	if in.engine != nil {
		defer in.engine.World().Monitor().LabelSystems()()
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return refuse(http.StatusConflict, "%v", err)
	}
	sleep(r.Context(), seconds, nil)
	pprof.StopCPUProfile()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="atoll-cpu.pprof"`)
	_, _ = profile.WriteTo(w) // A client that has gone needs no answer.
	return nil
}

func sleep(ctx context.Context, seconds int64, early <-chan struct{}) {
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-early:
	case <-ctx.Done():
	}
}
