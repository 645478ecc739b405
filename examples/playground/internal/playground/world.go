package playground

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/cloth"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// Setup adds the systems, in the order in which they run.
func Setup(w *ecs.World, p Params) error {
	return errors.Join(
		render.Declare(w),
		physics.Add(w, physics.Config{}),
		cloth.Add(w, cloth.Config{}),
		fluid.Add(w, p.water()),
		w.Add(flutter(), pump(), knock(), sink()),
		addQuest(w, p),
		audio.Add[physics.Pose](w, func(pose physics.Pose) audio.Pose { return audio.Pose(pose) }),
	)
}

// Generate spawns all that there is at the start.
func Generate(w *ecs.World, p Params, seed random.Seed) error {
	return errors.Join(spawnStage(w), spawnIsland(w), spawnLamp(w), spawnToys(w), spawnFlag(w), spawnFountain(w, p, seed))
}

// spawn is for entities whose handles nobody needs.
func spawn[B any](w *ecs.World, bundles ...B) error {
	_, err := ecs.SpawnAll(w, bundles)
	return err
}

func vec(x, y, z float32) linalg.Vec3 { return linalg.Vec3{X: x, Y: y, Z: z} }

// yaw is a turn about the vertical.
func yaw(radians float32) linalg.Quat { return linalg.AxisAngle(vec(0, 1, 0), radians) }
