package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/serve/inspector"
	"github.com/atoll/atoll/timing"
)

type inspectorFlags struct {
	Inspect string `placeholder:"HOST:PORT" help:"Serve the inspector's page during the run, as at 127.0.0.1:8080."`
	Paused  bool   `help:"With --inspect: pause before the first tick and after the last, until the page resumes."`
}

var liveInspector = cli.Extension[inspectorFlags]{Start: startInspector}

func startInspector(ctx context.Context, flags inspectorFlags, sim *cli.Simulation) error {
	if flags.Inspect == "" {
		if flags.Paused {
			return cli.BadInput(errors.New("--paused needs --inspect, whose page resumes the run"))
		}
		return nil
	}
	listener, err := net.Listen("tcp", flags.Inspect)
	if err != nil {
		return cli.BadInput(fmt.Errorf("--inspect takes a free address such as 127.0.0.1:8080: %w", err))
	}
	sim.Cleanup(func(context.Context) error {
		_ = listener.Close() // The server has done so, if it came to start.
		return nil
	})
	// The page has no login, so only this machine's users may control the run.
	local := listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if flags.Paused && !local {
		return cli.BadInput(errors.New("--paused needs --inspect on a loopback address, such as 127.0.0.1:8080"))
	}
	gate, err := openGate(sim, flags.Paused)
	if err != nil {
		return err
	}
	view, err := inspector.New(sim.Engine, inspector.Config{Title: sim.Model(), Control: local, Clock: gate.clock, Metrics: sim.Metrics})
	if err != nil {
		return err
	}
	server := &http.Server{Handler: view, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // It retries what can pass, and the run is worth more than its page.
	sim.Cleanup(func(ctx context.Context) error { return errors.Join(server.Close(), view.Close(ctx)) })

	sim.Notify("inspector at http://%s/", listener.Addr())
	if !local {
		sim.Notify("whoever can reach that address sees the whole world; pause and step are off")
	}
	left := sim.Ticks()
	sim.AfterTick(func(ctx context.Context) error {
		if left--; left == 0 {
			if !flags.Paused {
				return nil
			}
			gate.clock.Pause()
			sim.Notify("paused after the last tick; resume on the page, or press Ctrl-C, for the results")
		}
		gate.pass(ctx)
		return nil
	})
	gate.pass(ctx)
	return nil
}

// A gate lets a clock pace a loop that calls Step itself: each step of the clock
// lasts from the moment that the loop passes until it comes round again.
type gate struct {
	clock      *timing.Clock
	open, shut chan struct{}
	inside     bool
}

// openGate starts a clock that runs flat out, as a run without one does.
func openGate(sim *cli.Simulation, paused bool) (*gate, error) {
	config := sim.Engine.Config().Clock
	config.Mode = timing.Fast
	clock, err := timing.NewClock(sim.Engine.Actors(), "pace", config)
	if err != nil {
		return nil, err
	}
	if paused {
		clock.Pause()
	}
	g := &gate{clock: clock, open: make(chan struct{}), shut: make(chan struct{}, 1)}
	running, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		ended <- clock.Run(running, func(context.Context) error {
			select {
			case g.open <- struct{}{}:
			case <-running.Done():
			}
			select {
			case <-g.shut:
			case <-running.Done():
			}
			return nil
		})
	}()
	sim.Cleanup(func(context.Context) error {
		stop()
		return <-ended
	})
	return g, nil
}

// pass returns when the next tick is due, or ctx ends.
func (g *gate) pass(ctx context.Context) {
	if g.inside {
		// Flat out, one step of the clock serves for all ticks, which saves a hand-off in each.
		if status := g.clock.Status(); status.Mode == timing.Fast && !status.Paused {
			return
		}
		g.shut <- struct{}{}
	}
	select {
	case <-g.open:
		g.inside = true
	case <-ctx.Done():
		g.inside = false
	}
}
