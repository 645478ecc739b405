package game

import (
	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/arena/internal/wire"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/replica"
)

type eaters struct {
	Members   ecs.Read[replica.Member]
	Positions ecs.Read[wire.Position]
	Scores    ecs.Read[wire.Score]
}

type mouth struct {
	entity ecs.Entity
	at     linalg.Vec2
	radius float32
}

// addEating adds the system in which players eat. One who is away neither eats
// nor is eaten.
func addEating(e *atoll.Engine, places places) error {
	players, err := ecs.NewQuery[eaters](e.World())
	if err != nil {
		return err
	}
	eatPellets, err := feeder[wire.Pellet](e.World(), places, 1)
	if err != nil {
		return err
	}
	eatGems, err := feeder[wire.Gem](e.World(), places, gemPoints)
	if err != nil {
		return err
	}
	var mouths []mouth // filled afresh in each tick
	return e.Add(ecs.Serial("eat", func(t *ecs.Tick, w *ecs.World) {
		mouths = mouths[:0]
		for span, p := range players.Spans() {
			for i, member := range p.Members {
				if member.Here {
					mouths = append(mouths, mouth{span.Entity(i), p.Positions[i].Vec2, radius(p.Scores[i])})
				}
			}
		}
		eatPellets(t, mouths)
		eatGems(t, mouths)
		for _, prey := range mouths {
			for _, m := range mouths {
				if m.radius > 1.25*prey.radius && near(m.at, prey.at, m.radius) {
					score, _ := ecs.Get[wire.Score](w, prey.entity)
					award(t, w, m.entity, score.Points/2)
					t.Check(ecs.Set(w, prey.entity, player{Position: wire.Position{Vec2: places.pick(t, prey.entity)}, Moves: maxMoves}))
					break
				}
			}
		}
	}))
}

// feeder returns a function that lets mouths eat one kind of food. What is
// eaten grows again elsewhere, as a new entity.
func feeder[F ~struct{ linalg.Vec2 }](w *ecs.World, places places, points int32) (func(*ecs.Tick, []mouth), error) {
	query, err := ecs.NewQuery[struct{ Food ecs.Read[F] }](w)
	type meal struct{ eater, food ecs.Entity }
	var meals []meal
	return func(t *ecs.Tick, mouths []mouth) {
		meals = meals[:0]
		for span, columns := range query.Spans() {
			for i, food := range columns.Food {
				for _, m := range mouths {
					if near(m.at, struct{ linalg.Vec2 }(food).Vec2, m.radius) {
						meals = append(meals, meal{m.entity, span.Entity(i)})
						break
					}
				}
			}
		}
		for _, m := range meals {
			award(t, w, m.eater, points)
			w.Despawn(m.food)
			_, err := ecs.Spawn(w, F{places.pick(t, m.food)})
			t.Check(err)
		}
	}, err
}

func award(t *ecs.Tick, w *ecs.World, e ecs.Entity, points int32) {
	score, _ := ecs.Get[wire.Score](w, e)
	t.Check(ecs.Set(w, e, wire.Score{Points: min(score.Points+points, maxPoints)}))
}
