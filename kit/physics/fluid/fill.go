package fluid

import (
	"math"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
)

// maxDrops is the most drops that the bounds of a region may have room for.
const maxDrops = 1 << 24

// Region is a part of space: a [linalg.AABB], a [linalg.Sphere] or a shape of yours.
type Region interface {
	// Bounds returns a box around it.
	Bounds() linalg.AABB
	Contains(point linalg.Vec3) bool
}

// Fill spawns the [Config.Drops] of a world's fluid in a region.
func Fill(w *ecs.World, region Region) error {
	config, ok := ecs.GetResource[Config](w)
	if !ok {
		return diagnostics.Error(ecs.CodeMisuse, "the world has no fluid; call fluid.Add first")
	}
	drops, err := config.Drops(region)
	if err != nil {
		return err
	}
	_, err = ecs.SpawnAll(w, drops)
	return err
}

// Drops returns drops at rest, to spawn with other components. Of as many as fit
// in a region's bounds, from the lowest corner, they are those whose centres it
// contains. It is an error if there is none.
func (c Config) Drops(region Region) ([]Drop, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	c, box := c.withDefaults(), region.Bounds()
	along := func(width float32) float64 { return math.Floor(float64(width/c.Spacing) + 1e-3) }
	size := box.Size()
	across, high, deep := along(size.X), along(size.Y), along(size.Z)
	count := across * high * deep
	if !(count >= 1 && count <= maxDrops) || !solid.Bounded(box.Min) {
		return nil, diagnostics.Error(physics.CodeBadValue, "the box $box$ holds $count$ drops of $spacing$, and must hold from 1 to $limit$",
			diagnostics.With("box", box), diagnostics.With("count", count), diagnostics.With("spacing", c.Spacing), diagnostics.With("limit", maxDrops))
	}
	var drops []Drop
	for i := range int(count) {
		row := i / int(across)
		cell := linalg.Vec3{X: float32(i%int(across)) + 0.5, Y: float32(row%int(high)) + 0.5, Z: float32(row/int(high)) + 0.5}
		if centre := box.Min.PlusScaled(cell, c.Spacing); region.Contains(centre) {
			drops = append(drops, Drop{Position: centre, Density: c.Density})
		}
	}
	if len(drops) == 0 {
		return nil, diagnostics.Error(physics.CodeBadValue, "the region within $box$ contains no drop of $spacing$; lower the spacing",
			diagnostics.With("box", box), diagnostics.With("spacing", c.Spacing))
	}
	return drops, nil
}
