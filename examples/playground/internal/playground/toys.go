package playground

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

// Block marks a part of the wall, and says where that was built.
type Block struct{ Home linalg.Vec3 }

type toy struct {
	ecs.Bundle
	physics.Body
	look
}

type block struct {
	ecs.Bundle
	toy
	Block
}

const wallRows = 8 // each a block shorter than the one below

var wall = physics.Pose{Position: vec(1.7, 0, 0.9), Rotation: yaw(-0.55)}

// spawnToys builds the wall, and lets some beach balls fall.
func spawnToys(w *ecs.World) error {
	paints, shape := []render.Color{coral, cream, teal, amber, cream}, physics.Box(0.27, 0.2, 0.2)
	var blocks []block
	for row := range wallRows {
		for i := range wallRows - row {
			along := vec(float32(2*i+row+1-wallRows), float32(2*row+1), 0).TimesEach(vec(0.28, shape.Size.Y, 0))
			pose := physics.Pose{Position: wall.Position.Plus(wall.Rotation.Rotated(along)), Rotation: wall.Rotation}
			model := render.Model{Mesh: "block.obj", Material: "plain", Tint: paints[(i+2*row)%len(paints)]}
			blocks = append(blocks, block{toy: newToy(pose, shape, 2, model), Block: Block{pose.Position}})
		}
	}
	return errors.Join(spawn(w, blocks...), spawn(w, beachBall(-5.2, 1.5, 3, 0.36), beachBall(4.7, 7, 3, 0.42), beachBall(-0.6, 4, 3.4, 0.27)))
}

func beachBall(x, y, z, radius float32) toy {
	pose := physics.At(x, y, z).Facing(x, 3, 4)
	return newToy(pose, physics.Sphere(radius).With(0.5, 0.7), 0.5, render.Model{Mesh: render.Sphere, Material: "striped"})
}

// goldenBall returns a heavy ball on its way to the wall.
func goldenBall(speed float32) toy {
	ball := newToy(physics.At(-2.2, 2.5, 8), physics.Sphere(0.5), 14, render.Model{Mesh: render.Sphere, Material: "gold"})
	ball.Linear = vec(0.47, 0.22, -0.855).Times(speed)
	return ball
}

func newToy(pose physics.Pose, shape physics.Shape, mass physics.Mass, model render.Model) toy {
	return toy{
		Body: physics.Body{Pose: pose, Shape: shape, Mass: mass},
		look: look{Transform: render.Transform{Scale: shape.Size}, Model: model},
	}
}
