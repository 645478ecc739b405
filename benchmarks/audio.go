package main

import (
	"context"
	"io"
	"math"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/linalg"
)

// Each voice loops a clip of its own, of a second at 44.1 kHz, at a pitch of its
// own. The listener moves in every tick, so every voice's gains glide.
const (
	audioVoices, audioClipRate = 256, 44_100
	audioRate, audioTicks      = 48_000, 60
	audioItem                  = "second of sound"
	audioSpeed                 = "× real time"
)

func init() {
	measure.Register("audio",
		measure.Benchmark{
			Name: "256 voices, resampled and panned, one core", Item: audioItem, Ours: audioMixer,
			Baselines: []measure.Baseline{{Name: "plain loop, linear interpolation", Work: audioPlainLoop}},
			Limits:    []measure.Limit{measure.AtLeast(audioSpeed, 50), measure.AllocationsAtMost(0)},
		},
		measure.Benchmark{
			Name: "256 entities, through the actor to 16-bit PCM", Item: audioItem, Ours: audioWorld,
			Baselines: []measure.Baseline{{Name: "the mixer alone", Work: audioMixer}},
		},
	)
}

func audioScene(r *measure.Round) (map[string]*audio.Clip, []audio.Sound) {
	sounds := make([]audio.Sound, audioVoices)
	for i := range sounds {
		sounds[i] = audio.Sound{
			Clip: string(rune('A' + i)), Loop: true, Decibels: -12, Semitones: float32(i%25 - 12),
			Near: 1, Position: linalg.Vec3{X: float32(i - audioVoices/2), Z: -10},
		}
	}
	return measure.Keep(r, func() (map[string]*audio.Clip, func()) {
		clips := map[string]*audio.Clip{}
		for i, sound := range sounds {
			samples := make([]float32, audioClipRate)
			for j := range samples {
				samples[j] = float32(math.Sin(2 * math.Pi * float64((200+i)*j) / audioClipRate))
			}
			clip, err := audio.NewClip(audioClipRate, samples)
			r.Check(err)
			clips[sound.Clip] = clip
		}
		return clips, nil
	}), sounds
}

func audioListener(tick int) audio.Pose {
	return audio.Pose{Position: linalg.Vec3{X: float32(tick) / 10}}
}

// audioSeconds repeats a second of ticks, and reports the speed.
func audioSeconds(r *measure.Round, tick func(int)) {
	start, seconds := time.Now(), 0.0
	r.Repeat(1, func() {
		for i := range audioTicks {
			tick(i)
		}
		seconds++
	})
	r.Report(audioSpeed, seconds/time.Since(start).Seconds())
}

func audioMixer(r *measure.Round) {
	clips, sounds := audioScene(r)
	mixer, err := audio.NewMixer(audio.Config{Clips: func(name string) *audio.Clip { return clips[name] }})
	r.Check(err)
	for _, sound := range sounds {
		mixer.Play(sound)
	}
	out := make([]float32, 2*audioRate/audioTicks)
	audioSeconds(r, func(tick int) {
		mixer.Listen(audioListener(tick))
		mixer.Mix(out)
	})
}

// audioPlainLoop does less than the mixer: its interpolation is cruder, and its gains jump.
func audioPlainLoop(r *measure.Round) {
	clips, sounds := audioScene(r)
	positions, out := make([]float64, len(sounds)), make([]float32, 2*audioRate/audioTicks)
	audioSeconds(r, func(tick int) {
		clear(out)
		for v, sound := range sounds {
			offset := sound.Position.Minus(audioListener(tick).Position)
			distance := float64(offset.Length())
			pan := float64(offset.X) / distance
			left, right := float32(math.Sqrt((1-pan)/2)/distance), float32(math.Sqrt((1+pan)/2)/distance)
			samples, at := clips[sound.Clip].Channels()[0], positions[v]
			stride := math.Exp2(float64(sound.Semitones)/12) * audioClipRate / audioRate
			for i := 0; i < len(out); i += 2 {
				whole := int(at)
				value := samples[whole] + float32(at-float64(whole))*(samples[whole+1]-samples[whole])
				out[i] += value * left
				out[i+1] += value * right
				if at += stride; at >= audioClipRate-1 {
					at -= audioClipRate - 1
				}
			}
			positions[v] = at
		}
	})
}

func audioWorld(r *measure.Round) {
	ctx := context.Background()
	clips, sounds := audioScene(r)
	engine, err := atoll.New(atoll.Config{})
	r.Check(err)
	defer engine.Close(ctx)
	player, err := audio.Start(engine.Actors(), io.Discard, audio.Config{Format: audio.PCM16, Clips: func(name string) *audio.Clip { return clips[name] }})
	r.Check(err)
	w := engine.World()
	r.Check(audio.Add(w, func(p audio.Pose) audio.Pose { return p }))
	r.Check(player.Attach(w))
	for _, sound := range sounds {
		_, err := ecs.Spawn(w, audio.Source{Sound: sound})
		r.Check(err)
	}
	ears, err := ecs.Spawn(w, audio.Listener{})
	r.Check(err)
	audioSeconds(r, func(tick int) {
		r.Check(ecs.Set(w, ears, audioListener(tick)))
		r.Check(engine.Step(ctx))
	})
}
