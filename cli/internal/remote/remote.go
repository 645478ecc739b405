// Package remote joins package cli to cli/nodes, so that a program without nodes
// links no network code, and neither has to export what only the other needs.
// Jobs and their results cross it as bytes, which only package cli reads.
package remote

import (
	"context"

	"github.com/atoll/atoll"
)

// Attach gives a *cli.Program a cluster, and returns what a node does with that
// program's models. Package cli sets it when it is initialised.
var Attach func(program any, cluster Cluster) Host

// A Cluster returns more flags of "run" or "sweep" for kong to fill, and a Join
// that uses them.
type Cluster func() (flags any, join Join)

// A Join returns nil if the flags ask for no nodes. notify prints a line on
// standard error.
type Join func(ctx context.Context, notify func(format string, arguments ...any)) (Nodes, error)

// A Host works for another process.
type Host struct {
	// Build calls use with an engine that has the systems of a job, and no
	// entities, journal or log. It closes the engine afterwards.
	Build func(ctx context.Context, job []byte, use func(*atoll.Engine) error) error
	Work  Work
}

// Work does one run of a sweep: the job that all share, with its own settings.
type Work = func(ctx context.Context, job, settings []byte) (result []byte, err error)

// Nodes are this process and others with the same models, for one run or sweep.
type Nodes interface {
	// Spread has them share the ticks of an engine, which each builds from the job.
	Spread(ctx context.Context, engine *atoll.Engine, job []byte) error
	// Reunite ends that, and leaves the whole world in the engine.
	Reunite(ctx context.Context) ([]Share, error)
	// Sweep returns when all runs are done, or ctx has ended.
	Sweep(ctx context.Context, sweep Sweep)
	Close(ctx context.Context) error
}

// A Share has the fields of a cli.NodeShare.
type Share struct {
	Address      string
	Work         float64
	Entities     int
	Ticks        uint64
	BytesPerTick uint64
}

// A Sweep is a job, to be run with each of some settings.
type Sweep struct {
	Job      []byte
	Settings [][]byte
	// Work does up to Jobs runs at once in this process.
	Work Work
	Jobs int
	// Done is to be called once for each run that has ended, from any goroutine.
	Done func(run int, result []byte, err error)
}
