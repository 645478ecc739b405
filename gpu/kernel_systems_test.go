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
