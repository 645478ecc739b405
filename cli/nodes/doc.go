// Package nodes lets a [cli.Program] use several processes and machines:
//
//	func main() { nodes.With(cli.Program{Name: "sim", Models: models}).Main() }
//
// "sim node" then joins a machine to a cluster, "sim run world.toml --nodes 3"
// spreads a world over three local processes, and --peers or --etcd has a run or
// a sweep use nodes that are already up. docs/spread.md has the flags.
//
// Several goroutines may execute such a program at once.
package nodes
