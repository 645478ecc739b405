package main

import (
	"github.com/atoll/atoll/cli/picture"
	"github.com/atoll/atoll/examples/boids"
	"github.com/atoll/atoll/examples/circles"
	"github.com/atoll/atoll/examples/life"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/playground"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/linalg"
)

// views says how --png draws each model.
var views = picture.Views{
	"boids":   picture.Darts(func(b *boids.Boid) (position, heading linalg.Vec2) { return b.Position, b.Velocity }),
	"circles": picture.Dots(func(p *circles.Position) linalg.Vec3 { return p.Vec3 }).Slab(2 * circles.Radius),
	"life":    picture.Tiles(func(c *life.Cell) (x, y int64) { return c.X, c.Y }),
	"nbody":   picture.Dots(func(b *nbody.Body) linalg.DVec3 { return b.Position }),
	"playground": picture.Groups(
		picture.GroupOf("water", func(d *fluid.Drop) (linalg.Vec3, bool) { return playground.FromAbove(d), true }),
		picture.GroupOf("bodies", func(p *physics.Pose) (linalg.Vec3, bool) {
			return playground.FromAbove(&fluid.Drop{Position: p.Position}), true
		}),
	),
}
