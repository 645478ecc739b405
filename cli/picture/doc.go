// Package picture draws a world into a PNG file, with no GPU.
//
// A [View] says which component to draw and how: as [Dots], [Darts] or [Tiles];
// [Groups] shows several kinds of entity, each in its colour.
// [Flag] gives a command line's "run" the flag --png, and [View.Draw] makes a
// picture anywhere else.
//
// The frame fits the entities, but for a few strays. Marks shrink as they grow
// many, until each pixel shows how many fall on it. A caption gives the tick,
// the count and the scale.
package picture
