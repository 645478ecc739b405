package timing_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/timing"
)

type floatKeys = []timing.Key[float64]

// keysOf takes a time and a value for each key.
func keysOf(pairs ...float64) (keys floatKeys) {
	for i := 0; i < len(pairs); i += 2 {
		keys = append(keys, timing.Key[float64]{Time: pairs[i], Value: pairs[i+1]})
	}
	return keys
}

func TestTrackMatchesAScanFromAnyCursor(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 40; n++ {
		keys := make(floatKeys, n)
		for i := range keys {
			keys[i] = timing.Key[float64]{Time: float64(3*i + r.IntN(3)), Value: r.NormFloat64()}
		}
		linear := must(timing.FloatTrack(keys, timing.TrackConfig{}))
		step := must(timing.FloatTrack(keys, timing.TrackConfig{Interpolation: timing.Hold}))
		cursor, time := timing.Cursor(r.Uint32()), 0.0
		for range 500 {
			if time += float64(r.IntN(17)-8) / 2; r.IntN(10) == 0 {
				time = float64(r.IntN(3 * n))
			}
			held, want := keys[0].Value, keys[0].Value
			for i, key := range keys {
				if key.Time <= time {
					held, want = key.Value, key.Value
					if i+1 < n {
						want += (keys[i+1].Value - held) * (time - key.Time) / (keys[i+1].Time - key.Time)
					}
				}
			}
			if got := linear.Sample(&cursor, time); !within(got, want, 1e-12) || got != linear.At(time) || step.At(time) != held {
				t.Fatalf("%v at %v gives %v and %v, want %v and %v", keys, time, got, step.At(time), want, held)
			}
		}
	}
}

func TestWraps(t *testing.T) {
	times := [...]float64{-4.5, 0.5, 1, 2, 3, 3.5, 5, 2e9 + 1.5, math.NaN(), math.Inf(1), math.Inf(-1)}
	for wrap, want := range map[timing.Wrap][len(times)]float64{
		timing.Clamp:    {10, 10, 10, 20, 30, 30, 30, 30, 10, 30, 10},
		timing.Loop:     {15, 25, 10, 20, 10, 15, 10, 15, 10, 10, 10},
		timing.PingPong: {25, 15, 10, 20, 30, 25, 10, 15, 10, 10, 10},
	} {
		track := must(timing.FloatTrack(keysOf(1, 10, 3, 30), timing.TrackConfig{Wrap: wrap}))
		single := must(timing.FloatTrack(keysOf(1, 7), timing.TrackConfig{Interpolation: timing.Cubic, Wrap: wrap}))
		for i, time := range times {
			if track.At(time) != want[i] || single.At(time) != 7 {
				t.Errorf("wrap %d at %v gives %v and %v, want %v and 7", wrap, time, track.At(time), single.At(time), want[i])
			}
		}
	}
}

func TestCubicTrackFollowsAParabolaThroughUnevenKeys(t *testing.T) {
	parabola := func(x float64) linalg.DVec2 { return linalg.DVec2{X: 3 * x, Y: 2*x*x - x} }
	var keys []timing.Key[linalg.DVec2]
	for _, time := range []float64{0, 0.1, 2, 2.01, 5, 9} {
		keys = append(keys, timing.Key[linalg.DVec2]{Time: time, Value: parabola(time)})
	}
	track := must(timing.VectorTrack(keys, timing.TrackConfig{Interpolation: timing.Cubic}))
	for time := 0.1; time <= 5; time += 0.007 {
		if got := track.At(time); !(got.Distance(parabola(time)) < 1e-10) {
			t.Fatalf("at %v it is %v, want %v", time, got, parabola(time))
		}
	}
}

func TestCubicTrackHasNoCornerAtAKeyOrASeam(t *testing.T) {
	keys := keysOf(0, 1, 0.5, 4, 3, -2, 4, 1)
	for _, wrap := range []timing.Wrap{timing.Loop, timing.PingPong} {
		track := must(timing.FloatTrack(keys, timing.TrackConfig{Interpolation: timing.Cubic, Wrap: wrap}))
		for _, key := range keys {
			const h = 1e-7
			at := track.At(key.Time)
			if left, right := (at-track.At(key.Time-h))/h, (track.At(key.Time+h)-at)/h; at != key.Value || !within(left, right, 1e-4) {
				t.Errorf("wrap %d at %v: value %v, slopes %v and %v", wrap, key.Time, at, left, right)
			}
		}
	}
}

func turnBetween(p, q linalg.DQuat) float64 {
	_, radians := p.Inverse().Times(q).AxisAngle()
	return radians
}

func TestQuaternionTracksStayUnitLengthAndNeverJump(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	keys := make([]timing.Key[linalg.DQuat], 30)
	for i := range keys {
		keys[i].Time = float64(i) + 0.8*r.Float64()
		keys[i].Value = linalg.DQuat{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64(), W: r.NormFloat64()}
	}
	for _, interpolation := range []timing.Interpolation{timing.Linear, timing.Cubic} {
		track := must(timing.QuatTrack(keys, timing.TrackConfig{Interpolation: interpolation, Wrap: timing.PingPong}))
		for time := -1.0; time < 31; time += 0.002 {
			q := track.At(time)
			if turn := turnBetween(q, track.At(time+0.002)); !within(q.Length(), 1, 1e-14) || turn > 0.05 {
				t.Fatalf("interpolation %d at %v: length %v, and a turn of %v", interpolation, time, q.Length(), turn)
			}
		}
		for _, key := range keys {
			if turn := turnBetween(track.At(key.Time), key.Value); turn > 1e-12 {
				t.Fatalf("interpolation %d misses the key at %v by %v", interpolation, key.Time, turn)
			}
		}
	}
}

// The keys make one whole turn, so the last is the negative of the first.
func TestQuaternionTracksTakeTheShortWay(t *testing.T) {
	about := func(degrees float64) linalg.DQuat { return linalg.AxisAngle(linalg.DVec3{Z: 1}, degrees*math.Pi/180) }
	keys := []timing.Key[linalg.DQuat]{
		{Time: 0, Value: about(0)}, {Time: 1, Value: about(120)}, {Time: 2, Value: about(-120)}, {Time: 3, Value: about(0)},
	}
	for _, interpolation := range []timing.Interpolation{timing.Linear, timing.Cubic} {
		track := must(timing.QuatTrack(keys, timing.TrackConfig{Interpolation: interpolation, Wrap: timing.Loop}))
		for time := 0.5; time < 6; time++ {
			if turn := turnBetween(track.At(time), about(120*time)); turn > 1e-12 {
				t.Errorf("interpolation %d at %v is off by %v", interpolation, time, turn)
			}
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadKeysAndCurvesAreNamed(t *testing.T) {
	nan, plain, cubic := math.NaN(), timing.TrackConfig{}, timing.TrackConfig{Interpolation: timing.Cubic}
	for want, err := range map[string]error{
		"keys, not 0":                           errorOf(timing.FloatTrack(keysOf(), plain)),
		"key 2, at 1 s: it is not after key 1":  errorOf(timing.FloatTrack(keysOf(0, 0, 2, 0, 1, 0), plain)),
		"key 1, at 0 s: it is not after key 0":  errorOf(timing.FloatTrack(keysOf(0, 0, 0, 1), plain)),
		"key 1: the time is NaN":                errorOf(timing.FloatTrack(keysOf(0, 0, nan, 0), plain)),
		"key 0: the time is -Inf":               errorOf(timing.FloatTrack(keysOf(math.Inf(-1), 0), plain)),
		"key 1, at 1 s: the value NaN":          errorOf(timing.FloatTrack(keysOf(0, 0, 1, nan), plain)),
		"the value {0 NaN}":                     errorOf(timing.VectorTrack([]timing.Key[linalg.DVec2]{{Value: linalg.DVec2{Y: nan}}}, plain)),
		"the value {0 0 0 NaN}":                 errorOf(timing.QuatTrack([]timing.Key[linalg.DQuat]{{Value: linalg.DQuat{W: nan}}}, plain)),
		"zero quaternion":                       errorOf(timing.QuatTrack([]timing.Key[linalg.Quat]{{}}, plain)),
		"too steep":                             errorOf(timing.FloatTrack(keysOf(0, 0, 1e-300, 1e300, 1, 0), cubic)),
		"no mix function":                       errorOf(timing.NewTrack(keysOf(0, 0), plain, nil)),
		"interpolation 9":                       errorOf(timing.FloatTrack(keysOf(0, 0), timing.TrackConfig{Interpolation: 9})),
		"wrap 9":                                errorOf(timing.FloatTrack(keysOf(0, 0), timing.TrackConfig{Wrap: 9})),
		"binding 0":                             errorOf(timing.NewClip(timing.Loop, timing.Bind[pose, string](nil, nil))),
		"cubic-bezier(1.5, 0, 1, 1)":            errorOf(timing.NewBezier(1.5, 0, 1, 1)),
		"cubic-bezier(0, NaN, 1, 1)":            errorOf(timing.NewBezier(0, nan, 1, 1)),
		"from 2 to 16777216 steps, not 1":       errorOf(timing.NewStaircase(1, timing.JumpNone)),
		"jump 9 is none of JumpEnd, JumpStart,": errorOf(timing.NewStaircase(1, 9)),
	} {
		if !errors.Is(err, timing.CodeBadAnimation) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type pose struct {
	Position linalg.Vec3
	Turn     linalg.Quat
	Glow     float32
	Sprite   string
}

func wave() *timing.Clip[pose] {
	cubic := timing.TrackConfig{Interpolation: timing.Cubic}
	position := must(timing.VectorTrack([]timing.Key[linalg.Vec3]{{}, {Time: 4, Value: linalg.Vec3{X: 8}}}, cubic))
	turn := must(timing.QuatTrack([]timing.Key[linalg.Quat]{{Value: linalg.Quat{W: 1}}, {Time: 1, Value: linalg.Quat{Y: 1}}}, cubic))
	glow := must(timing.FloatTrack([]timing.Key[float32]{{Curve: timing.InQuad}, {Time: 2, Value: 1}}, timing.TrackConfig{Wrap: timing.Loop}))
	sprite := must(timing.NewTrack([]timing.Key[string]{{Value: "a"}, {Time: 2, Value: "b"}, {Time: 3.5, Value: "c"}},
		timing.TrackConfig{Interpolation: timing.Hold}, nil))
	return must(timing.NewClip(timing.PingPong,
		timing.Bind(position, func(p *pose) *linalg.Vec3 { return &p.Position }),
		timing.Bind(turn, func(p *pose) *linalg.Quat { return &p.Turn }),
		timing.Bind(glow, func(p *pose) *float32 { return &p.Glow }),
		timing.Bind(sprite, func(p *pose) *string { return &p.Sprite }),
	))
}

func TestClipPlaysMixedTracksWithoutAllocating(t *testing.T) {
	clip, got, want := wave(), new(pose), pose{linalg.Vec3{X: 6}, linalg.Quat{Y: 1}, 0.25, "b"}
	cursors := make([]timing.Cursor, clip.Len())
	for _, given := range [][]timing.Cursor{nil, cursors[:1], cursors} {
		*got = pose{}
		allocations := testing.AllocsPerRun(10, func() { clip.Sample(got, given, 5) })
		if !(got.Position.Distance(want.Position) < 1e-5) || allocations != 0 {
			t.Errorf("got %v, with %v allocations", *got, allocations)
		}
		if got.Position = want.Position; *got != want {
			t.Errorf("got %v, want %v", *got, want)
		}
	}
	if clip.Seconds() != 4 || cursors[3] != 1 {
		t.Errorf("the clip lasts %v s, and left the cursors at %v", clip.Seconds(), cursors)
	}
}
