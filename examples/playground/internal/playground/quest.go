package playground

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/kit/gameplay"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/kit/render"
)

// Facts is all that the quest and its rules know of the world.
type Facts struct {
	// Jet is the height of the highest drop.
	Jet float32
	// Toppled counts the blocks that have left their place in the wall.
	Toppled int
}

// Diary is the resource that tells how the quest has gone.
type Diary struct {
	// Stage rises from 0 to 3, when the lamp is lit.
	Stage int
	Lines []Line
}

// A Line is something that was said or decided.
type Line struct {
	Tick uint64
	Text string
}

// The lamp is the entity whose quest it is.
type lamp struct {
	ecs.Bundle
	look
	Facts
	gameplay.Progress[Facts]
}

func spawnLamp(w *ecs.World) error {
	place := render.At(lighthouse.X, 5.62, lighthouse.Z).Scaled(0.3, 0.34, 0.3)
	return errors.Join(
		ecs.SetResource(w, Diary{}),
		spawn(w, lamp{look: look{Transform: place, Model: render.Model{Mesh: render.Sphere, Material: "glass"}}}),
	)
}

// addQuest adds the systems that gather the facts, run quest.toml on them, and
// do what it says.
func addQuest(w *ecs.World, p Params) error {
	script, scriptErr := gameplay.LoadScript[Facts](Assets(), "quest.toml", gameplay.Vocabulary{
		Signals: []string{"lit"},
		Effects: []string{"say", "stage", "pump", "throw", "light", "ring"},
	})
	rules, rulesErr := gameplay.LoadRules[Facts](Assets(), "rules.toml")
	if err := errors.Join(scriptErr, rulesErr); err != nil {
		return err
	}
	return errors.Join(
		ecs.DeclareResource[Diary](w),
		w.Add(ecs.Each("survey", survey)),
		gameplay.Add(w, "quest", script),
		w.Add(ecs.Serial("keeper", keeper{rules, p.Throw}.act)),
	)
}

type surveyed struct {
	Facts  ecs.Write[Facts]
	Drops  ecs.All[fluid.Drop]
	Blocks ecs.All[Block]
	Poses  ecs.Lookup[physics.Pose]
}

func survey(_ *ecs.Tick, q *surveyed) {
	facts := Facts{Toppled: wallRows * (wallRows + 1) / 2} // Those that have sunk count too.
	for _, d := range q.Drops.Values {
		facts.Jet = max(facts.Jet, d.Position.Y)
	}
	for i, b := range q.Blocks.Values {
		if pose, _ := q.Poses.Get(q.Blocks.Entities[i]); pose.Position.Distance(b.Home) < 0.3 {
			facts.Toppled--
		}
	}
	q.Facts[0] = facts
}

// The keeper does what the quest says, as far as the rules allow.
type keeper struct {
	rules *gameplay.Rules[Facts]
	throw float32
}

func (k keeper) act(t *ecs.Tick, w *ecs.World) {
	for _, effect := range ecs.Drain[gameplay.Effect](w, nil) {
		diary, _ := ecs.GetResource[Diary](w)
		switch effect.Name {
		case "say":
			diary.Lines = append(diary.Lines, Line{t.Number, effect.Text})
		case "stage":
			diary.Stage = int(effect.Value)
		case "pump":
			t.Check(ecs.SetResource(w, Pump{On: true}))
		case "throw":
			t.Check(spawn(w, goldenBall(k.throw)))
		case "light":
			outcome, err := k.light(w, effect.Entity)
			t.Check(err)
			diary.Lines = append(diary.Lines, Line{t.Number, outcome})
		case "ring":
			t.Check(ecs.Push(w, audio.Sound{Clip: Bell, Position: lighthouse, Near: earshot}))
		}
		t.Check(ecs.SetResource(w, diary))
	}
}

// light lights the lamp if the rules allow it, and returns what they said.
func (k keeper) light(w *ecs.World, lamp ecs.Entity) (outcome string, err error) {
	facts, _ := ecs.Get[Facts](w, lamp)
	verdict, err := k.rules.Check("light", facts)
	if !verdict.Allowed {
		return "Denied: " + verdict.Because, err
	}
	return "Allowed: " + verdict.Because, errors.Join(
		ecs.Set(w, lamp, render.Model{Mesh: render.Sphere, Material: "flame"}),
		ecs.Set(w, lamp, render.PointLight{Color: lampLight, Intensity: 8}),
		ecs.SendTo(w, lamp, gameplay.Signal[Facts]{Name: "lit"}),
	)
}
