package playground

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/cloth"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

const flagColumns, flagRows = 32, 17

type banner struct {
	ecs.Bundle
	cloth.Cloth
	render.Model
}

func spawnFlag(w *ecs.World) error {
	const x, z, height = -0.9, -2.8, 6.7
	flag, err := cloth.Sheet(vec(x, height-0.15, z), vec(3.9, 0, 0), vec(0, -1.9, 0), flagColumns, flagRows)
	if err != nil {
		return err
	}
	for row := range flagRows {
		flag.Pinned[row*flagColumns] = true
	}
	flag.Wind, flag.Drag = vec(10, 2, 0), 2
	return errors.Join(
		spawn(w, banner{Cloth: flag, Model: render.Model{Material: "flag"}}),
		spawn(w,
			look{Transform: render.At(x, height/2, z).Scaled(0.05, height/2, 0.05), Model: render.Model{Mesh: render.Cylinder, Tint: cream}},
			look{Transform: render.At(x, height, z).Scaled(0.12, 0.12, 0.12), Model: render.Model{Mesh: render.Sphere, Material: "gold"}},
		),
	)
}

// flutter sends eddies along the flag, which an even wind would hold flat.
func flutter() ecs.System {
	return ecs.Each1("flutter", func(t *ecs.Tick, flags ecs.Write[cloth.Cloth]) {
		const strength = 46 // m/s²
		slope, now := linalg.DVec3{X: 3.6, Y: -1.5, Z: -15}, float64(t.Number)*t.Step
		for _, flag := range flags {
			for i, p := range flag.Positions {
				if !flag.Pinned[i] {
					phase := slope.Dot(linalg.DVec3{X: float64(p.X), Y: float64(p.Y), Z: now})
					flag.Velocities[i].Z += float32(strength * t.Step * linalg.Sin(phase))
				}
			}
		}
	})
}

// FlagSurface returns the flag as a renderer draws it, with chevrons across it.
func FlagSurface(flag *cloth.Cloth) render.Surface {
	return render.Surface{Positions: flag.Positions, Triangles: flag.Triangles, UVs: flagUVs}
}

var flagUVs = func() []linalg.Vec2 {
	uvs := cloth.SheetUVs(flagColumns, flagRows)
	for i, uv := range uvs {
		fromMiddle := max(uv.Y-0.5, 0.5-uv.Y)
		uvs[i] = linalg.Vec2{X: 0.8*uv.X + 0.33*fromMiddle}
	}
	return uvs
}()
