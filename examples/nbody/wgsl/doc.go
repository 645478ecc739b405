// Package wgsl runs the n-body example on a GPU, in float32.
//
// It is a package of its own so that the model can be built without the GPU's
// dependencies.
package wgsl
