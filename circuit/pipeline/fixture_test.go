package pipeline_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit/pipeline"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type stages = map[string]pipeline.StageConfig

var errBusy = errors.New("busy")

// fixture is a pipeline that keeps its dead letters.
type fixture struct {
	*pipeline.Pipeline
	system *actors.System
	dead   []pipeline.DeadLetter
}

func newFixture(t *testing.T, config pipeline.Config) *fixture {
	t.Helper()
	system, err := actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())})
	check(t, err)
	t.Cleanup(func() { check(t, system.Close(context.Background())) })
	f := &fixture{Pipeline: pipeline.New(system, "p", config), system: system}
	f.OnDeadLetter(func(letter pipeline.DeadLetter) error {
		f.dead = append(f.dead, letter)
		return nil
	})
	return f
}

// inBubble runs a test on a fake clock, where a deadlock fails at once. The
// clock stands still while a goroutine waits for a mutex, so a stage with
// several workers must not be held up by one that sleeps.
func inBubble(t *testing.T, config stages, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t, pipeline.Config{Stages: config})) })
}

func (f *fixture) stage(name string) pipeline.StageStats {
	stats := f.Stats()
	return stats[slices.IndexFunc(stats, func(s pipeline.StageStats) bool { return s.Name == name })]
}

func (f *fixture) deadMessages() (messages []any) {
	for _, letter := range f.dead {
		messages = append(messages, letter.Message)
	}
	return messages
}

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func of[T any](f *fixture, values ...T) *pipeline.Source[T] {
	return pipeline.FromSeq(f.Pipeline, "source", slices.Values(values))
}

func collect[T any](stream pipeline.Stream[T], name string) *[]T {
	all := new([]T)
	pipeline.To(stream, name, func(_ context.Context, value T) error {
		*all = append(*all, value)
		return nil
	})
	return all
}

func same[T any](value T) (T, error) { return value, nil }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func wantError(t *testing.T, err, target error, text string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %v with %q", err, target, text)
	}
}
