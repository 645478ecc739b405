package main

import (
	"context"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// The game that is rolled back: units chase and shoot each other, and those that
// fall are replaced. About 330 shots and 20 replacements happen in a tick.

const (
	skirmishUnits  = 10_000
	skirmishReload = 30 // ticks
)

type (
	skirmishFoe    struct{ Entity ecs.Entity }
	skirmishWeapon struct{ Wait int32 }
	skirmishHit    struct{ Damage float32 }
	skirmishUnit   struct {
		ecs.Bundle
		mover
		health
		skirmishFoe
		skirmishWeapon
	}
)

func startSkirmish(r *measure.Round, engine *atoll.Engine) {
	units := make([]skirmishUnit, skirmishUnits)
	for i, m := range scattered(skirmishUnits) {
		units[i] = skirmishUnit{mover: m, health: health{float32(1 + i%97)}, skirmishWeapon: skirmishWeapon{int32(i % skirmishReload)}}
	}
	_, err := ecs.SpawnAll(engine.World(), units)
	r.Check(err)
	r.Check(engine.Add(
		ecs.Each("chase", skirmishChase),
		ecs.Each("move", func(_ *ecs.Tick, q *motion) { moveByLoop(q.pos, q.vel) }),
		ecs.Each3("shoot", skirmishShoot),
		ecs.Each("suffer", skirmishSuffer),
	))
	for range 120 {
		r.Check(engine.Step(context.Background()))
	}
}

// skirmishChase steers towards the foe. A unit without one picks from its span.
func skirmishChase(t *ecs.Tick, q *struct {
	pos    ecs.Read[position]
	vel    ecs.Write[velocity]
	foes   ecs.Write[skirmishFoe]
	places ecs.Lookup[position]
},
) {
	for i := range q.foes {
		there, ok := q.places.Get(q.foes[i].Entity)
		if !ok {
			q.foes[i].Entity = t.Entity((i*7919 + int(t.Number)) % len(q.foes))
			continue
		}
		wanted := there.Minus(q.pos[i].Vec3).Normalized().Times(5)
		q.vel[i].Vec3 = q.vel[i].Lerp(wanted, 0.1)
	}
}

func skirmishShoot(_ *ecs.Tick, weapons ecs.Write[skirmishWeapon], foes ecs.Read[skirmishFoe], hits ecs.Sender[skirmishHit]) {
	for i := range weapons {
		if weapons[i].Wait--; weapons[i].Wait < 0 {
			weapons[i].Wait = skirmishReload - 1
			hits.Send(foes[i].Entity, skirmishHit{6})
		}
	}
}

func skirmishSuffer(t *ecs.Tick, q *struct {
	hits      ecs.Inbox[skirmishHit]
	health    ecs.Write[health]
	pos       ecs.Read[position]
	spawner   ecs.Spawner[skirmishUnit]
	despawner ecs.Despawner
},
) {
	for i, hits := range q.hits {
		for _, hit := range hits {
			q.health[i].Points -= hit.Damage
		}
		if q.health[i].Points <= 0 {
			q.despawner.Despawn(t.Entity(i))
			opposite := position{q.pos[i].TimesEach(linalg.Vec3{X: -1, Y: 1, Z: -1})}
			q.spawner.Spawn(skirmishUnit{mover: mover{position: opposite}, health: health{100}})
		}
	}
}
