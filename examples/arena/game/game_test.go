package game_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/arena/game"
	"github.com/atoll/atoll/examples/arena/internal/wire"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/replica"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOneResult(t *testing.T) {
	_, err := atoll.Verify(t.Context(), atoll.Trial{Setup: game.Setup, Ticks: 60, Feed: func(e *atoll.Engine, tick uint64) (err error) {
		for i := range min(tick, 12) {
			id := fmt.Sprint("player ", i)
			err = errors.Join(err, replica.Seat(e, id), replica.SendAs(e, id, wire.Move{X: int8(37*i + tick), Y: int8(91 * i)}))
		}
		return err
	}})
	check(t, err)
}

func TestRules(t *testing.T) {
	e, err := atoll.New(atoll.Config{})
	check(t, err)
	defer e.Close(t.Context())
	check(t, errors.Join(game.Setup(e), replica.Seat(e, "big"), replica.Seat(e, "small"), e.Step(t.Context())))
	w := e.World()
	check(t, errors.Join(w.DespawnAll(ecs.With[wire.Pellet]{}), w.DespawnAll(ecs.With[wire.Gem]{})))
	players := map[string]ecs.Entity{}
	for entity := range w.Entities() {
		member, _ := ecs.Get[replica.Member](w, entity)
		players[member.ID] = entity
	}
	big, small := players["big"], players["small"]
	at := func(x float32) linalg.Vec2 { return linalg.Vec2{X: x, Y: 100} }
	check(t, errors.Join(
		ecs.Set(w, big, wire.Position{Vec2: at(100)}), ecs.Set(w, big, wire.Score{Points: 100}),
		ecs.Set(w, small, wire.Position{Vec2: at(190)}), ecs.Set(w, small, wire.Score{Points: 8}),
		ecs.SpawnN(w, 1, wire.Gem{Vec2: at(140)}),
	))
	for range 50 { // Only six count.
		check(t, replica.SendAs(e, "big", wire.Move{X: 100}))
	}
	check(t, e.Step(t.Context()))

	position, _ := ecs.Get[wire.Position](w, big)
	won, _ := ecs.Get[wire.Score](w, big)
	lost, _ := ecs.Get[wire.Score](w, small)
	if position.Vec2 != at(166) || won.Points != 100+10+4 || lost.Points != 0 {
		t.Errorf("the big one is at %v with %v, and the small one has %v", position, won, lost)
	}
}

// A room runs without a server too.
func Example() {
	ctx := context.Background()
	e, err := atoll.New(atoll.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close(ctx)
	if err := errors.Join(game.Setup(e), replica.Seat(e, "kelp"), e.Step(ctx)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.World().Count(ecs.With[wire.Score]{}))
	// Output: 1 <nil>
}
