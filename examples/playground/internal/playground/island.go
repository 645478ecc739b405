package playground

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/render"
)

// The island's top is at a height of 0. Lengths are in metres.
var lighthouse = vec(5.6, 0, -1.2)

func spawnIsland(w *ecs.World) error {
	return errors.Join(
		spawn(w,
			prop("island.obj", 0, 0, 0, 1, 0),
			prop("lighthouse.obj", lighthouse.X, 0, lighthouse.Z, 1, 0),
			prop("palm.obj", -6.6, 0, -0.6, 1.12, 2.9),
			prop("palm.obj", -6.3, 0, 0.9, 0.72, 3.7),
			prop("palm.obj", 7.3, 0, -0.2, 0.66, -0.3),
			prop("rock.obj", 7.3, -0.1, 1.7, 0.75, 0),
			prop("rock.obj", 8.3, -0.3, 2.4, 0.5, 2),
			prop("rock.obj", 6.7, 0, 2.6, 0.3, 4),
			prop("rock.obj", -7.2, -0.1, 1.9, 0.5, 1),
			prop("rock.obj", -6.9, -0.3, 4.7, 0.5, 3),
			prop("rock.obj", -6.1, -0.35, 5.2, 0.27, 5),
		),
		// Two boxes are near enough to what the ground and the lighthouse are.
		spawn(w,
			physics.Fixed{Pose: physics.At(0, -1, 0), Shape: physics.Box(7, 1, 3.9)},
			physics.Fixed{Pose: physics.At(lighthouse.X, 2.5, lighthouse.Z), Shape: physics.Box(0.9, 2.5, 0.9)},
		),
	)
}

// prop returns a mesh that is only there to be seen.
func prop(mesh string, x, y, z, size, turn float32) look {
	return look{
		Transform: render.Transform{Position: vec(x, y, z), Rotation: yaw(turn), Scale: vec(size, size, size)},
		Model:     render.Model{Mesh: mesh, Material: "painted"},
	}
}

// sink despawns the bodies that have gone over the edge and under the sea.
func sink() ecs.System {
	return ecs.Each2("sink", func(t *ecs.Tick, poses ecs.Read[physics.Pose], sea ecs.Despawner) {
		for i, pose := range poses {
			if pose.Position.Y < -3 {
				sea.Despawn(t.Entity(i))
			}
		}
	}, ecs.With[physics.Mass]{})
}
