// Package wgsl gives a system on the GPU a uniform grid of its rows, which is
// built on the device in each tick. Neighbours come in a fixed order, so a sum
// of floats over them has the same bits each time on one device.
//
// It is a package of its own so that package spatial can be built without the
// GPU's dependencies. docs/spatial.md lists the functions that a program gets.
package wgsl
