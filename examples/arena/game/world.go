package game

import (
	"errors"
	"math"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/arena/internal/wire"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/serve/replica"
)

// Rate is the ticks in a second, and the moves that a player may make in one.
const Rate = 20

const (
	sight = 220 // how near a gem must be to show; the page has it too

	pellets, gems = 60, 5
	gemPoints     = 10
	maxPoints     = 999
	// maxMoves is how many moves a player may save up, since they arrive unevenly.
	maxMoves = 6
)

func radius(s wire.Score) float32 { return 16 + float32(2*math.Sqrt(float64(s.Points))) }

// moves is how many a player has in hand. Sending more gains nothing.
type moves int8

type player struct {
	ecs.Bundle
	wire.Position
	wire.Score
	Moves moves
}

// Setup makes an engine an arena.
func Setup(e *atoll.Engine) error {
	places := places{e}
	return errors.Join(
		replica.Share[wire.Position](e),
		replica.Share[wire.Score](e),
		replica.Share[wire.Pellet](e),
		replica.ShareIf[wire.Gem](e, inSight),
		replica.Presence[wire.Profile](e),
		replica.OnJoin(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity) {
			t.Check(ecs.Set(w, member, player{Position: wire.Position{Vec2: places.pick(t, member)}, Moves: maxMoves}))
		}),
		replica.OnInput(e, move),
		e.Add(ecs.Serial("scatter", places.scatter), ecs.Each1("rest", rest)),
		addEating(e, places),
	)
}

func inSight(w *ecs.World, member, entity ecs.Entity) bool {
	position, _ := ecs.Get[wire.Position](w, member)
	gem, _ := ecs.Get[wire.Gem](w, entity)
	return near(position.Vec2, gem.Vec2, sight)
}

func near(a, b linalg.Vec2, distance float32) bool {
	return a.Minus(b).LengthSquared() < distance*distance
}

func move(t *ecs.Tick, w *ecs.World, member ecs.Entity, m wire.Move) {
	if left, _ := ecs.Get[moves](w, member); left > 0 {
		position, _ := ecs.Get[wire.Position](w, member)
		t.Check(errors.Join(ecs.Set(w, member, position.After(m)), ecs.Set(w, member, left-1)))
	}
}

func rest(_ *ecs.Tick, left ecs.Write[moves]) {
	for i := range left {
		left[i] = min(left[i]+1, maxMoves)
	}
}

// places draws from the engine's seed, which loading a snapshot replaces.
type places struct{ engine *atoll.Engine }

func (p places) stream(t *ecs.Tick, e ecs.Entity) random.Stream {
	return p.engine.Seed().Purpose("places").Stream(uint64(e), t.Number)
}

func anywhere(s *random.Stream) linalg.Vec2 {
	const margin = 20
	return linalg.Vec2{X: float32(s.Between(margin, wire.Width-margin)), Y: float32(s.Between(margin, wire.Height-margin))}
}

func (p places) pick(t *ecs.Tick, e ecs.Entity) linalg.Vec2 {
	s := p.stream(t, e)
	return anywhere(&s)
}

func (p places) scatter(t *ecs.Tick, w *ecs.World) {
	if t.Number > 1 {
		return
	}
	s := p.stream(t, 0)
	for range pellets {
		t.Check(ecs.SpawnN(w, 1, wire.Pellet{Vec2: anywhere(&s)}))
	}
	for range gems {
		t.Check(ecs.SpawnN(w, 1, wire.Gem{Vec2: anywhere(&s)}))
	}
}
