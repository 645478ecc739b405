package actors_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

type object = map[string]any

// newLog returns a log, and a function that parses the lines since its last call.
func newLog(t *testing.T, config diagnostics.Config) (*actors.RecordLog, func() []object) {
	var output bytes.Buffer
	return actors.NewRecordLog(zerolog.New(&output), config), func() (lines []object) {
		defer output.Reset()
		for text := range strings.Lines(output.String()) {
			var line object
			if err := json.Unmarshal([]byte(text), &line); err != nil {
				t.Fatalf("%v in %s", err, text)
			}
			lines = append(lines, line)
		}
		return lines
	}
}

func TestLogLine(t *testing.T) {
	log, lines := newLog(t, diagnostics.Config{})
	cause := diagnostics.Recovered(42).From("disk")
	r := diagnostics.Warn("save", "no $name$", diagnostics.With("name", "a\n\"b"), diagnostics.With("level", 3),
		diagnostics.With("energy", math.NaN()), diagnostics.With("wait", time.Second)).From("game").At(7).CausedBy(cause)
	log.Write(r)
	want := []object{{
		"level": "warn", "id": float64(r.ID), "code": "save", "source": "game", "tick": 7.0,
		"message": "no a\n\"b: panic: 42", "stack": cause.Stack,
		"data": object{"name": "a\n\"b", "level": 3.0, "energy": "NaN", "wait": "1s"},
		"causes": []any{object{
			"id": float64(cause.ID), "code": "panic", "source": "disk", "message": "panic: 42", "data": object{"value": "42"},
		}},
	}}
	if diff := cmp.Diff(want, lines()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAVerboseLogHasInfo(t *testing.T) {
	for verbose, want := range map[bool]int{false: 0, true: 2} {
		log, lines := newLog(t, diagnostics.Config{Verbose: verbose})
		log.Write(diagnostics.OK("test", "fine"))
		log.Write(diagnostics.Info("test", "so you know"))
		if got := len(lines()); got != want {
			t.Errorf("verbose %v: %d lines, want %d", verbose, got, want)
		}
	}
}

func TestRepeatsAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, lines := newLog(t, diagnostics.Config{MaxRepeats: 2, RepeatWindow: time.Minute})
		noisy := diagnostics.Error("test", "again").From("noisy")
		for range 10 {
			log.Write(noisy)
		}
		log.Write(noisy.From("calm"))
		if got := lines(); len(got) != 3 || got[2]["source"] != "calm" {
			t.Fatalf("first window: %v", got)
		}
		due, held := log.Due()
		if !held || time.Until(due) != time.Minute {
			t.Fatalf("due in %v, %v", time.Until(due), held)
		}
		time.Sleep(time.Minute)
		log.Write(noisy)
		if got := lines(); len(got) != 2 || got[0]["repeats"] != 8.0 || got[1]["message"] != "again" {
			t.Fatalf("second window: %v", got)
		}
	})
}

func TestEndlessSourcesShareOneLimit(t *testing.T) {
	log, lines := newLog(t, diagnostics.Config{RepeatWindow: time.Hour})
	for n := range 3000 {
		log.Write(diagnostics.Error("test", "again").From(fmt.Sprint("room ", n)))
	}
	log.Flush()
	if got := lines(); len(got) != 1024+5+1 || got[len(got)-1]["repeats"] != 3000.0-1024-5 {
		t.Errorf("%d lines, the last %v", len(got), got[len(got)-1])
	}
}
