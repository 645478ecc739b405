// Package nbody simulates bodies under their mutual gravity: all pairs, in
// float64, with G = 1 and velocity Verlet steps.
//
//	atoll init nbody
//	atoll run world.toml
//
// It starts from the table given with --input (see [ReadTable]), or else from a
// [Plummer] sphere of params.bodies, and reports the metric energy. A run from
// an --out file continues exactly where that one stopped.
//
// Read systems.go first: it is the whole simulation. model.go puts it on the
// command line.
package nbody
