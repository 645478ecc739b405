// Package cli gives any model Atoll's command line: a world file, overrides,
// input and output files, a checksum, metrics and exit statuses; snapshots, logs
// and their replay; sweeps, and a check that the model has one result.
//
// Describe the simulation as a [Model], and hand it to a [Program]:
//
//	func main() {
//		cli.Program{Name: "sim", Models: []cli.AnyModel{model}}.Main()
//	}
//
// Then "sim run world.toml --ticks 100 --json" runs it. docs/cli.md describes
// the flags, and docs/config.md the world file.
//
// A Program and its models are never changed, so several goroutines may call
// [Program.Execute] at once. Each call has engines of its own.
package cli
