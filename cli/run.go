package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll/cli/internal/remote"
	"github.com/atoll/atoll/ecs"
)

// explainAfter is how long an interrupted run waits for its tick in silence.
const explainAfter = time.Second

type runCommand struct {
	Flags  worldFlags `embed:""`
	Seed   *string    `placeholder:"TEXT" help:"The seed, in place of the world file's."`
	Shards *string    `placeholder:"N" help:"How many shards; 0 is one for each CPU."`
	Out    fileName   `placeholder:"FILE.csv" help:"Write the entities to this file after the last tick."`
	Save   fileName   `placeholder:"FILE" help:"Write a snapshot of the world after the last tick, or at Ctrl-C."`
	Load   fileName   `placeholder:"FILE" help:"Go on from a snapshot, with the settings that it was saved with."`
	Record fileName   `placeholder:"FILE" help:"Write a log of the run, which the command replay verifies."`
	JSON   bool       `help:"Print the summary as one JSON object."`

	kong.Plugins // the flags of extensions
	starts       []func(context.Context, *Simulation) error
	join         remote.Join
}

func (c *runCommand) extend(extensions []AnyExtension) {
	for _, extension := range extensions {
		flags, start := extension.prepare()
		c.Plugins, c.starts = append(c.Plugins, flags), append(c.starts, start)
	}
}

// Run is called by kong.
func (c *runCommand) Run(ctx context.Context, in invocation) error {
	d, from, err := c.define(in)
	if err != nil {
		return err
	}
	return in.simulate(ctx, d, func(s *Simulation) error {
		whole := context.WithoutCancel(ctx)
		if err := c.addOutputs(s); err != nil {
			return err
		}
		if err := c.build(whole, s, from); err != nil {
			return err
		}
		s.ticks = c.ticksToRun(s)
		if err := c.rehearse(whole, s); err != nil {
			return err
		}
		if err := s.spread(whole, c.join); err != nil {
			return err
		}
		return c.play(ctx, s)
	})
}

// addOutputs finds a bad path before the run rather than after it.
func (c *runCommand) addOutputs(s *Simulation) error {
	s.taken = []takenFile{
		{"the world file", string(c.Flags.World), ""},
		{"the file of --input", string(c.Flags.Input), "--out"},
		{"the file of --load", string(c.Load), "--save"},
	}
	if c.Save != "" {
		if err := s.Output("--save", string(c.Save), s.Engine.Save); err != nil {
			return err
		}
	}
	if c.Record != "" {
		if _, err := s.claim("--record", string(c.Record)); err != nil {
			return err
		}
	}
	if c.Out == "" {
		return nil
	}
	return s.Output("--out", string(c.Out), s.writeOut)
}

func (s *Simulation) writeOut(ctx context.Context, out io.Writer) error {
	return s.Engine.View(ctx, func(*ecs.World) error { return s.model.write(out) })
}

// rehearse finds an output that would cost the whole run, or the file it replaces.
func (c *runCommand) rehearse(ctx context.Context, s *Simulation) error {
	if c.Out != "" && samePath(string(c.Out), string(c.Flags.Input)) {
		if err := s.checkReadsBack(ctx); err != nil {
			return badInput("--out %s: this would overwrite the file of --input with one that the model %s cannot read (%w); name another file", c.Out, s.Model(), err)
		}
	}
	flag := "--save"
	if c.Record != "" {
		flag = "--record"
	} else if c.Save == "" || s.ticks == 0 {
		return nil
	}
	if err := s.Engine.Save(ctx, io.Discard); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// play takes a world that is built to its results.
func (c *runCommand) play(ctx context.Context, s *Simulation) error {
	// Until here there was nothing to lose, so a signal ended the process.
	ctx, stop := interruptible(ctx)
	defer stop()
	for _, start := range c.starts {
		if err := start(ctx, s); err != nil {
			return err
		}
	}
	whole := context.WithoutCancel(ctx)
	if c.Record != "" { // It empties its file, so it waits until no flag can be refused.
		if err := s.record(whole, string(c.Record)); err != nil {
			return err
		}
	}
	if len(s.afterTick) > 0 { // An extension looks at each tick.
		s.afterTick = slices.Insert(s.afterTick, 0, s.gather)
	}
	elapsed, err := s.advanceInView(ctx, s.ticks)
	if err == nil {
		err = s.reunite(whole)
	}
	if err != nil {
		return err
	}
	return errors.Join(callAll(whole, s.atEnd), s.printSummary(whole, elapsed, c.JSON))
}

// interruptible returns a context that the first signal ends. A second signal
// ends the process: the way out of a tick that never ends.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// advanceInView is advance for someone who watches.
func (s *Simulation) advanceInView(ctx context.Context, ticks uint64) (time.Duration, error) {
	bar := newProgress(s.in.stderr, ticks, "ticks")
	s.AfterTick(func(context.Context) error {
		bar.advance()
		return nil
	})
	ended := make(chan struct{})
	var explainer sync.WaitGroup
	explainer.Go(func() { s.in.explainWait(ctx, ended, s.Engine.World(), bar) })
	stopExplaining := sync.OnceFunc(func() { close(ended) })
	defer stopExplaining() // A hook may panic.

	done, elapsed, err := s.advance(ctx, ticks)
	stopExplaining()
	explainer.Wait()
	bar.clear()
	if err == nil && done < ticks {
		s.Notify("interrupted after %d of %d ticks", done, ticks)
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
		in.notify("waiting for the tick to end (running systems: %q); interrupt again to quit without the results", world.Monitor().Running())
	}
}
