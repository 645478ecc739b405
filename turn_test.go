package atoll_test

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

type bystander struct{}

func spawnBystander(t *testing.T, engine *atoll.Engine) *actors.Ref[*bystander] {
	t.Helper()
	ref, err := actors.Spawn(engine.Actors(), "bystander", func() *bystander { return new(bystander) })
	check(t, err)
	return ref
}

// callOn runs call in a handler of the actor, and returns its error.
func callOn(t *testing.T, ref *actors.Ref[*bystander], call func(*actors.Context) error) error {
	t.Helper()
	_, err := actors.Ask(t.Context(), ref, func(_ *bystander, c *actors.Context, _ int) (int, error) { return 0, call(c) }, 0)
	return err
}

// viewDuringATick starts a tick, and asks for a view once it is under way.
func viewDuringATick(c *actors.Context, engine *atoll.Engine, stepped chan<- error) error {
	go func() { stepped <- engine.Step(c) }()
	for len(engine.World().Monitor().Running()) == 0 {
		runtime.Gosched()
	}
	return engine.View(c, func(*ecs.World) error { return nil })
}

func TestViewFromASystemActorDoesNotFreezeTheWorld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine, stepped := newEngine(t, atoll.Config{}), make(chan error)
		ref := spawnBystander(t, engine)
		check(t, engine.Add(ecs.OnActor("part", ref, func(*bystander, *ecs.Tick, *struct{}) {})))
		expect(t, callOn(t, ref, func(c *actors.Context) error { return viewDuringATick(c, engine, stepped) }), atoll.CodeNested)
		check(t, <-stepped)
	})
}

func TestViewFromAnotherActorOutwaitsALongTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine, stepped := newEngine(t, atoll.Config{}, serial("long", func() { time.Sleep(time.Minute) })), make(chan error)
		check(t, callOn(t, spawnBystander(t, engine), func(c *actors.Context) error { return viewDuringATick(c, engine, stepped) }))
		check(t, <-stepped)
	})
}
