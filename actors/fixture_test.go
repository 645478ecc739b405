package actors_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// newSystem makes a system that logs nowhere by default, and closes with the test.
func newSystem(t *testing.T, config actors.Config) *actors.System {
	t.Helper()
	if config.Logger == nil {
		config.Logger = new(zerolog.Nop())
	}
	system := must(actors.NewSystem(config))
	t.Cleanup(func() { check(t, system.Close(context.WithoutCancel(t.Context()))) })
	return system
}

// inBubble runs a test on a fake clock, where synctest.Wait returns once all
// actors are asleep or blocked, and a deadlock fails at once.
func inBubble(t *testing.T, test func(*testing.T, *actors.System)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newSystem(t, actors.Config{})) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, targets ...error) {
	t.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			t.Fatalf("got error %v, want %v", err, target)
		}
	}
}

func want[T comparable](t *testing.T, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Fatalf("%s: got %v, want %v", what, got, expected)
	}
}

func wantList[T comparable](t *testing.T, got []T, expected ...T) {
	t.Helper()
	if !slices.Equal(got, expected) {
		t.Fatalf("got %v, want %v", got, expected)
	}
}

func reported(system *actors.System, code diagnostics.Code) []*diagnostics.Record {
	return slices.DeleteFunc(system.Diagnostics().Records(), func(r *diagnostics.Record) bool { return r.Code != code })
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// journal is a list that actors append to while the test reads it.
type journal[T any] struct {
	mu      sync.Mutex
	entries []T
}

func (j *journal[T]) add(entry T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
}

func (j *journal[T]) all() []T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}

// probe is an actor whose behaviour the test supplies. It notes each number
// that it handles to the end.
type probe struct {
	journal[int]
	start  func(*actors.Context) error
	stop   func(*actors.Context)
	before func(*actors.Context, int)
}

func (p *probe) Start(c *actors.Context) error {
	if p.start == nil {
		return nil
	}
	return p.start(c)
}

func (p *probe) Stop(c *actors.Context) {
	if p.stop != nil {
		p.stop(c)
	}
}

func (p *probe) Note(c *actors.Context, n int) {
	if p.before != nil {
		p.before(c, n)
	}
	p.add(n)
}

func (p *probe) NoteAll(c *actors.Context, batch *actors.Batch[int]) {
	for n := range batch.All() {
		p.Note(c, n)
	}
}

func (p *probe) Double(c *actors.Context, n int) (int, error) {
	p.Note(c, n)
	return 2 * n, nil
}

func (p *probe) Do(c *actors.Context, action func(*actors.Context)) { action(c) }

func (p *probe) spawn(system *actors.System, name string, options ...actors.Option) *actors.Ref[*probe] {
	return must(actors.Spawn(system, name, func() *probe { return p }, options...))
}

func notes(ref *actors.Ref[*probe], config actors.LinkConfig) *actors.Link[int] {
	return must(actors.Connect(ref, (*probe).Note, config))
}

func do(t *testing.T, ref *actors.Ref[*probe], action func(*actors.Context)) {
	t.Helper()
	check(t, actors.Tell(ref, (*probe).Do, action))
}

// gated makes a probe whose handlers wait until the gate is closed, or the
// actor is aborted.
func gated() (*probe, chan struct{}) {
	gate := make(chan struct{})
	return &probe{before: func(c *actors.Context, _ int) {
		select {
		case <-gate:
		case <-c.Done():
		}
	}}, gate
}

// failsOn makes a probe that panics on the given numbers.
func failsOn(bad ...int) *probe {
	return &probe{before: func(_ *actors.Context, n int) {
		if slices.Contains(bad, n) {
			panic("bad number")
		}
	}}
}
