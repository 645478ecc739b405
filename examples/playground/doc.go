// Package playground is a small game on an island, made of the kits: bodies fall
// and knock, a flag flies, a fountain runs, and a quest leads to a lit lamp.
//
//	go run ./cmd/atoll run examples/playground/world.toml
//	go run ./examples/playground/film --picture playground.png --wav playground.wav
//
// This package is the simulation, and needs neither a GPU nor a sound card. How
// things look and sound is plain components and events, which the program in
// film turns into pictures and a recording.
//
// Read world.go first: it lists the systems, and what there is at the start.
package playground
