//go:build !race

package soak

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// A gauge may grow from the early window to the late one by a tenth, and its slack.
type gauge struct {
	name  string
	slack float64
	read  func() float64
}

var gauges = []gauge{
	{"MiB of live heap", 0.5, liveHeapMiB},
	{"MiB resident", 4, residentMiB},
	{"goroutines", 10, func() float64 { return float64(runtime.NumGoroutine()) }},
	{"open files", 5, func() float64 { return float64(len(openFiles())) }},
}

// watchMemory compares the second fifth of a run, when caches and rings have
// filled, with the last. With -artifacts it leaves a heap profile of each fifth.
func watchMemory(ctx context.Context, t *testing.T, length time.Duration) {
	const fifths, samples = 5, 15
	start, medians := time.Now(), make([][]float64, len(gauges))
	for fifth := range fifths {
		readings := make([][]float64, len(gauges))
		for sample := range samples {
			if !sleep(ctx, length*time.Duration(fifth*samples+sample+1)/(fifths*samples)-time.Since(start)) {
				return
			}
			debug.FreeOSMemory()
			for i, g := range gauges {
				readings[i] = append(readings[i], g.read())
			}
		}
		for i := range gauges {
			slices.Sort(readings[i])
			medians[i] = append(medians[i], readings[i][samples/2])
		}
		profile := must(os.Create(filepath.Join(t.ArtifactDir(), fmt.Sprintf("heap%d.pprof", fifth+1))))
		check(pprof.WriteHeapProfile(profile))
		check(profile.Close())
	}
	for i, g := range gauges {
		t.Logf("%s, in each fifth: %.1f", g.name, medians[i])
		if early, late := medians[i][1], medians[i][fifths-1]; late > 1.1*early+g.slack {
			t.Errorf("%.1f %s have become %.1f", early, g.name, late)
		}
	}
}

func liveHeapMiB() float64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64()) / (1 << 20)
}

// residentMiB is 0 anywhere but on Linux.
func residentMiB() float64 {
	var total, resident int
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		must(fmt.Sscan(string(text), &total, &resident))
	}
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

// openFiles is empty anywhere but on Linux.
func openFiles() (targets []string) {
	// Go's poller opens files of its own when it is first used.
	check(must(net.Listen("tcp", "127.0.0.1:0")).Close())
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			targets = append(targets, target)
		}
	}
	return targets
}

// verifyNothingLeft waits, since Proto.Actor sleeps for two seconds after a
// connection that was still being made when its node closed.
func verifyNothingLeft(t *testing.T, goroutines goleak.Option, files []string) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	var (
		running error
		open    []string
	)
	if await(ctx, "the end", func() bool {
		running = goleak.Find(goroutines)
		open = slices.DeleteFunc(openFiles(), func(target string) bool { return slices.Contains(files, target) })
		return running == nil && len(open) == 0
	}) != nil {
		t.Errorf("still open: %q\nstill running: %v", open, running)
	}
}
