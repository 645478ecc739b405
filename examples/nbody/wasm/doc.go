// Package wasm runs n-body's gravity in a WebAssembly guest, to the same bits:
//
//	go run ./cmd/atoll run examples/nbody/world.toml --backend wasm --set backend.workers=2
//
// guest/gravity.c is the kernel. It is a package of its own so that a program
// with n-body alone has no WebAssembly runtime in it.
package wasm
