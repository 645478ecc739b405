package audio_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/atolltest"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/linalg"
)

type place struct{ linalg.Vec3 }

func poseOf(p place) audio.Pose { return audio.Pose{Position: p.Vec3} }

// drum clicks in every so-manyth tick.
type drum struct{ Every uint64 }

func addDrums(w *ecs.World) error {
	return errors.Join(w.Add(ecs.Each2("drums", func(t *ecs.Tick, drums ecs.Read[drum], sounds ecs.Emitter[audio.Sound]) {
		for _, d := range drums {
			if t.Number%d.Every == 0 {
				sounds.Push(audio.Sound{Clip: "click", Pan: -1, Loop: true, Decibels: -float32(d.Every) / 10})
			}
		}
	})), audio.Add(w, poseOf))
}

// studio is an engine with a player, whose clips are one sample of 1, or "hum": a second of them.
type studio struct {
	*atoll.Engine
	t      *testing.T
	player *audio.Player
	tape   bytes.Buffer
}

func newStudio(t *testing.T, setup atoll.Config, config audio.Config, out io.Writer) *studio {
	quiet := zerolog.Nop()
	setup.Actors.Logger = &quiet
	s := &studio{Engine: must(atoll.New(setup)), t: t}
	t.Cleanup(func() { succeed(t, s.Close(context.WithoutCancel(t.Context()))) })
	clips := map[string]*audio.Clip{"click": cosine(48000, 1, 0), "hum": cosine(48000, 48000, 0)}
	if config.Format = audio.WAVFloat; config.Clips == nil {
		config.Clips = func(name string) *audio.Clip { return clips[name] }
	}
	if out == nil {
		out = &s.tape
	} else {
		config.Format = audio.PCM16
	}
	s.player = must(audio.Start(s.Actors(), out, config))
	succeed(t, errors.Join(addDrums(s.World()), s.player.Attach(s.World())))
	return s
}

func (s *studio) run(ticks int) {
	for range ticks {
		succeed(s.t, s.Step(s.t.Context()))
	}
}

func (s *studio) finish() (left, right []float32) {
	succeed(s.t, s.player.Close(s.t.Context()))
	channels := must(audio.ReadWAV(&s.tape)).Channels()
	return channels[0], channels[1]
}

func (s *studio) expectClicks(frames int, want ...int) {
	s.t.Helper()
	left, _ := s.finish()
	var got []int
	for i, value := range left {
		if value != 0 {
			got = append(got, i)
		}
	}
	if !slices.Equal(got, want) || len(left) != frames {
		s.t.Errorf("got clicks at %v of %d, want %v of %d", got, len(left), want, frames)
	}
}

func TestTickMapsToSample(t *testing.T) {
	var setup atoll.Config
	setup.Clock.Rate = 144 // 333⅓ frames a tick
	s := newStudio(t, setup, audio.Config{}, nil)
	must(ecs.Spawn(s.World(), drum{50}))
	succeed(t, ecs.Push(s.World(), audio.Sound{Clip: "click", Delay: 0.25}))
	s.run(144)
	s.expectClicks(48000, 12000, 16333, 33000)
}

func TestPlayerHearsFromWhenItIsAttached(t *testing.T) {
	s := newStudio(t, atoll.Config{}, audio.Config{}, nil)
	must(ecs.Spawn(s.World(), drum{3}))
	s.run(4)
	var tape bytes.Buffer
	late := must(audio.Start(s.Actors(), &tape, audio.Config{Format: audio.WAVFloat, Clips: always(cosine(48000, 1, 0))}))
	bare := must(ecs.NewWorld(ecs.Config{Shards: 1}))
	defer bare.Close(t.Context())
	if err := late.Attach(bare); !errors.Is(err, ecs.CodeMisuse) {
		t.Errorf("a world without Add gave %v", err)
	}
	runtime.GC() // Only the world keeps its outlet.
	succeed(t, late.Attach(s.World()))
	s.run(5)
	s.expectClicks(4*800, 2*800)
	s.player = late
	succeed(t, late.Close(t.Context()))
	s.tape = tape
	s.expectClicks(5*800, 800, 4*800)
}

func TestSourceFollowsItsEntity(t *testing.T) {
	s := newStudio(t, atoll.Config{}, audio.Config{}, nil)
	w := s.World()
	source := audio.Source{Sound: audio.Sound{Clip: "hum", Near: 1, Position: linalg.Vec3{X: 1}}}
	bee, ears := must(ecs.Spawn(w, source)), must(ecs.Spawn(w, audio.Listener{}))
	for _, change := range []func() error{
		func() error { return ecs.Set(w, bee, place{linalg.Vec3{X: 3}}) },
		func() error { return ecs.Set(w, ears, place{linalg.Vec3{X: 6}}) },
		func() error { source.Decibels = -20; return ecs.Set(w, bee, source) },
		func() error { source.Take, source.Delay = 1, 0.01; return ecs.Set(w, bee, source) },
		func() error { w.Despawn(bee); return nil },
	} {
		succeed(t, change())
		s.run(1)
	}
	left, right := s.finish()
	for frame, want := range map[int][]float64{0: {0, 0.25}, 1599: {0.5, 0}, 2399: {0.05, 0}, 2879: {0, 0}, 2880: {0.05, 0}, 3440: {0, 0}} {
		near(t, "a frame", []float32{left[frame], right[frame]}, want...)
	}
}

func TestLoopComesBackWhenThereIsRoom(t *testing.T) {
	s := newStudio(t, atoll.Config{}, audio.Config{Voices: 1}, nil)
	must(ecs.Spawn(s.World(), audio.Source{Sound: audio.Sound{Clip: "hum", Loop: true, Pan: 1, Decibels: -20}}))
	succeed(t, ecs.Push(s.World(), audio.Sound{Clip: "click"}))
	s.run(2)
	_, right := s.finish()
	near(t, "the ticks' ends", []float32{right[799], right[1599]}, 0, 0.1)
}

func TestSourceTakesTheVoiceOfOneThatHasGone(t *testing.T) {
	s := newStudio(t, atoll.Config{}, audio.Config{Voices: 1}, nil)
	old := must(ecs.Spawn(s.World(), audio.Source{Sound: audio.Sound{Clip: "hum", Pan: -1}}))
	s.run(1)
	must(ecs.Spawn(s.World(), audio.Source{Sound: audio.Sound{Clip: "hum", Pan: 1, Decibels: -20}}))
	s.World().Despawn(old)
	s.run(1)
	_, right := s.finish()
	near(t, "the second tick", right[799:801], 0, 0.1)
}

func TestLoopStopsBeepingOnceItsClipIsThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var file bytes.Buffer
		succeed(t, must(audio.NewWriter(&file, audio.Config{})).Write(slices.Repeat([]float32{0.5}, 200)))
		files := fstest.MapFS{}
		library := must(assets.New(files, assets.Config{Report: func(*diagnostics.Record) {}}))
		defer library.Close(t.Context())
		s := newStudio(t, atoll.Config{}, audio.Config{Clips: must(audio.FromLibrary(t.Context(), library))}, nil)
		must(ecs.Spawn(s.World(), audio.Source{Sound: audio.Sound{Clip: "music.wav", Loop: true}}))
		s.run(2)
		synctest.Wait()
		files["music.wav"] = &fstest.MapFile{Data: file.Bytes()}
		library.Refresh()
		synctest.Wait()
		s.run(1)
		left, _ := s.finish()
		near(t, "the third tick", []float32{left[2000], left[2399]}, 0.5, 0.5)
	})
}

func TestListenerThatIsNotFiniteStaysPut(t *testing.T) {
	var reports []error
	m := must(audio.NewMixer(audio.Config{
		Clips:  func(string) *audio.Clip { return cosine(48000, 9, 0) },
		Report: func(r *diagnostics.Record) { reports = append(reports, r) },
	}))
	nan := float32(math.NaN())
	m.Listen(audio.Pose{Position: linalg.Vec3{X: nan}})
	m.Listen(audio.Pose{Rotation: linalg.Quat{W: nan}})
	m.Play(audio.Sound{Near: 1, Position: linalg.Vec3{X: 2}})
	out := make([]float32, 2)
	m.Mix(out)
	near(t, "the frame", out, 0, 0.5)
	if len(reports) != 1 || !errors.Is(reports[0], audio.CodeBadSound) {
		t.Errorf("got reports %v", reports)
	}
}

func TestClipsOfAnEndedMixerLeaveTheLibrary(t *testing.T) {
	library := must(assets.New(os.DirFS("testdata"), assets.Config{}))
	defer library.Close(t.Context())
	must(audio.FromLibrary(t.Context(), library, "python16.wav", "python16.wav"))
	for deadline := time.Now().Add(20 * time.Second); library.Stats().Bytes > 0; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("got %+v", library.Stats())
		}
	}
}

func TestRollbackIsHeardOnceAndAJumpAgain(t *testing.T) {
	for rollback, want := range map[time.Duration][]int{time.Second: {12, 3, 7, 11}, 50 * time.Millisecond: {19, 3, 7, 10, 14, 18}} {
		s := newStudio(t, atoll.Config{}, audio.Config{Rollback: rollback}, nil)
		must(ecs.Spawn(s.World(), drum{4}))
		var earlier ecs.State
		s.run(2)
		succeed(t, s.Capture(t.Context(), &earlier))
		s.run(7)
		succeed(t, s.Restore(t.Context(), &earlier))
		s.run(10)
		for i := range want {
			want[i] *= 800
		}
		s.expectClicks(want[0], want[1:]...)
	}
}

func TestReplayIsSilentUnlessAskedFor(t *testing.T) {
	live := newStudio(t, atoll.Config{}, audio.Config{}, nil)
	must(ecs.Spawn(live.World(), drum{3}))
	var recording bytes.Buffer
	stop := must(live.Record(t.Context(), &recording))
	live.run(5)
	succeed(t, stop(t.Context()))
	for replays, want := range map[bool][]int{false: {800, 0}, true: {4800, 1600, 4000}} {
		s := newStudio(t, atoll.Config{}, audio.Config{Replays: replays}, nil)
		must(s.Replay(t.Context(), must(atoll.OpenRecording(bytes.NewReader(recording.Bytes())))))
		s.run(1)
		s.expectClicks(want[0], want[1:]...)
	}
}

func populate(e *atoll.Engine) error {
	for i := range 60 {
		entity := must(ecs.Spawn(e.World(), drum{uint64(1 + i%7)}))
		source := audio.Source{Sound: audio.Sound{Clip: "hum", Near: 1, Semitones: float32(i % 5), Position: linalg.Vec3{X: float32(i - 30)}}}
		if err := ecs.Set(e.World(), entity, source); err != nil {
			return err
		}
	}
	return nil
}

func TestSoundLeavesTheChecksumAndIsTheSameOnAnyShards(t *testing.T) {
	setup := atoll.Config{ECS: ecs.Config{RangeSize: 8, Inline: -1, Shards: 1}}
	deaf := must(atoll.New(setup))
	defer deaf.Close(t.Context())
	succeed(t, errors.Join(addDrums(deaf.World()), populate(deaf)))
	one := newStudio(t, setup, audio.Config{Voices: 70}, nil)
	setup.ECS.Shards = 5
	many := newStudio(t, setup, audio.Config{Voices: 70, BacklogTicks: 1}, nil)
	succeed(t, errors.Join(populate(one.Engine), populate(many.Engine)))
	for range 20 {
		succeed(t, deaf.Step(t.Context()))
		one.run(1)
		many.run(1)
		if want := must(deaf.World().Checksum()); must(one.World().Checksum()) != want || must(many.World().Checksum()) != want {
			t.Fatal("the checksums differ")
		}
	}
	first, _ := one.finish()
	if second, _ := many.finish(); !slices.Equal(first, second) || slices.Max(first) < 1 {
		t.Error("the outputs differ, or are silent")
	}
	atolltest.SameResult(t, atoll.Trial{Ticks: 10, Populate: populate, Setup: func(e *atoll.Engine) error {
		player := must(audio.Start(e.Actors(), io.Discard, audio.Config{Clips: always(cosine(8000, 9, 0))}))
		return errors.Join(addDrums(e.World()), player.Attach(e.World()))
	}})
}

func TestSlowOutputHoldsUpTicksOrDropsThem(t *testing.T) {
	for _, drop := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			reader, writer := io.Pipe()
			s := newStudio(t, atoll.Config{}, audio.Config{BacklogTicks: 4, Drop: drop}, writer)
			start, read := time.Now(), make(chan int64)
			go func() {
				time.Sleep(time.Second)
				read <- must(io.Copy(io.Discard, reader))
			}()
			s.run(10)
			waited := time.Since(start) > 0
			succeed(t, errors.Join(s.player.Close(t.Context()), writer.Close()))
			ticks, dropped := <-read/3200, s.player.Stats().Dropped
			if waited == drop || dropped != map[bool]uint64{true: 6}[drop] || ticks != 10-int64(dropped) {
				t.Errorf("drop %v: waited %v, wrote %d ticks and dropped %d", drop, waited, ticks, dropped)
			}
		})
	}
}

func TestWorldOutlivesItsOutput(t *testing.T) {
	reader, writer := io.Pipe()
	succeed(t, reader.Close())
	s := newStudio(t, atoll.Config{}, audio.Config{}, writer)
	s.run(20)
	if err := s.player.SetBus(t.Context(), "x", 0); !errors.Is(err, audio.CodeBadSound) {
		t.Errorf("SetBus gave %v", err)
	}
	if err := s.player.Close(t.Context()); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Close gave %v", err)
	}
	s.run(20)
	if records := s.Actors().Diagnostics().Records(); len(records) != 1 || records[0].Code != audio.CodeOutput {
		t.Errorf("got %v", records)
	}
	if err := s.player.Attach(s.World()); !errors.Is(err, ecs.CodeMisuse) {
		t.Errorf("a second Attach gave %v", err)
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	s := newStudio(t, atoll.Config{}, audio.Config{}, io.Discard)
	succeed(t, populate(s.Engine))
	s.run(500)
	if count := testing.AllocsPerRun(50, func() { s.run(1) }); count != 0 {
		t.Errorf("got %v allocations", count)
	}
}

func TestClipsFromALibrary(t *testing.T) {
	library := must(assets.New(os.DirFS("testdata"), assets.Config{Report: func(*diagnostics.Record) {}}))
	defer library.Close(t.Context())
	clips, err := audio.FromLibrary(t.Context(), library, "python16.wav", "sox_adpcm.wav")
	if !errors.Is(err, audio.CodeBadClip) || clips("python16.wav").Frames() != 33 || library.Stats().Bytes != 33*2*4 {
		t.Errorf("got %v, %+v", err, library.Stats())
	}
	if beep := clips("sox_adpcm.wav"); beep != clips("missing.wav") || math.Abs(float64(slices.Max(beep.Channels()[0]))-0.25) > 0.01 {
		t.Error("a damaged or missing clip is no beep")
	}
}
