package playground

import (
	"errors"
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// Pump is the resource that turns the fountain on.
type Pump struct{ On bool }

// Spout says when and how a drop is thrown up. Each drop has its turn once
// in a cycle, wherever it is by then, so none is lost.
type Spout struct {
	// Turn is in seconds from the start of the cycle.
	Turn               float64
	Position, Velocity linalg.Vec3
}

const (
	basinRadius, basinStones = 1.7, 16
	waterDepth               = 0.3
	highNozzles, lowNozzles  = 4, 8
	pumpCycle                = 11 // seconds
)

var fountain = vec(-3, 0, 1.2)

type stone struct {
	ecs.Bundle
	physics.Fixed
	look
}

type drop struct {
	ecs.Bundle
	fluid.Drop
	Spout
}

func spawnFountain(w *ecs.World, p Params, seed random.Seed) error {
	return errors.Join(ecs.SetResource(w, Pump{}), spawn(w, basin()...), spawn(w, water(p.Spacing, seed)...))
}

// basin returns a ring of stones, and a pillar in the middle.
func basin() []stone {
	place := func(offset linalg.Vec3, turn linalg.Quat, shape physics.Shape, tint render.Color) stone {
		return stone{
			Fixed: physics.Fixed{Pose: physics.Pose{Position: fountain.Plus(turn.Rotated(offset)), Rotation: turn}, Shape: shape},
			look:  look{Transform: render.Transform{Scale: shape.Size}, Model: render.Model{Mesh: "block.obj", Tint: tint}},
		}
	}
	stones := []stone{place(vec(0, 0.45, 0), yaw(0.6), physics.Box(0.2, 0.45, 0.2), cream)}
	for i := range basinStones {
		turn := yaw(2 * math.Pi * float32(i) / basinStones)
		stones = append(stones, place(vec(0, 0.22, basinRadius+0.15), turn, physics.Box(0.385, 0.26, 0.15), cream))
	}
	return stones
}

// water returns the drops that fill the basin.
func water(spacing float32, seed random.Seed) (drops []drop) {
	luck := random.New(seed.Generation().Derive("fountain"))
	across, layers := int(basinRadius/spacing), max(int(waterDepth/spacing+0.5), 1)
	for y := range layers {
		for z := -across; z <= across; z++ {
			for x := -across; x <= across; x++ {
				if r := vec(float32(x), 0, float32(z)).Times(spacing).Length(); r > 0.3 && r < basinRadius-spacing/2 {
					drops = append(drops, drop{Drop: fluid.Drop{Position: fountain.PlusScaled(vec(float32(x), float32(y)+0.5, float32(z)), spacing)}})
				}
			}
		}
	}
	luck.Shuffle(len(drops), func(i, j int) { drops[i], drops[j] = drops[j], drops[i] })
	for i := range drops {
		drops[i].Spout = nozzle(i % (highNozzles + lowNozzles))
		drops[i].Turn = pumpCycle * float64(i) / float64(len(drops))
		drops[i].Spout.Position.AddScaled(vec(luck.Float32()-0.5, 0, luck.Float32()-0.5), spacing/4)
	}
	return drops
}

// nozzle returns the nth of two rings: one throws high, and the other wide.
func nozzle(n int) Spout {
	share, place, velocity := float32(n)/lowNozzles, vec(0, 0.8, 0.3), vec(0, 4.1, 1.05)
	if n < highNozzles {
		share, place, velocity = (float32(n)+0.25)/highNozzles, vec(0, 1, 0.13), vec(0, 6.5, 0.66)
	}
	turn := yaw(2 * math.Pi * share)
	return Spout{Position: fountain.Plus(turn.Rotated(place)), Velocity: turn.Rotated(velocity)}
}

// pump moves each drop whose turn has come to its spout.
func pump() ecs.System {
	return ecs.Each2("pump", func(t *ecs.Tick, drops ecs.Write[fluid.Drop], spouts ecs.Read[Spout]) {
		now := float64(float64(t.Number) * t.Step)
		for i, spout := range spouts {
			if late := math.Mod(now+pumpCycle-spout.Turn, pumpCycle); late < t.Step {
				drops[i].Position, drops[i].Velocity = spout.Position.PlusScaled(spout.Velocity, float32(late)), spout.Velocity
			}
		}
	}, ecs.If(func(p Pump) bool { return p.On }))
}
