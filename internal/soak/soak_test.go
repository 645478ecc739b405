//go:build !race

// Package soak runs every subsystem at once, with random faults, and looks for
// leaks and for a replay that differs. By default each fault comes once:
//
//	go test ./internal/soak
//	go test ./internal/soak -v -soak 10m
//
// Only a run of a minute or more judges memory. Past ten minutes, add -timeout 0.
// The seed repeats the choices of a run, though not its timing. There is no race
// build, since Proto.Actor's remoting has data races of its own.
package soak

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

var (
	length = flag.Duration("soak", 0, "how long to soak; by default, until each fault has come once")
	seed   = flag.Uint64("seed", rand.Uint64(), "the seed of the world and of the faults")
)

// patience bounds each wait, so that a hang fails with the name of its activity.
const patience = time.Minute

// TestMain keeps go test's usual ten minutes from ending a soak of that length.
func TestMain(m *testing.M) {
	if flag.Parse(); *length > 0 {
		check(flag.Set("test.timeout", (*length + 10*time.Minute).String()))
	}
	m.Run()
}

func TestSoak(t *testing.T) {
	t.Logf("-seed %d", *seed)
	goroutines, files := goleak.IgnoreCurrent(), openFiles()
	t.Run("run", soak)
	verifyNothingLeft(t, goroutines, files)
}

func soak(t *testing.T) {
	ctx := context.WithoutCancel(t.Context()) // Cleanups use it too.
	system := must(actors.NewSystem(actors.Config{Logger: new(zerolog.Nop()), Diagnostics: diagnostics.Config{Capacity: 200}}))
	s := &site{t: t, ctx: ctx, system: system, codes: map[diagnostics.Code]int{}}
	s.atEnd(system.Close)
	s.tallyReports()
	s.findGPU()

	town := s.startTown()
	var activities []activity
	activities = append(activities, town.faults(s)...)
	activities = append(activities, s.startFeed(town)...)
	activities = append(activities, s.startRoom(town)...)
	activities = append(activities, s.startPainter(town)...)
	activities = append(activities, s.startCluster()...)
	s.keepBusy(activities)
}

// A site is what all parts of a soak share.
type site struct {
	t      *testing.T
	ctx    context.Context
	system *actors.System
	hasGPU bool

	mu    sync.Mutex
	codes map[diagnostics.Code]int // of the records reported, and of their causes
}

// atEnd closes a part before those that were started earlier.
func (s *site) atEnd(end func(context.Context) error) {
	s.t.Helper()
	s.t.Cleanup(func() {
		s.t.Helper()
		ctx, cancel := context.WithTimeout(s.ctx, patience)
		defer cancel()
		if err := end(ctx); err != nil {
			s.t.Error(err)
		}
	})
}

func (s *site) tallyReports() {
	reports := must(s.system.Diagnostics().Subscribe(diagnostics.LevelInfo, 1<<14))
	var reading sync.WaitGroup
	reading.Go(func() {
		for report := range reports.Records() {
			s.mu.Lock()
			if s.codes[report.Code] == 0 {
				s.t.Logf("the first %s: %.200q", report.Code, report.Error())
			}
			for _, record := range diagnostics.Trace(report) {
				s.codes[record.Code]++
			}
			s.mu.Unlock()
		}
	})
	s.t.Cleanup(func() {
		reports.Close()
		reading.Wait()
		s.t.Log("reported:", s.codes)
	})
}

// reported causes a fault, and waits for a new report of each code.
func (s *site) reported(ctx context.Context, cause func() error, codes ...diagnostics.Code) error {
	s.mu.Lock()
	before := maps.Clone(s.codes)
	s.mu.Unlock()
	if err := cause(); err != nil {
		return err
	}
	for _, code := range codes {
		if err := await(ctx, "a report of "+string(code), func() bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.codes[code] > before[code]
		}); err != nil {
			return err
		}
	}
	return nil
}

// An activity is done again and again, on a goroutine of its own. A fault's
// round also checks that the fault was reported, and mends it.
type activity struct {
	name  string
	fault bool
	pause time.Duration // between rounds, on average
	round func(context.Context, *rand.Rand) error
}

// keepBusy returns when the time is up and each activity has had a round,
// or when one has failed.
func (s *site) keepBusy(activities []activity) {
	going, stop := context.WithCancel(s.ctx)
	defer stop()
	var owed, running sync.WaitGroup
	rounds := make([]int, len(activities))
	for i, a := range activities {
		owed.Add(1)
		paid := sync.OnceFunc(owed.Done)
		running.Go(func() {
			defer paid()
			random := rand.New(rand.NewPCG(*seed, uint64(i)))
			for brief := *length == 0; sleep(going, a.nextPause(random, brief)); {
				ctx, cancel := context.WithTimeout(s.ctx, patience)
				err := a.round(ctx, random)
				if cancel(); err != nil {
					s.t.Errorf("%s, round %d: %v", a.name, rounds[i]+1, err)
					stop()
				}
				rounds[i]++
				if paid(); brief && a.fault {
					return
				}
			}
		})
	}
	if *length >= time.Minute {
		watchMemory(going, s.t, *length)
	} else {
		sleep(going, *length)
	}
	owed.Wait()
	stop()
	running.Wait()
	for i, a := range activities {
		s.t.Logf("%6d × %s", rounds[i], a.name)
	}
}

func (a activity) nextPause(random *rand.Rand, brief bool) time.Duration {
	if brief {
		a.pause = min(a.pause/4, 500*time.Millisecond)
	}
	return upTo(random, 2*a.pause)
}

func upTo(random *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(most)))
}

// sleep reports whether ctx outlasted it.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func await(ctx context.Context, what string, holds func() bool) error {
	for !holds() {
		if !sleep(ctx, 10*time.Millisecond) {
			return fmt.Errorf("waited in vain for %s", what)
		}
	}
	return nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
