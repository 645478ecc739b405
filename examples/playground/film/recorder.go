package main

import (
	"context"
	"errors"
	"os"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/examples/playground/internal/playground"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/audio"
)

// record has a player write the world's sound to a WAV file, and returns what
// finishes that.
func record(ctx context.Context, engine *atoll.Engine, files *assets.Library, path string) (finish func() error, err error) {
	clips, err := audio.FromLibrary(ctx, files, playground.Knock, playground.Bell)
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	player, err := audio.Start(engine.Actors(), file, audio.Config{Clips: clips})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	finish = func() error { return errors.Join(player.Close(ctx), file.Close()) }
	if err := player.Attach(engine.World()); err != nil {
		return nil, errors.Join(err, finish())
	}
	return finish, nil
}
