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

// load fills rooms with bots, and prints a line about each second of their play.
func load(ctx context.Context, out io.Writer, base string, rooms, bots int, duration time.Duration) (err error) {
	if rooms < 1 || bots < 1 || bots > maxBots/rooms {
		return fmt.Errorf("-rooms and -bots must make from 1 to %d bots", maxBots)
	}
	urls := make([]string, rooms)
	for i := range urls {
		urls[i] = fmt.Sprintf("%s/load-%d", strings.TrimSuffix(base, "/"), i+1)
	}
	swarm, err := game.Release(ctx, urls, bots)
	if err != nil {
		return err
	}
	defer func() {
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		err = errors.Join(err, swarm.Close(deadline))
	}()

	for end := time.Now().Add(duration); time.Now().Before(end); {
		start, frames := time.Now(), swarm.Frames()
		var waits []time.Duration
		for len(waits) == 0 || time.Since(start) < min(time.Second, duration) {
			wait, err := probe(ctx, swarm)
			if errors.Is(err, context.Canceled) {
				return nil
			} else if err != nil {
				return fmt.Errorf("a move was not acknowledged: %w", err)
			}
			waits = append(waits, wait.Round(time.Millisecond))
		}
		slices.Sort(waits)
		fmt.Fprintf(out, "%d bots in %d rooms: %.1f frames a second each; a move is acknowledged in %v, at worst %v\n", rooms*bots, rooms,
			float64(swarm.Frames()-frames)/float64(rooms*bots)/time.Since(start).Seconds(), waits[len(waits)/2], waits[len(waits)-1])
	}
	return nil
}

func probe(ctx context.Context, swarm *game.Swarm) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	return swarm.Probe(ctx)
}
