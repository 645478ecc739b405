package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// storeFormat is the version of the keys under a kind's folder, and of all in
// them but snapshots and logs, which have their own.
const storeFormat = "1"

// admit checks that a store can hold the worlds of a kind, and returns the
// random name that its first user gave it.
func admit(ctx context.Context, store Store, folder string) (id string, err error) {
	format, err := settle(ctx, store, folder+"/format", storeFormat)
	if err != nil {
		return "", err
	}
	if format != storeFormat {
		return "", failure(CodeStore, "%s/format is %.20q, and this release reads only format %s; run the release that wrote it, or a later one",
			folder, format, storeFormat)
	}
	if err := probe(ctx, store, folder+"/probes"); err != nil {
		return "", err
	}
	return settle(ctx, store, folder+"/id", rand.Text())
}

// settle writes a value unless its key has one, and returns the one that stands.
func settle(ctx context.Context, store Store, key, value string) (string, error) {
	if err := store.Create(ctx, key, []byte(value)); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", storeFailure(key, err)
	}
	data, err := readAll(ctx, store, key)
	return strings.TrimSpace(string(data)), storeFailure(key, err)
}

// probe races writers for a key, to catch a store that ignores the condition
// of a write or checks it in a step of its own. Passing is evidence, not proof.
func probe(ctx context.Context, store Store, folder string) error {
	// Many keys and few writers to each, as some servers make each loser wait a second.
	const keys = 8
	var races errgroup.Group
	for range keys {
		races.Go(func() error {
			name := rand.Text()
			err := race(ctx, store, folder, name)
			return errors.Join(err, store.Delete(ctx, folder+"/"+name))
		})
	}
	if err := races.Wait(); err != nil {
		return failure(CodeStore, "the store has not shown that it can keep two nodes from running one world").CausedBy(err)
	}
	return nil
}

func race(ctx context.Context, store Store, folder, name string) error {
	var (
		key     = folder + "/" + name
		results [4]error
		racers  sync.WaitGroup
		winners []byte
	)
	for i := range results {
		racers.Go(func() { results[i] = store.Create(ctx, key, []byte{byte(i)}) })
	}
	racers.Wait()
	for i, err := range results {
		if err == nil {
			winners = append(winners, byte(i))
		}
	}
	if len(winners) == 0 {
		return results[0]
	}
	if len(winners) > 1 {
		return failure(CodeStore, "%d of %d writers each created the same file", len(winners), len(results))
	}
	if err := store.Create(ctx, key, []byte("late")); !errors.Is(err, fs.ErrExist) {
		return failure(CodeStore, "it did not say that a file exists when that was created again").CausedBy(err)
	}
	if data, err := readAll(ctx, store, key); !bytes.Equal(data, winners) {
		return failure(CodeStore, "a new file does not hold what its creator wrote").CausedBy(err)
	}
	if names, err := store.List(ctx, folder); !slices.Contains(names, name) {
		return failure(CodeStore, "a new file is not listed at once").CausedBy(err)
	}
	return nil
}
