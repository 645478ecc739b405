package cli

import (
	"context"
	"errors"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// A Cluster adds the flags by which "run" and "sweep" use other nodes. F is a
// struct of them, with the tags of github.com/alecthomas/kong. Package cli/nodes
// has one, so that a program without it links no network code.
type Cluster[F any] struct {
	// Join returns nil if the flags ask for no nodes. notify prints a line on
	// standard error.
	Join func(ctx context.Context, flags F, notify func(format string, arguments ...any)) (Nodes, error)
}

// AnyCluster is a [Cluster] with flags of any type.
type AnyCluster interface {
	prepare(flags *kong.Plugins) joiner
}

// Nodes are this process and others with the same models, for one run or sweep.
type Nodes interface {
	// Spread has them share the ticks of an engine, which each builds from the job.
	Spread(ctx context.Context, engine *atoll.Engine, job Job) error
	// Reunite ends that, and leaves the whole world in the engine.
	Reunite(ctx context.Context) ([]NodeShare, error)
	// Sweep returns when all runs are done, or ctx has ended.
	Sweep(ctx context.Context, sweep Sweep)
	Close(ctx context.Context) error
}

// A NodeShare is what one node has done in a run.
type NodeShare struct {
	Address      string  `json:"address"`
	Work         float64 `json:"work"`     // its part of the time that all have spent computing
	Entities     int     `json:"entities"` // that it had at the end
	Ticks        uint64  `json:"ticks"`    // that it took part in, also those repeated
	BytesPerTick uint64  `json:"bytes_per_tick"`
}

// A Sweep is a job, to be run with each of some lists of settings.
type Sweep struct {
	Base     Job
	Settings [][]string
	// Run does up to Jobs runs at once in this process.
	Run  func(context.Context, Job) (Summary, error)
	Jobs int
	// Done is to be called once for each run that has ended, from any goroutine.
	Done func(run int, summary Summary, err error)
}

type joiner func(context.Context, invocation) (Nodes, error)

func (c Cluster[F]) prepare(plugins *kong.Plugins) joiner {
	flags := new(F)
	*plugins = append(*plugins, flags)
	return func(ctx context.Context, in invocation) (Nodes, error) { return c.Join(ctx, *flags, in.notify) }
}

func (j joiner) open(ctx context.Context, in invocation) (Nodes, error) {
	if j == nil {
		return nil, nil
	}
	return j(ctx, in)
}

func (s *Simulation) spread(ctx context.Context, join joiner) (err error) {
	if s.nodes, err = join.open(ctx, s.in); err != nil || s.nodes == nil {
		return err
	}
	s.Cleanup(s.nodes.Close)
	err = s.nodes.Spread(ctx, s.Engine, s.Job())
	if errors.Is(err, ecs.CodeSchedule) {
		return inputError{err}
	}
	return err
}

// gather lets whoever looks at a spread world see all of it.
func (s *Simulation) gather(ctx context.Context) error {
	if s.nodes == nil {
		return nil
	}
	return s.Engine.View(context.WithoutCancel(ctx), func(*ecs.World) error { return nil })
}

func (s *Simulation) reunite(ctx context.Context) (err error) {
	if s.nodes != nil {
		s.shares, err = s.nodes.Reunite(ctx)
	}
	return err
}
