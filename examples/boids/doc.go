// Package boids simulates flocking in a square whose opposite edges are joined.
//
//	atoll init boids
//	atoll run world.toml --png boids.png
//
// Each boid keeps its distance from those that it notices, flies as they do and
// stays among them. No rule speaks of flocks, which form all the same.
//
// Read systems.go first: it is the whole simulation. model.go puts it on the
// command line.
package boids
