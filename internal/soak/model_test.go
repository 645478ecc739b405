//go:build !race

package soak

import (
	"errors"
	"testing/fstest"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/ai"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/kit/gameplay"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/replica"
	"github.com/atoll/atoll/wasmpool"
)

// The town has some 300 citizens, who are born, keep apart, earn interest and
// die, and a yard in which balls are dropped.
type (
	// Account is what the guests of examples/plugin work on. The bad ones fail at number 700.
	Account struct{ Number, Cents int64 }
	Spot    struct{ At linalg.Vec3 }
	Warmth  struct{ Degrees float32 }
	Life    struct{ Until uint64 }
	// Diary gives the collector something to follow.
	Diary struct{ Pages []byte }
	Waves struct{ Count int64 }

	citizen struct {
		ecs.Bundle
		ai.Agent
		Spot
		Account
		Warmth
		Life
		Diary
	}
	ball struct {
		ecs.Bundle
		physics.Body
		render.Model
		Life
	}

	// Its inputs.
	Drop   struct{ Height float32 }
	Wave   struct{}
	Poison struct{}
)

var interest = wasmpool.Contract{Name: "interest", Ports: []layout.Port{layout.PortOf[Account](layout.Write)}}

var warm = gpu.Program{
	Name:   "warm",
	Source: `fn update(row: u32) { var w = heat(row); w.Degrees = fract(w.Degrees * 1.5 + tick.step); set_heat(row, w); }`,
	Ports:  []gpu.Port{gpu.Write[Warmth]("heat")},
}

// A clerk is an actor that takes part in each tick.
type clerk struct{}

func (*clerk) stamp(t *ecs.Tick, q *struct{ Diaries ecs.Write[Diary] }) {
	for _, diary := range q.Diaries {
		diary.Pages[t.Number%uint64(len(diary.Pages))]++
	}
}

func (*clerk) faint(*actors.Context, struct{}) { panic("the clerk has fainted") }

func addCitizens(e *atoll.Engine) error {
	levy := circuit.New("levy")
	before := circuit.NewInput[Account](levy, "account")
	after := circuit.Func1(levy, "cap", func(a Account) Account { return Account{a.Number, 1000 + a.Cents%1_000_000} }).From(before)

	return e.Add(
		ecs.Once("births", func(t *ecs.Tick, births *ecs.Spawner[citizen]) {
			for n := 3 * t.Number; n < 3*t.Number+3; n++ {
				luck := (n + *seed) * 0x9e3779b97f4a7c15 >> 32
				at := linalg.Vec3{X: float32(luck%400) / 10, Z: float32(luck/400%400) / 10}
				births.Spawn(citizen{
					Agent: ai.Agent{Position: at, MaxSpeed: 2, MaxAcceleration: 10}, Spot: Spot{at}, Account: Account{1, 1000},
					Life: Life{t.Number + luck%200}, Diary: Diary{make([]byte, 1+luck%256)},
				})
			}
		}),
		ecs.Each2("keep apart", func(t *ecs.Tick, agents ecs.Write[ai.Agent], near spatial.Near[Spot, float32]) {
			var hits [2]spatial.Hit[float32]
			for i := range agents {
				for _, hit := range near.Value.Nearest(agents[i].Position, 3, hits[:]) {
					agents[i].Move(agents[i].Flee(near.Value.Values[hit.Index].At), float32(t.Step))
				}
			}
		}, spatial.Over(spatial.Config[float32]{Cell: 3}, func(s *Spot) linalg.Vec3 { return s.At })),
		ecs.Each2("settle", func(_ *ecs.Tick, spots ecs.Write[Spot], agents ecs.Read[ai.Agent]) {
			for i := range spots {
				spots[i].At = agents[i].Position
			}
		}),
		ecs.OnKernel("levy", must(circuit.NewKernel(levy, circuit.Read(before), circuit.Write(after)))),
		ecs.Each2("deaths", func(t *ecs.Tick, lives ecs.Read[Life], deaths ecs.Despawner) {
			for i, life := range lives {
				if life.Until <= t.Number {
					deaths.Despawn(t.Entity(i))
				}
			}
		}))
}

func addYard(e *atoll.Engine) error {
	w := e.World()
	rules := must(gameplay.LoadRules[Drop](fstest.MapFS{"yard.toml": {Data: []byte("[[actions.drop]]\nallow = 'height < 4'\n")}}, "yard.toml"))
	must(ecs.Spawn(w, physics.Fixed{Shape: physics.Plane()}))
	check(ecs.Set(w, must(ecs.Spawn(w, render.At(0, 3, 8).LookingAt(0, 1, 0))), render.Camera{}))
	check(ecs.Set(w, must(ecs.Spawn(w, render.At(-3, 5, 2).LookingAt(0, 0, 0))), render.DirectionalLight{Intensity: 3}))
	return errors.Join(
		physics.Add(w, physics.Config{}),
		e.Add(
			ecs.OnInput("drop", func(t *ecs.Tick, w *ecs.World, d Drop) {
				if must(rules.Check("drop", d)).Allowed {
					body := physics.Body{Pose: physics.At(d.Height/4, d.Height, 0), Shape: physics.Sphere(0.3), Mass: 1}
					must(ecs.Spawn(w, ball{Body: body, Model: render.Model{Mesh: meshFile}, Life: Life{t.Number + 90}}))
				}
			}),
			ecs.OnInput("poison", func(_ *ecs.Tick, w *ecs.World, _ Poison) {
				must(ecs.Spawn(w, Account{})) // The replay would lack this, if it stayed.
				panic("poisoned")
			}),
			ecs.Serial("knocks", func(t *ecs.Tick, w *ecs.World) {
				for _, contact := range ecs.Peek[physics.Contact](w) {
					t.Check(ecs.Push(w, audio.Sound{Clip: clipFile, Near: 1, Position: contact.Point}))
				}
			})),
		audio.Add(w, func(p physics.Pose) audio.Pose { return audio.Pose{Position: p.Position} }))
}

func addRoom(e *atoll.Engine) error {
	return errors.Join(replica.Share[Spot](e), replica.Share[Waves](e),
		replica.OnInput(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity, _ Wave) {
			waves, _ := ecs.Get[Waves](w, member)
			t.Check(ecs.Set(w, member, Waves{waves.Count + 1}))
		}))
}
