// Package spatial finds points by their place, with a uniform grid that is
// built afresh, in parallel, whenever they have moved.
//
// A [Grid] works alone, on a slice of points. It answers [Grid.Within],
// [Grid.Nearest], [Grid.InBox] and [Grid.Cast], in an order that depends on the
// points and its [Config] alone. Space may be open or periodic. For two
// dimensions, leave Z at zero: that axis then has one cell.
//
// In a system, the param [Near] and the option [Over] give a grid of all
// entities with some component. Package spatial/wgsl has a grid for systems on
// the GPU.
package spatial
