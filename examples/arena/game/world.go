package game

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/serve/replica"
)

// Rate is the ticks in a second, and the moves that a player may make in one.
const Rate = 20

// The page has the first four too, to predict and to draw.
const (
	width, height = 1200, 800
	stride        = 11  // how far a move goes
	sight         = 220 // how near a gem must be to show

	pellets, gems = 60, 5
	gemPoints     = 10
	maxPoints     = 999
	maxName       = 16
	// maxMoves is how many moves a player may save up, since they arrive unevenly.
	maxMoves = 6
)

// What clients see.
type (
	// Position is where a player is.
	Position struct{ linalg.Vec2 }
	// Score is what a player has eaten.
	Score struct{ Points int32 }
	// A Pellet is worth a point.
	Pellet struct{ linalg.Vec2 }
	// A Gem is worth ten.
	Gem struct{ linalg.Vec2 }
)

// Profile is a player's presence.
type Profile struct {
	Name string
	Hue  uint16 // degrees
}

// Validate refuses a name that is too long to show.
func (p Profile) Validate() error {
	if utf8.RuneCountInString(p.Name) > maxName {
		return fmt.Errorf("a name has at most %d characters", maxName)
	}
	return nil
}

// Move is one step in a direction. A length of 100 or more is a whole stride.
type Move struct{ X, Y int8 }

// After returns where a move leads.
func (p Position) After(m Move) Position {
	direction := linalg.Vec2{X: float32(m.X), Y: float32(m.Y)}
	to := p.PlusScaled(direction, stride/max(direction.Length(), 100))
	return Position{linalg.Vec2{X: min(max(to.X, 0), width), Y: min(max(to.Y, 0), height)}}
}

func (s Score) radius() float32 { return 16 + float32(2*math.Sqrt(float64(s.Points))) }

// moves is how many a player has in hand. Sending more gains nothing.
type moves int8

type player struct {
	ecs.Bundle
	Position
	Score
	Moves moves
}

// Setup makes an engine an arena.
func Setup(e *atoll.Engine) error {
	places := places{e}
	return errors.Join(
		replica.Share[Position](e),
		replica.Share[Score](e),
		replica.Share[Pellet](e),
		replica.ShareIf[Gem](e, inSight),
		replica.Presence[Profile](e),
		replica.OnJoin(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity) {
			t.Check(ecs.Set(w, member, player{Position: Position{places.pick(t, member)}, Moves: maxMoves}))
		}),
		replica.OnInput(e, move),
		e.Add(ecs.Serial("scatter", places.scatter), ecs.Each1("rest", rest)),
		addEating(e, places),
	)
}

func inSight(w *ecs.World, member, entity ecs.Entity) bool {
	position, _ := ecs.Get[Position](w, member)
	gem, _ := ecs.Get[Gem](w, entity)
	return near(position.Vec2, gem.Vec2, sight)
}

func near(a, b linalg.Vec2, distance float32) bool {
	return a.Minus(b).LengthSquared() < distance*distance
}

func move(t *ecs.Tick, w *ecs.World, member ecs.Entity, m Move) {
	if left, _ := ecs.Get[moves](w, member); left > 0 {
		position, _ := ecs.Get[Position](w, member)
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
	return linalg.Vec2{X: float32(s.Between(margin, width-margin)), Y: float32(s.Between(margin, height-margin))}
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
		t.Check(ecs.SpawnN(w, 1, Pellet{anywhere(&s)}))
	}
	for range gems {
		t.Check(ecs.SpawnN(w, 1, Gem{anywhere(&s)}))
	}
}
