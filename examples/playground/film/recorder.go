package main

import (
	"context"
	"errors"
	"os"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/examples/playground"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/audio"
)

// record starts a player that writes a WAV file, and returns what finishes it.
// With no path, the player is nil.
func record(ctx context.Context, engine *atoll.Engine, files *assets.Library, path string) (*audio.Player, func() error, error) {
	if path == "" {
		return nil, func() error { return nil }, nil
	}
	clips, err := audio.FromLibrary(ctx, files, playground.Knock, playground.Bell)
	if err != nil {
		return nil, nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, nil, err
	}
	player, err := audio.Start(engine.Actors(), file, audio.Config{Clips: clips})
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return player, func() error { return errors.Join(player.Close(ctx), file.Close()) }, nil
}
