// Package life is Conway's Game of Life with each live cell an entity, on an
// unbounded plane or a torus.
//
//	atoll init life
//	atoll run world.toml
//
// It starts from the RLE file given with --input (see README.md), or else from a
// random [Soup], and reports the metric population.
//
// Read systems.go first: it is the whole simulation, and shows a parallel system
// that spawns and despawns. grid.go is an [ecs.Indexer], and model.go puts it all
// on the command line. Functions that take a world follow its rule of one
// goroutine at a time.
package life
