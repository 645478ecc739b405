// Package gpu runs compute and render work on a GPU through WebGPU, without cgo.
package gpu
