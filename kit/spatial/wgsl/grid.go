package wgsl

import (
	_ "embed"
	"fmt"
	"math"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

// maxCells bounds the cells of a grid. They grow if there would be more.
const maxCells = 1 << 22

// Points names the scratch that holds the points in the grid's order. A pass
// over it, with [gpu.EachOf], is the fastest way to make a query for each.
const Points = "grid_points"

//go:embed build.wgsl
var buildSource string

//go:embed queries.wgsl
var querySource string

// WithGrid returns the program with a grid of its rows, built before its own
// passes. The source must define
//
//	fn position_of(row: u32) -> vec3f
//
// and may then use, in every pass:
//
//	var near = grid_within(centre, radius);
//	while grid_next(&near) { /* near.hit.place, .offset, .distance_squared */ }
//
// A place is a position in the grid's order: grid_place(row) is a row's,
// grid_point(place) is its point, and grid_number(place) its row_number.
//
// The config needs a Cell, and Bounds: an axis on which they have no width has
// one cell. A point that is not finite has a place, but no query finds it.
func WithGrid(program gpu.Program, config spatial.Config[float32]) (gpu.Program, error) {
	if err := config.Validate(); err != nil {
		return program, err
	}
	width := config.Bounds.Max.Minus(config.Bounds.Min)
	if config.Cell == 0 {
		return program, diagnostics.BadSetting("cell", "must be given for a grid on the GPU")
	} else if width == (linalg.Vec3{}) {
		return program, diagnostics.BadSetting("bounds", "must be given for a grid on the GPU")
	}
	widths, low := [3]float64{float64(width.X), float64(width.Y), float64(width.Z)}, config.Bounds.Min
	cells := divide(widths, float64(config.Cell))
	var scale, period [3]float64
	for i, w := range widths {
		if cells[i] > 1 {
			scale[i] = min(cells[i]/w, math.MaxFloat32/2)
		}
		if config.Periodic>>i&1 != 0 {
			period[i] = w
		}
	}
	program.Source += fmt.Sprintf(`

// The grid.
const grid_low = vec3f(%.9e, %.9e, %.9e);
const grid_scale = vec3f(%.9e, %.9e, %.9e);
const grid_period = vec3f(%.9e, %.9e, %.9e);
const grid_cells = vec3u(%.0f, %.0f, %.0f);
const grid_cell_width = %.9ef;
const grid_is_periodic = %t;
%s
%s`, low.X, low.Y, low.Z, scale[0], scale[1], scale[2], period[0], period[1], period[2], cells[0], cells[1], cells[2],
		config.Cell, config.Periodic != 0, buildSource, querySource)

	// One more cell holds what is not finite, and one more start is the end.
	starts := int(cells[0]*cells[1]*cells[2]) + 2
	program.Scratch = slices.Concat(program.Scratch, []gpu.Scratch{
		{Name: Points, Type: "vec4f", PerRow: 1},
		{Name: "grid_given", Type: "vec4u", PerRow: 1},
		{Name: "grid_places", Type: "u32", PerRow: 1},
		{Name: "grid_arrivals", Type: "u32", PerRow: 1},
		{Name: "grid_numbers", Type: "u32", PerRow: 1},
		{Name: "grid_counts", Type: "atomic<u32>", Fixed: starts},
		{Name: "grid_starts", Type: "u32", Fixed: starts},
	})
	program.Before = slices.Concat([]gpu.Prepass{
		gpu.Clear("grid_counts"),
		gpu.EachRow("grid_count"),
		gpu.EachOf("grid_starts", "grid_copy_count"),
		gpu.PrefixSum("grid_starts"),
		gpu.EachOf("grid_given", "grid_deal"),
		gpu.EachOf("grid_arrivals", "grid_settle"),
	}, program.Before)
	return program, nil
}

// divide returns the number of cells along each axis.
func divide(widths [3]float64, cell float64) (cells [3]float64) {
	for ; ; cell *= 1.125 {
		for i, width := range widths {
			cells[i] = max(math.Floor(width/cell+1e-6), 1)
		}
		if cells[0]*cells[1]*cells[2] <= maxCells {
			return cells
		}
	}
}
