// Package wgsl runs the circles example on a GPU.
//
// It is a package of its own so that the model can be built without the GPU's
// dependencies.
package wgsl
