package audio_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/linalg"
)

func TestMain(m *testing.M) {
	// The fuzzer leaves its signal handler running.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near(t *testing.T, what string, got []float32, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g float32, w float64) bool { return math.Abs(float64(g)-w) < 1e-4 }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// cosine starts at its peak, so that its first sample shows.
func cosine(rate, frames int, hertz float64) *audio.Clip {
	samples := make([]float32, frames)
	for i := range samples {
		samples[i] = float32(math.Cos(2 * math.Pi * hertz * float64(i) / float64(rate)))
	}
	return must(audio.NewClip(rate, samples))
}

func always(clip *audio.Clip) func(string) *audio.Clip {
	return func(string) *audio.Clip { return clip }
}

func mixerOf(t testing.TB, config audio.Config, clip *audio.Clip) *audio.Mixer {
	config.Clips, config.Report = always(clip), func(r *diagnostics.Record) { t.Error(r) }
	return must(audio.NewMixer(config))
}

func mix(m *audio.Mixer, frames int) []float32 {
	out := make([]float32, 2*frames)
	m.Mix(out)
	return out
}

func TestToneHasItsFrequencyLevelAndFirstSample(t *testing.T) {
	for _, c := range []struct {
		rate      int
		semitones float32
		hertz     float64
	}{{48000, 0, 400}, {44100, 0, 400}, {22050, 12, 800}, {96000, -12, 200}, {44100, 7, 599.32283}} {
		const first, frames = 1237, 24000
		m := mixerOf(t, audio.Config{}, cosine(c.rate, c.rate/50, 400))
		m.Play(audio.Sound{Loop: true, Semitones: c.semitones, Decibels: -20, Pan: -1, Delay: first / 48000.0})
		out := mix(m, frames)
		if at := slices.IndexFunc(out, func(s float32) bool { return s != 0 }); at != 2*first {
			t.Errorf("%+v: starts at sample %d", c, at)
		}
		// Two frames on, the spline no longer reaches the silence before the clip.
		for i := first; i < frames && !t.Failed(); i += 1 + 2*(first/i) {
			near(t, "frame", out[2*i:2*i+2], 0.1*math.Cos(2*math.Pi*c.hertz*float64(i-first)/48000), 0)
		}
	}
}

func TestClipAtTheMixersRateIsExactAndEnds(t *testing.T) {
	left, right := cosine(48000, 50, 700).Channels()[0], cosine(48000, 50, 5000).Channels()[0]
	m := mixerOf(t, audio.Config{}, must(audio.NewClip(48000, left, right)))
	voice := m.Play(audio.Sound{})
	want := make([]float32, 120)
	for i := range left {
		want[2*i], want[2*i+1] = left[i], right[i]
	}
	if got := mix(m, 60); !slices.Equal(got, want) || m.Change(voice, audio.Sound{}) || m.Stats() != (audio.Stats{Frames: 60}) {
		t.Errorf("got %v, %+v", got, m.Stats())
	}
}

func TestDistanceAndPan(t *testing.T) {
	const centre = math.Sqrt2 / 2
	mono := cosine(48000, 9, 0)
	stereo := must(audio.NewClip(48000, []float32{1}, []float32{0.5}))
	turnedLeft := audio.Pose{Position: linalg.Vec3{X: 10}, Rotation: linalg.AxisAngle(linalg.Vec3{Y: 1}, math.Pi/2)}
	for name, c := range map[string]struct {
		clip        *audio.Clip
		sound       audio.Sound
		listener    audio.Pose
		left, right float64
	}{
		"centre":        {clip: mono, left: centre, right: centre},
		"half right":    {clip: mono, sound: audio.Sound{Pan: 0.5}, left: 0.5, right: math.Sqrt(0.75)},
		"at the ears":   {clip: mono, sound: audio.Sound{Near: 2}, left: centre, right: centre},
		"to the right":  {clip: mono, sound: audio.Sound{Near: 2, Position: linalg.Vec3{X: 8}}, right: 0.25},
		"ahead, fading": {clip: mono, sound: audio.Sound{Near: 2, Far: 6, Position: linalg.Vec3{Z: -4}}, left: centre / 4, right: centre / 4},
		"too far":       {clip: mono, sound: audio.Sound{Near: 2, Far: 6, Position: linalg.Vec3{Z: -7}}},
		"out of reach":  {clip: mono, sound: audio.Sound{Near: 2, Position: linalg.Vec3{X: 3e38}}, listener: audio.Pose{Position: linalg.Vec3{X: -3e38}}},
		"turned":        {clip: mono, sound: audio.Sound{Near: 1, Position: linalg.Vec3{X: 7, Z: -4}}, listener: turnedLeft, left: math.Sqrt(0.1) / 5, right: math.Sqrt(0.9) / 5},
		"balance":       {clip: stereo, sound: audio.Sound{Pan: 0.75}, left: 0.25, right: 0.5},
		"placed stereo": {clip: stereo, sound: audio.Sound{Near: 1, Position: linalg.Vec3{X: -1}}, left: 0.75},
	} {
		m := mixerOf(t, audio.Config{}, c.clip)
		m.Listen(c.listener)
		m.Play(c.sound)
		near(t, name, mix(m, 1), c.left, c.right)
	}
}

func TestBusesMultiplyAndLevelsGlide(t *testing.T) {
	m := mixerOf(t, audio.Config{Buses: []string{"effects/steps", "music"}}, cosine(48000, 9, 0))
	step := m.Play(audio.Sound{Bus: "effects/steps", Loop: true, Pan: -1})
	m.Play(audio.Sound{Bus: "music", Loop: true, Pan: 1})
	near(t, "at first", mix(m, 1), 1, 1)
	succeed(t, errors.Join(m.SetBus("", -20), m.SetBus("effects", -20)))
	out := mix(m, 241)
	near(t, "halfway", out[240:242], 0.505, 0.55)
	near(t, "after 5 ms", out[480:], 0.01, 0.1)
	m.Stop(step)
	succeed(t, m.SetBus("music", float32(math.Inf(-1))))
	out = mix(m, 241)
	near(t, "fading", out[240:242], 0.005, 0.05)
	near(t, "faded", out[480:], 0, 0)
	if m.Stats().Voices != 1 || !errors.Is(m.SetBus("speech", 0), audio.CodeBadSound) {
		t.Errorf("got %+v, or no error for an unknown bus", m.Stats())
	}
}

func TestQuietestVoiceGivesWay(t *testing.T) {
	m := mixerOf(t, audio.Config{Voices: 2}, cosine(48000, 9, 0))
	var voices []audio.Voice
	for _, decibels := range []float32{-20, -40, -60, 0} {
		voices = append(voices, m.Play(audio.Sound{Decibels: decibels, Pan: 1}))
	}
	m.Stop(voices[1]) // Its slot is another's now.
	near(t, "the mix", mix(m, 1), 0, 1.1)
	if voices[2] != (audio.Voice{}) || m.Stats().Crowded != 2 {
		t.Errorf("got %v, %+v", voices, m.Stats())
	}
}

func TestFaultsAreReportedOnce(t *testing.T) {
	var reports []string
	m := must(audio.NewMixer(audio.Config{Report: func(r *diagnostics.Record) { reports = append(reports, r.Error()) }}))
	nan := float32(math.NaN())
	for range 2 {
		for _, s := range []audio.Sound{
			{Bus: "x"}, {Decibels: nan}, {Semitones: 49}, {Delay: -1}, {Pan: 2}, {Near: nan}, {Position: linalg.Vec3{Y: nan}},
		} {
			s.Clip = "bell"
			m.Play(s)
		}
	}
	if len(reports) != 8 || reports[0] != `sound "bell": there is no such clip` || !strings.Contains(reports[7], "Position") {
		t.Errorf("got %q", reports)
	}
	if peak := slices.Max(mix(m, 4800)); !(peak > 0.3 && peak < 0.4) {
		t.Errorf("two beeps peak at %v", peak)
	}
	for _, config := range []audio.Config{{Rate: 1}, {Voices: 1 << 20}, {Buses: []string{"a/"}}, {Format: "mp3"}, {BacklogTicks: -1}} {
		if _, err := audio.NewMixer(config); !errors.Is(err, diagnostics.CodeBadSetting) {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

func TestOutputDoesNotDependOnBlocks(t *testing.T) {
	for seed := range uint64(20) {
		render := func(block int) (out []float32) {
			random := rand.New(rand.NewPCG(seed, 0))
			m := mixerOf(t, audio.Config{Voices: 6}, cosine(44100, 1+random.IntN(1<<(seed%14)), 3000))
			var voices []audio.Voice
			for range 12 {
				sound := audio.Sound{Loop: random.IntN(3) > 0, Semitones: 96*random.Float32() - 48, Delay: random.Float64() / 99, Near: 1, Far: 3}
				voices = append(voices, m.Play(sound))
				m.Stop(voices[random.IntN(len(voices))/2])
				m.Listen(audio.Pose{Position: linalg.Vec3{X: 8*random.Float32() - 4}})
				for frames := random.IntN(1500); frames > 0; frames -= block {
					out = append(out, mix(m, min(block, frames))...)
				}
			}
			return out
		}
		if whole := render(2000); !slices.Equal(whole, render(37)) || !slices.Equal(whole, render(1)) {
			t.Errorf("seed %d: the outputs differ", seed)
		}
	}
}

// crowd returns what mixes a tick of 256 resampled voices, for a listener that moves.
func crowd(t testing.TB) func() {
	m, out := mixerOf(t, audio.Config{}, cosine(44100, 44100, 400)), make([]float32, 1600)
	for i := range 256 {
		m.Play(audio.Sound{Loop: true, Semitones: float32(i%24 - 12), Near: 1, Position: linalg.Vec3{X: float32(i - 128), Z: 9}})
	}
	var pose audio.Pose
	return func() {
		pose.Position.X = 1 - pose.Position.X
		m.Listen(pose)
		m.Stop(m.Play(audio.Sound{Decibels: -99}))
		m.Mix(out)
	}
}

func TestMixAllocatesNothing(t *testing.T) {
	if count := testing.AllocsPerRun(10, crowd(t)); count != 0 {
		t.Errorf("got %v allocations", count)
	}
}

func BenchmarkMix(b *testing.B) {
	tick := crowd(b)
	for b.Loop() {
		tick()
	}
	b.ReportMetric(float64(b.N)/60/b.Elapsed().Seconds(), "×real-time")
}
