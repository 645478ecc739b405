package timing_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/atoll/atoll/timing"
)

func TestMetronomeBeatsOnTheRightTickForAnHour(t *testing.T) {
	for _, perMinute := range []int{60, 97, 120, 9000} {
		m, beats := timing.BPM(float64(perMinute)), 0
		for tick := 1; tick <= 216_000; tick++ {
			if beats += m.Advance(1.0 / 60); beats != tick*perMinute/3600 || m.Beats != uint64(beats) {
				t.Fatalf("at %d a minute, tick %d has seen %d beats and counted %d", perMinute, tick, beats, m.Beats)
			}
		}
	}
	for _, m := range []timing.Metronome{{}, timing.BPM(0), timing.BPM(-1), timing.BPM(math.NaN())} {
		if beats := m.Advance(1e6); beats != 0 {
			t.Errorf("%+v beat %d times", m, beats)
		}
	}
	if m := (timing.Metronome{Period: 1e-300}); m.Advance(1e18) != math.MaxInt32 || m.Fraction != 0 {
		t.Errorf("endless beats left %+v", m)
	}
}

func TestPhaseFollowsItsWaves(t *testing.T) {
	for _, frequency := range []float64{0.37, -1.9, 441.3} {
		p, cycles := timing.Phase{Frequency: frequency}, 0
		for tick := 1; tick <= 10_000; tick++ {
			cycles += p.Advance(1.0 / 60)
			turns := frequency * float64(tick) / 60
			sine := math.Sin(2 * math.Pi * turns)
			if !within(float64(cycles)+p.Turn, turns, 1e-9) || !within(p.Sine(), sine, 1e-8) ||
				!within(p.Triangle(), math.Asin(sine)*2/math.Pi, 1e-7) || p.Square()*sine < -1e-8 {
				t.Fatalf("%+v after %d ticks and %d cycles", p, tick, cycles)
			}
		}
	}
	if p := (timing.Phase{Frequency: -1e-30}); p.Advance(1) != -1 || p.Turn >= 1 {
		t.Errorf("a hair backwards gave %+v", p)
	}
}

func TestTimersMatchCounting(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for length := uint64(1); length < 20; length++ {
		once, again := timing.After(length), timing.Every(length)
		var now, onceFired, againFired uint64
		for range 50 {
			ticks := r.Uint64N(12)
			now, onceFired, againFired = now+ticks, onceFired+once.Advance(ticks), againFired+again.Advance(ticks)
			if onceFired != min(now/length, 1) || againFired != now/length || once.Running() != (now < length) ||
				!within(again.Progress(), float64(now%length)/float64(length), 1e-15) {
				t.Fatalf("by tick %d, %+v fired %d times and %+v fired %d", now, once, onceFired, again, againFired)
			}
		}
		once.Restart()
		if again.Stop(); once != timing.After(length) || again.Tick() || again.Progress() != 1 {
			t.Fatalf("restarted to %+v, and stopped to %+v", once, again)
		}
	}
	if stopped, next := (timing.Timer{}), timing.After(0); stopped.Tick() || !next.Tick() || next.Tick() {
		t.Errorf("got %+v and %+v", stopped, next)
	}
}

func TestTicks(t *testing.T) {
	for seconds, want := range map[float64]uint64{0: 0, -1: 0, math.NaN(): 0, 0.001: 1, 0.07: 7, 0.071: 8, math.Inf(1): math.MaxUint64} {
		if got := timing.Ticks(seconds, 0.01); got != want {
			t.Errorf("%v s are %d ticks, want %d", seconds, got, want)
		}
	}
}
