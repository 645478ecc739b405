// Package ai gives agents ways to move, find their way, decide and perceive.
//
//   - An [Agent] steers: it seeks, arrives, pursues, avoids and wanders, and
//     keeps with a [Flock].
//   - A [Finder] searches a [Terrain] of tiles, for one agent's [Path] by A* or
//     for a [FlowField] that serves a crowd.
//   - A behaviour [Tree] decides. All agents share it, and each has a [Memory].
//   - [Senses] notice the points of a [spatial.Grid] by range and by sight.
//
// The package adds no systems: call it from yours. Agent, Path, Memory and
// Senses are made to be components, and Terrain and FlowField resources, so
// snapshots hold them. A Finder and a Tree hold nothing that affects a later
// tick, so a system's function may capture them.
//
// Results have the same bits on every CPU. Vectors are float32; for two
// dimensions, leave Z at zero.
package ai
