package playground

import (
	_ "embed"
	"math"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	game "github.com/atoll/atoll/examples/playground/internal/playground"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/linalg"
)

//go:embed world.toml
var worldFile string

type run = cli.Run[game.Params]

// Model returns the simulation for a command line, under the name "playground".
func Model() cli.AnyModel {
	return cli.Model[game.Params]{
		Name:      "playground",
		Help:      "An island with falling bodies, cloth, a fountain and a quest.",
		WorldFile: worldFile,
		Defaults:  game.Params{Spacing: 0.075, Throw: 11},
		Setup:     func(r *run) error { return game.Setup(r.World, r.Params) },
		Generate:  func(r *run) error { return game.Generate(r.World, r.Params, r.Engine.Seed()) },
		Metrics: cli.Metrics[game.Params]{
			"stage": func(r *run) (float64, error) {
				diary, _ := ecs.GetResource[game.Diary](r.World)
				return float64(diary.Stage), nil
			},
			"jet":     func(r *run) (float64, error) { return float64(facts(r.World).Jet), nil },
			"toppled": func(r *run) (float64, error) { return float64(facts(r.World).Toppled), nil },
		},
	}
}

// facts returns what the one quest knows.
func facts(w *ecs.World) game.Facts {
	for _, known := range ecs.EntitiesWith[game.Facts](w) {
		return known
	}
	return game.Facts{}
}

// FromAbove returns where a drop is for one who looks along Z and down at 30°. It
// is for a flat picture of the fountain, which needs no GPU.
func FromAbove(d *fluid.Drop) linalg.Vec3 {
	return linalg.AxisAngle(linalg.Vec3{X: 1}, math.Pi/6).Rotated(d.Position)
}
