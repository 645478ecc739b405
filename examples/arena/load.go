package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/atoll/atoll/examples/arena/game"
)

const maxBots = 100_000

// A load is rooms full of bots.
type load struct {
	url                string
	rooms, bots, moves int
	duration           time.Duration
}

// run prints a line about each second of play.
func (l load) run(ctx context.Context, out io.Writer) (err error) {
	if l.rooms < 1 || l.bots < 1 || l.bots > maxBots/l.rooms || l.moves < 0 || l.moves > game.Rate {
		return fmt.Errorf("-rooms and -bots must make from 1 to %d bots, and -moves be from 0 to %d", maxBots, game.Rate)
	}
	urls := make([]string, l.rooms)
	for i := range urls {
		urls[i] = fmt.Sprintf("%s/load-%d", strings.TrimSuffix(l.url, "/"), i+1)
	}
	swarm, err := game.Dial(ctx, game.SwarmConfig{URLs: urls, Bots: l.bots, Moves: l.moves})
	if err != nil {
		return err
	}
	defer func() {
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		err = errors.Join(err, swarm.Close(deadline))
	}()

	for end := time.Now().Add(l.duration); time.Now().Before(end); {
		start, frames := time.Now(), swarm.Frames()
		var waits []time.Duration
		for len(waits) == 0 || time.Since(start) < min(time.Second, l.duration) {
			wait, err := probe(ctx, swarm)
			if errors.Is(err, context.Canceled) {
				return nil
			} else if err != nil {
				return fmt.Errorf("a move was not acknowledged: %w", err)
			}
			waits = append(waits, wait.Round(time.Millisecond))
		}
		slices.Sort(waits)
		fmt.Fprintf(out, "%d bots in %d rooms: %.1f frames a second each; a move is acknowledged in %v, at worst %v\n", l.rooms*l.bots, l.rooms,
			float64(swarm.Frames()-frames)/float64(l.rooms*l.bots)/time.Since(start).Seconds(), waits[len(waits)/2], waits[len(waits)-1])
	}
	return nil
}

func probe(ctx context.Context, swarm *game.Swarm) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	return swarm.Probe(ctx)
}
