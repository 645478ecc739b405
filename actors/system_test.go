package actors_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// logLines is a log writer that waits for its gate, if it has one.
type logLines struct {
	journal[string]
	gate chan struct{}
}

func (l *logLines) Write(line []byte) (int, error) {
	if l.gate != nil {
		<-l.gate
	}
	l.add(string(line))
	return len(line), nil
}

func (l *logLines) config() actors.Config { return actors.Config{Logger: new(zerolog.New(l))} }

func TestStartAndStopLogNothing(t *testing.T) {
	log := new(logLines)
	system := newSystem(t, log.config())
	check(t, notes(new(probe).spawn(system, "quiet"), actors.LinkConfig{}).Send(t.Context(), 1))
	check(t, system.Close(t.Context()))
	wantList(t, log.all())
	wantList(t, system.Diagnostics().Records())
}

func TestRepeatsAreCountedWhenTheWindowOrTheSystemCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := new(logLines)
		system := newSystem(t, log.config())
		for _, finish := range []func(){func() { time.Sleep(11 * time.Second) }, func() { check(t, system.Close(t.Context())) }} {
			before := len(log.all())
			for range 100 {
				system.Report(diagnostics.Warn("test.again", "again"))
			}
			finish()
			lines := log.all()[before:]
			want(t, "lines", len(lines), 6)
			want(t, lines[5], strings.Contains(lines[5], `"repeats":95`), true)
		}
	})
}

func TestStuckLogHoldsUpNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := &logLines{gate: make(chan struct{})}
		system := newSystem(t, log.config())
		system.Report(diagnostics.Warn("test.first", "first"))
		synctest.Wait()
		for range 5096 {
			system.Report(diagnostics.Warn("test.flood", "flood"))
		}
		want(t, "published", system.Diagnostics().Count(diagnostics.LevelWarn), 5097)
		close(log.gate)
		synctest.Wait()
		want(t, log.all()[1], strings.Contains(log.all()[1], "skipped 1000 records"), true)
	})
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { panic("broken") }

func TestPanickingLogDoesNotFeedItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		system := newSystem(t, actors.Config{Logger: new(zerolog.New(brokenWriter{}))})
		system.Report(diagnostics.Warn("test.once", "once"))
		synctest.Wait()
		want(t, "failures", len(reported(system, actors.CodePanic)), 1)
	})
}

func TestIdleSystemHasNoGoroutine(t *testing.T) {
	system := newSystem(t, actors.Config{Spin: time.Millisecond})
	for range 20 {
		ref := new(probe).spawn(system, "idle")
		check(t, notes(ref, actors.LinkConfig{}).Send(t.Context(), 1))
		must(actors.Ask(t.Context(), ref, (*probe).Double, 1))
	}
	deadline := time.Now().Add(time.Minute)
	for err := goleak.Find(); err != nil; err = goleak.Find() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestActorsListsActorsAndLinks(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		first, second := new(probe).spawn(system, "twin"), new(probe).spawn(system, "twin", actors.Pinned())
		notes(second, actors.LinkConfig{Name: "left"})
		must(notes(second, actors.LinkConfig{Name: "right"}).SendBatch(t.Context(), upTo(3)))
		check(t, actors.Tell(second, (*probe).Note, 0))
		synctest.Wait()

		all := system.Actors()
		wantList(t, []string{all[0].Name, all[1].ID, all[2].ID}, "diagnostics", first.PID().Id, second.PID().Id)
		want(t, "twins differ", all[1].ID != all[2].ID, true)
		want(t, "pinned", all[2].Pinned, true)
		want(t, "handled", all[2].Handled, 1)
		wantList(t, all[2].Links,
			actors.LinkStats{ID: 1, Name: "left", Capacity: 1024},
			actors.LinkStats{ID: 2, Name: "right", Capacity: 1024, Sent: 3, Handled: 3})
	})
}

func TestBadSettingsNameTheirKey(t *testing.T) {
	for key, config := range map[string]actors.Config{
		"link_capacity":        {LinkCapacity: -1},
		"control_capacity":     {ControlCapacity: 1<<24 + 1},
		"spin":                 {Spin: time.Hour},
		"supervision.backoff":  {Supervision: actors.Supervision{Backoff: -1}},
		"diagnostics.capacity": {Diagnostics: diagnostics.Config{Capacity: -1}},
	} {
		_, err := actors.NewSystem(config)
		wantError(t, err, diagnostics.CodeBadSetting)
		got, _ := diagnostics.Value[string](diagnostics.Trace(err)[0], "key")
		want(t, "key", got, key)
	}
	system := newSystem(t, actors.Config{})
	_, err := actors.Spawn(system, "bad", func() int { return 0 }, actors.Spin(-1))
	wantError(t, err, diagnostics.CodeBadSetting)
	_, err = actors.Spawn[int](system, "bad", nil)
	wantError(t, err, actors.CodeMisuse)
}
