package timing_test

import (
	"hash/fnv"
	"math/rand/v2"
	"testing"

	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/timing"
)

// A mover holds every value that is meant to be a component.
type mover struct {
	Spring             timing.Spring
	Step               timing.SpringStep
	Phase              timing.Phase
	Metronome          timing.Metronome
	Timer              timing.Timer
	Bezier             timing.Bezier
	Stairs             timing.Staircase
	Easing             timing.Easing
	Cursor             timing.Cursor
	Position, Velocity linalg.Vec3
	Smoothed, Waves    float64
}

func (m *mover) advance(seconds float64) {
	m.Spring.Advance(seconds)
	m.Position, m.Velocity = timing.MoveVector(m.Step, m.Position, m.Velocity, linalg.Vec3{X: float32(m.Waves), Y: 1})
	m.Phase.Advance(seconds)
	m.Metronome.Advance(seconds)
	m.Timer.Tick()
	m.Smoothed = timing.Smooth(m.Smoothed, m.Spring.Position, 0.3, seconds)
	x := m.Phase.Turn
	m.Waves = m.Phase.Sine() + m.Phase.Triangle() + m.Timer.Progress() + m.Bezier.At(x) + m.Stairs.At(x) + m.Easing.At(x)
}

func TestMoversArePlainAndAllocateNothing(t *testing.T) {
	if !layout.Of[mover]().Plain() {
		t.Error("a mover has pointers")
	}
	m := mover{Spring: springs()[0], Phase: timing.Phase{Frequency: 1}, Metronome: timing.BPM(90), Timer: timing.Every(3)}
	if allocations := testing.AllocsPerRun(100, func() { m.advance(0.01) }); allocations != 0 {
		t.Errorf("a step allocates %v times", allocations)
	}
}

// The hash changes with any bit of any result. Saved worlds replay differently
// once it does.
func TestAnimationHasTheSameBitsOnEveryCPU(t *testing.T) {
	r, hash := rand.New(rand.NewPCG(4, 4)), fnv.New64a()
	upTo := func(limit float64) float64 { return float64(r.Uint64()>>11) / ((1 << 53) / limit) }
	clip := wave()
	for i := range 3000 {
		var state struct {
			Mover  mover
			Pose   pose
			Float  float64
			Vector linalg.DVec2
			Turn   linalg.DQuat
		}
		stiffness := upTo(200)
		damping := []float64{upTo(60), timing.CriticalDamping(stiffness)}[i%2]
		m := &state.Mover
		*m = mover{
			Spring: timing.Spring{Velocity: upTo(3), Target: upTo(9), Stiffness: stiffness, Damping: damping},
			Step:   timing.NewSpringStep(stiffness, damping, upTo(1)),
			Phase:  timing.Phase{Frequency: upTo(9)}, Metronome: timing.BPM(upTo(900)), Timer: timing.Every(7),
			Bezier: must(timing.NewBezier(upTo(1), upTo(2), upTo(1), upTo(2))),
			Stairs: must(timing.NewStaircase(7, timing.JumpBoth)), Easing: timing.Easing(i % 31),
		}
		for range 3 {
			m.advance(upTo(0.3))
		}
		floats, vectors, turns := make(floatKeys, 4), make([]timing.Key[linalg.DVec2], 4), make([]timing.Key[linalg.DQuat], 4)
		for k := range 4 {
			time := float64(k) + upTo(0.9)
			floats[k] = timing.Key[float64]{Time: time, Value: upTo(5), Curve: m.Bezier}
			vectors[k] = timing.Key[linalg.DVec2]{Time: time, Value: linalg.DVec2{X: upTo(5), Y: upTo(5)}}
			turns[k] = timing.Key[linalg.DQuat]{Time: time, Value: linalg.Euler(upTo(6), upTo(6), upTo(6))}
		}
		config, time := timing.TrackConfig{Interpolation: timing.Interpolation(i % 3), Wrap: timing.Wrap(i / 3 % 3)}, upTo(30)
		state.Float = must(timing.FloatTrack(floats, config)).At(time)
		state.Vector = must(timing.VectorTrack(vectors, config)).At(time)
		state.Turn = must(timing.QuatTrack(turns, config)).At(time)
		clip.Sample(&state.Pose, nil, time)
		hash.Write(must(layout.Encode(nil, &state)))
	}
	if got := hash.Sum64(); got != 0x8be6f9f45a146d6c {
		t.Errorf("the hash is %#x", got)
	}
}
