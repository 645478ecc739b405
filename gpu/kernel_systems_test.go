package gpu

import (
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

func TestSystemsMayCloseBeforeTheirWorld(t *testing.T) {
	s := newStage(t, ecs.Config{})
	var finalized Place
	noError(t, ecs.Declare(s.World, ecs.Component[Place]{Finalize: func(_ ecs.Entity, p Place) { finalized = p }}))
	s.add(fly)
	must(ecs.Spawn(s.World, flyer{Speed: Speed{linalg.Vec3{X: 2}}}))
	s.step(3)
	noError(t, s.systems.Close(t.Context()))
	noError(t, s.Close(t.Context()))
	noError(t, s.Err())
	if finalized.X != 3 {
		t.Errorf("the finalizer got %v", finalized)
	}
}

func TestATickThatFindsALossGoesOn(t *testing.T) {
	s := newStage(t, ecs.Config{})
	s.add(fly)
	e := must(ecs.Spawn(s.World, flyer{Speed: Speed{linalg.Vec3{X: 2}}}))
	s.step(1)
	ecs.Get[Place](s.World, e)
	// The driver reports the loss while the actor is idle.
	s.systems.encoder.object.device.sink.Lose("test")
	s.step(2)
	if place, _ := ecs.Get[Place](s.World, e); place.X != 3 {
		t.Errorf("got %v", place)
	}
}

func TestColumnsGrowUpToTheBudget(t *testing.T) {
	s := newStage(t, ecs.Config{})
	s.add(fly)
	noError(t, s.systems.do(func(d *Device) error {
		d.owner.budget = 250_000
		return nil
	}))
	// A flyer takes 24 bytes.
	for _, more := range []int{10_000, 1, 300} {
		noError(t, ecs.SpawnN(s.World, more, flyer{}))
		s.step(1)
	}
	noError(t, ecs.SpawnN(s.World, 200, flyer{}))
	wantError(t, s.Step(t.Context(), 1), CodeOverBudget, "250000")
}

func TestSumOfAKernelWithNoRows(t *testing.T) {
	s := newStage(t, ecs.Config{})
	kernel := s.add(fly, ecs.Without[Still]{})
	wantSum := func(want float32) {
		t.Helper()
		wantError(t, errorOf(Sum[Speed](kernel, "speed")), CodeMisuse, "has not run since")
		s.step(1)
		if total := must(Sum[Speed](kernel, "speed")); total.X != want {
			t.Errorf("got %v, want %v", total.X, want)
		}
	}
	wantSum(0)
	e := must(ecs.Spawn(s.World, flyer{Speed: Speed{linalg.Vec3{X: 2}}}))
	wantSum(2)
	noError(t, ecs.Set(s.World, e, Still{}))
	wantSum(2)
	s.Despawn(e)
	wantSum(0)
}

func TestAnErrorInGeneratedCodeQuotesIt(t *testing.T) {
	type aim struct{ target, spread float32 } //nolint:unused // Only WGSL sees the fields.
	s := newStage(t, ecs.Config{})
	_, err := s.systems.Compile(t.Context(), Program{Name: "aim", Source: "fn update(row: u32) {}", Ports: []Port{Read[aim]("a")}})
	wantError(t, err, CodeShader, "`struct aim { target: f32, spread: f32 }`", "generated", "reserved")
}

func TestARestoreReplacesWhatOnlyTheDeviceHas(t *testing.T) {
	s := newStage(t, ecs.Config{})
	s.add(fly)
	e := must(ecs.Spawn(s.World, flyer{Speed: Speed{linalg.Vec3{X: 2}}}))
	s.step(1)
	var state ecs.State
	noError(t, s.Capture(t.Context(), &state))
	for range 2 {
		s.step(5)
		noError(t, s.Restore(t.Context(), &state))
	}
	s.step(2)
	if place, _ := ecs.Get[Place](s.World, e); place.X != 3 {
		t.Errorf("got %v", place)
	}
}
