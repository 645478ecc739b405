package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

const (
	// closeTimeout is how long the engine's actors get to stop after a run.
	closeTimeout = 10 * time.Second
	// explainAfter is how long an interrupted run waits for its tick in silence.
	explainAfter = time.Second
)

type runCommand struct {
	Flags worldFlags `embed:""`
	Out   fileName   `placeholder:"FILE.csv" help:"Write the entities to this file after the last tick."`
	JSON  bool       `help:"Print the summary as one JSON object."`
}

// Run is called by kong.
func (c *runCommand) Run(ctx context.Context, in invocation) (err error) {
	sim, err := c.Flags.load(in.Models)
	if err != nil {
		return err
	}
	out, err := c.checkOut(sim, in)
	if err != nil {
		return err
	}
	engine, err := atoll.New(sim.config())
	if err != nil {
		return err
	}
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		err = errors.Join(err, engine.Close(closing), sim.release(closing))
	}()
	if err := sim.start(engine, string(c.Flags.Input)); err != nil {
		return err
	}

	// Until here there was nothing to lose, so a signal ended the process. A
	// second signal does so again: the way out of a tick that never ends.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	elapsed, err := in.tick(ctx, engine, sim)
	if err != nil {
		return err
	}
	// Neither result is withheld because the other failed.
	if out != nil {
		err = out.write(sim.write)
	}
	return errors.Join(err, printSummary(in.stdout, engine.World(), sim, elapsed, c.JSON))
}

// checkOut finds a bad --out before the run rather than after it.
func (c *runCommand) checkOut(sim simulation, in invocation) (*output, error) {
	switch {
	case c.Out == "":
		return nil, nil
	case !sim.writes():
		return nil, badInput("--out: this model writes no output")
	case samePath(string(c.Out), string(c.Flags.World)):
		return nil, badInput("--out %s: this would overwrite the world file", c.Out)
	}
	out, err := newOutput(string(c.Out), in.stdout)
	if err != nil {
		return nil, badInput("--out %s: %w", c.Out, err)
	}
	return out, nil
}

// tick runs the simulation's ticks, or stops between two of them when ctx ends.
func (in invocation) tick(ctx context.Context, engine *atoll.Engine, sim simulation) (elapsed time.Duration, err error) {
	ticks := sim.ticks()
	whole := context.WithoutCancel(ctx) // A tick cut short would halt the world.
	bar := newProgress(in.stderr, ticks)
	ended := make(chan struct{})
	var explainer sync.WaitGroup
	explainer.Go(func() { in.explainWait(ctx, ended, engine.World(), bar) })

	start, done := time.Now(), uint64(0)
	for ; done < ticks && err == nil && ctx.Err() == nil; done++ {
		err = engine.Step(whole)
		bar.advance()
	}
	if err == nil {
		err = sim.await(whole)
	}
	elapsed = time.Since(start)
	close(ended)
	explainer.Wait()
	bar.clear()
	if err == nil && done < ticks {
		in.notify("interrupted after %d of %d ticks", done, ticks)
	}
	return elapsed, err
}

// explainWait names the systems of a tick that goes on after an interruption.
// Until then a tick may take as long as it likes: a large world's does.
func (in invocation) explainWait(ctx context.Context, ended <-chan struct{}, world *ecs.World, bar progress) {
	select {
	case <-ended:
		return
	case <-ctx.Done():
	}
	select {
	case <-ended:
	case <-time.After(explainAfter):
		if bar.shown() {
			fmt.Fprintln(in.stderr) // Only the ticking goroutine may touch the bar.
		}
		in.notify("waiting for the tick to end (running systems: %q); interrupt again to quit without the results", world.Running())
	}
}
