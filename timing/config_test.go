package timing_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/timing"
)

func TestSeconds(t *testing.T) {
	for config, want := range map[timing.Config]float64{
		{}:                   1.0 / 60,
		{Rate: 144}:          1.0 / 144,
		{Step: 0.001}:        0.001,
		{Rate: 20, Scale: 4}: 0.05,
	} {
		if err := config.Validate(); err != nil || config.Seconds() != want {
			t.Errorf("%+v: got %v s and %v, want %v s", config, config.Seconds(), err, want)
		}
	}
}

func TestBadSettingsNameTheirKey(t *testing.T) {
	for key, configs := range map[string][]timing.Config{
		"step":      {{Step: -1}, {Step: math.NaN()}, {Step: math.Inf(1)}, {Step: 1e-300}},
		"rate":      {{Rate: -60}, {Rate: math.NaN()}, {Rate: math.Inf(1)}, {Rate: 60, Step: 1}},
		"scale":     {{Scale: -1}, {Scale: math.NaN()}, {Scale: 1e7}},
		"max_steps": {{MaxSteps: -1}, {MaxSteps: 1<<20 + 1}},
		"mode":      {{Mode: 3}},
	} {
		for _, config := range configs {
			_, err := timing.NewAccumulator(config)
			var record *diagnostics.Record
			if !errors.As(err, &record) || record.Code != diagnostics.CodeBadSetting {
				t.Fatalf("%+v: got %v, want a bad setting", config, err)
			}
			if got, _ := diagnostics.Value[string](record, "key"); got != key {
				t.Errorf("%+v: blames %q, want %q", config, got, key)
			}
		}
	}
}

func TestModeText(t *testing.T) {
	for text, want := range map[string]timing.Mode{"real_time": timing.RealTime, "Fast": timing.Fast, "MANUAL": timing.Manual} {
		mode := timing.Mode(9)
		if err := mode.UnmarshalText([]byte(text)); err != nil || mode != want {
			t.Errorf("%q: got %v and %v, want %v", text, mode, err, want)
		}
		if written, _ := want.MarshalText(); string(written) != strings.ToLower(text) {
			t.Errorf("%q is written as %q", text, written)
		}
	}
	if err := new(timing.Mode).UnmarshalText([]byte("quick")); err == nil || !strings.Contains(err.Error(), `"fast"`) {
		t.Errorf("got %v, want the choices listed", err)
	}
}
