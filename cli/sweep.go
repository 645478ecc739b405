package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/cli/internal/remote"
)

// maxJobs is the most runs of a sweep that go on at once.
const maxJobs = 1024

type sweepCommand struct {
	Flags  worldFlags `embed:""`
	Vary   []string   `sep:"none" placeholder:"KEY=VALUES" help:"Give a key each of a list of values and ranges, as in params.KEY=16,32 or params.KEY=0.1..0.5:0.1. May be repeated."`
	Seeds  *string    `placeholder:"VALUES" help:"Run each combination with these seeds, as in 1..10 or a,b,c."`
	Jobs   int        `placeholder:"N" help:"How many runs at once; 0 is one for each CPU."`
	Shards string     `default:"1" placeholder:"N" help:"How many shards each run has."`
	Out    fileName   `placeholder:"FILE.csv" help:"Write the table to this file, instead of standard output."`

	kong.Plugins // the flags of a cluster
	join         remote.Join
}

// An outcome is how one run of a sweep ended.
type outcome struct {
	summary Summary
	err     error
}

// Run is called by kong.
func (c *sweepCommand) Run(ctx context.Context, in invocation) error {
	if c.Jobs < 0 || c.Jobs > maxJobs {
		return badInput("--jobs: must be from 1 to %d, or 0 for one for each CPU, not %d", maxJobs, c.Jobs)
	}
	d, err := in.define(c.Flags.sources(&c.Shards), c.Flags.Settings.Backend)
	if err != nil {
		return err
	}
	axes, err := newGrid(d, c.Vary, c.Seeds)
	if err != nil {
		return err
	}
	if err := checkMetrics(d.model, d.metrics, axes.keys()); err != nil {
		return err
	}
	out := standardOutput(in.stdout)
	if c.Out != "" {
		taken := []takenFile{{by: "the world file", path: string(c.Flags.World)}, {by: "the file of --input", path: string(c.Flags.Input)}}
		if out, err = claim("--out", string(c.Out), taken, in.stdout); err != nil {
			return err
		}
	}
	base, err := c.Flags.job(d)
	if err != nil {
		return err
	}

	nodes, err := c.join(ctx, in.notify)
	if err != nil {
		return err
	}
	if nodes != nil {
		defer nodes.Close(context.WithoutCancel(ctx))
	}
	host, err := actors.NewSystem(d.config.Actors)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	outcomes := c.runAll(ctx, in, base, axes, host, nodes)
	err = out.write(func(w io.Writer) error { return writeSweep(w, axes, d.metrics, outcomes) })
	return errors.Join(err, sweepFailure(axes, outcomes), host.Close(context.WithoutCancel(ctx)))
}

func (c *sweepCommand) runAll(ctx context.Context, in invocation, base Job, axes grid, host *actors.System, nodes remote.Nodes) []outcome {
	outcomes := make([]outcome, axes.size())
	bar := newProgress(in.stderr, uint64(len(outcomes)), "runs")
	defer bar.clear()
	var drawing sync.Mutex
	s := sweep{
		base: base, axes: axes, jobs: cmp.Or(c.Jobs, runtime.GOMAXPROCS(0)),
		run: func(ctx context.Context, job Job) (Summary, error) { return in.runIn(ctx, job, host.Proto()) },
		done: func(i int, summary Summary, err error) {
			if ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
				outcomes[i] = outcome{summary, err}
			}
			drawing.Lock()
			defer drawing.Unlock()
			bar.advance()
		},
	}
	for i := range outcomes {
		outcomes[i].err = errInterrupted
	}
	if nodes != nil {
		s.runOn(ctx, nodes)
	} else {
		s.runHere(ctx)
	}
	return outcomes
}

// A sweep is a job, to be run at each point of a grid.
type sweep struct {
	base Job
	axes grid
	// run does up to jobs runs at once in this process.
	run  func(context.Context, Job) (Summary, error)
	jobs int
	// done is called once for each run that has ended, from any goroutine.
	done func(run int, summary Summary, err error)
}

func (s sweep) runHere(ctx context.Context) {
	var workers errgroup.Group
	workers.SetLimit(s.jobs)
	for i := 0; i < s.axes.size() && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			summary, err := s.run(ctx, s.base.With(s.axes.settings(i)...))
			s.done(i, summary, err)
			return nil
		})
	}
	_ = workers.Wait() // A failure is an outcome.
}

var errInterrupted = errors.New("interrupted")

// sweepFailure quotes the first error without wrapping it: whatever it was, the
// sweep has run, so its status is 1.
func sweepFailure(axes grid, outcomes []outcome) error {
	failed, first := 0, 0
	for i, o := range slices.Backward(outcomes) {
		if o.err != nil {
			failed, first = failed+1, i
		}
	}
	if failed == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d runs failed; the first, with %s: %s",
		failed, len(outcomes), strings.Join(axes.settings(first), " "), outcomes[first].err.Error())
}

// sweepColumns are those that the table of every sweep has.
var sweepColumns = []string{"seed", "ticks", "entities", "checksum", "error"}

// checkMetrics refuses a metric that would give the table two columns of one name.
func checkMetrics(model string, metrics, columns []string) error {
	for _, name := range metrics {
		if slices.Contains(columns, name) {
			return badInput("the model %s has a metric named %q, as a column of a sweep's own is; rename the metric", model, name)
		}
	}
	return nil
}

// writeSweep leaves out the seconds, so that a sweep gives the same bytes each time.
func writeSweep(w io.Writer, axes grid, metrics []string, outcomes []outcome) error {
	t := table{csv.NewWriter(w)}
	write := func(cells ...[]string) { t.row(slices.Concat(cells...)) }
	results, first := append([]string{"ticks", "entities", "checksum"}, metrics...), 0
	if slices.Contains(axes.keys(), "ticks") { // It has a column already.
		first = 1
	}
	write(axes.keys(), results[first:], []string{"error"})
	for i, o := range outcomes {
		if o.err != nil {
			write(axes.point(i), make([]string, len(results)-first), []string{strings.ReplaceAll(o.err.Error(), "\n", "; ")})
			continue
		}
		cells := []string{strconv.FormatUint(o.summary.Ticks, 10), strconv.Itoa(o.summary.Entities), o.summary.Checksum}
		for _, name := range metrics {
			cells = append(cells, metric(o.summary.Metrics[name]).String())
		}
		write(axes.point(i), cells[first:], []string{""})
	}
	return t.end()
}
