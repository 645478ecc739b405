package wgsl

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/kit/physics/internal/sph"
	"github.com/atoll/atoll/kit/physics/particles"
	"github.com/atoll/atoll/kit/spatial"
	grid "github.com/atoll/atoll/kit/spatial/wgsl"
	"github.com/atoll/atoll/linalg"
)

var (
	//go:embed solid.wgsl
	solidSource string
	//go:embed particles.wgsl
	particleSource string
	//go:embed fluid.wgsl
	fluidSource string
)

// AddParticles gives a world the systems "particle obstacles", "particle
// emitters" and "particles". Each particle draws the same random numbers as on the CPU.
func AddParticles(ctx context.Context, w *ecs.World, on *gpu.Systems, config particles.Config) error {
	kernel, err := on.Compile(ctx, gpu.Program{
		Name: "particles", Source: particleSource + solidSource + gpu.RandomWGSL(),
		Ports: []gpu.Port{
			gpu.Write[particles.Particle]("particle"), gpu.Read[particles.Slot]("slot"), gpu.Lookup[particles.Pool]("pools"),
			gpu.Lookup[solid.Solid]("solids"), gpu.Resource[physics.Gravity]("gravity"),
		},
	})
	if err != nil {
		return err
	}
	if err := addObstacles(w, "particle obstacles"); err != nil {
		return err
	}
	if err := particles.AddEmitters(w, config); err != nil {
		return err
	}
	return w.Add(ecs.OnKernel("particles", kernel))
}

// AddFluid gives a world the systems "fluid obstacles", "new drops" and "fluid".
// Bounds is where the fluid will mostly be. Drops outside it are only slower.
func AddFluid(ctx context.Context, w *ecs.World, on *gpu.Systems, config fluid.Config, bounds linalg.AABB) error {
	config, err := fluid.Declare(w, config)
	if err != nil {
		return err
	}
	program, err := fluidProgram(config, bounds)
	if err != nil {
		return err
	}
	kernel, err := on.Compile(ctx, program)
	if err != nil {
		return err
	}
	if err := addObstacles(w, "fluid obstacles"); err != nil {
		return err
	}
	fresh, err := ecs.NewQuery[struct{ _ ecs.Added[fluid.Drop] }](w)
	if err != nil {
		return err
	}
	// A shader cannot fail a tick, so drops are checked while the host has them.
	return w.Add(ecs.Serial("new drops", func(t *ecs.Tick, w *ecs.World) {
		for span := range fresh.Spans() {
			for i := range span.Len() {
				drop, _ := ecs.Get[fluid.Drop](w, span.Entity(i))
				t.Check(sph.Check(span.Entity(i), drop.Position, drop.Velocity))
			}
		}
	}), ecs.OnKernel("fluid", kernel))
}

// fluidProgram returns all substeps of a tick as the passes of one program.
func fluidProgram(config fluid.Config, bounds linalg.AABB) (gpu.Program, error) {
	var constants strings.Builder
	for _, constant := range []struct {
		name  string
		value float32
	}{
		{"spacing", config.Spacing}, {"rest_density", config.Density}, {"viscosity", config.Viscosity},
		{"substeps", float32(config.Substeps)}, {"reach", sph.Reach * config.Spacing}, {"courant", sph.Courant}, {"mach", sph.Mach},
		{"clearance", sph.Clearance * config.Spacing}, {"wall_depth", sph.WallDepth}, {"volume", sph.Volume},
	} {
		fmt.Fprintf(&constants, "const %s = %.9ef;\n", constant.name, constant.value)
	}
	program, err := grid.WithGrid(gpu.Program{
		Name: "fluid", Source: fluidSource + solidSource + constants.String(), Lanes: 128,
		Ports: []gpu.Port{gpu.Write[fluid.Drop]("drops"), gpu.Lookup[solid.Solid]("solids"), gpu.Resource[physics.Gravity]("gravity")},
		Scratch: []gpu.Scratch{
			{Name: "motions", Type: "vec4f", PerRow: 1}, {Name: "walls", Type: "vec4f", PerRow: 1}, {Name: "begun", Type: "f32", Fixed: 1},
		},
		Before: []gpu.Prepass{gpu.EachOf("begun", "begin"), gpu.EachOf(grid.Points, "weigh"), gpu.EachRow("publish"), gpu.EachRow("update")},
	}, spatial.Config[float32]{Cell: sph.Reach * config.Spacing, Bounds: bounds})
	if err != nil {
		return program, err
	}
	// The program's own update ends the last substep.
	passes := slices.Repeat(program.Before, int(config.Substeps))
	program.Before = slices.Insert(passes[:len(passes)-1], 0, gpu.Clear("begun"))
	return program, nil
}
