//go:build wasip1

// Misfit is a guest whose layout text is right, and whose struct is not.
package main

import "github.com/atoll/atoll/wasmpool/guest"

func main() {}

type vector struct{ x, y float32 }

var ports = guest.NewLayout(`
	write Position 12 X:f32@0 Y:f32@4 Z:f32@8
	read Velocity 12 X:f32@0 Y:f32@4 Z:f32@8`)

//go:wasmexport move_layout
func layout() *byte { return ports.Text() }

//go:wasmexport move
func move(f *guest.Frame) { copy(guest.Column[vector](f, ports, 0), guest.Column[vector](f, ports, 1)) }
