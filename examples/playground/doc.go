// Package playground is a small game on an island, made of the kits: bodies fall
// and knock, a flag flies, a fountain runs, and a quest leads to a lit lamp.
//
//	go run ./cmd/atoll run examples/playground/world.toml
//	go run ./examples/playground/film --picture playground.png --wav playground.wav
//
// This package gives it to a command line. The game itself is in
// internal/playground, and film saves how it looks and sounds.
package playground
