package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Store holds the files of worlds, and is shared by all nodes that host them.
// Keys are paths with slashes. Any goroutine may call it, and once a write has
// returned, every node's Open and List must show it.
//
// [Dir] and package bucket have one each.
type Store interface {
	// List returns the names of the files in a folder, without the folder and in
	// any order. A folder that does not exist is empty.
	List(ctx context.Context, folder string) ([]string, error)

	// Open reads a file, or fails with [fs.ErrNotExist].
	Open(ctx context.Context, key string) (io.ReadCloser, error)

	// Create makes a whole file, or fails with [fs.ErrExist]. Of several that try at
	// once, on whatever machines, at most one succeeds. Fencing rests on this.
	Create(ctx context.Context, key string, data []byte) error

	// Put makes or replaces a file, whole or not at all.
	Put(ctx context.Context, key string, write func(io.Writer) error) error

	// Append adds data, which it must not keep, to a file that one caller alone
	// appends to. It makes the file if need be.
	Append(ctx context.Context, key string, data []byte) error

	// Delete removes a file. One that does not exist is no error.
	Delete(ctx context.Context, key string) error
}

func readAll(ctx context.Context, store Store, key string) ([]byte, error) {
	file, err := store.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func content(data []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}
}

// identify returns the name that a store's first user gave it.
func identify(ctx context.Context, store Store, key string) (string, error) {
	if err := store.Create(ctx, key, []byte(rand.Text())); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", storeFailure(key, err)
	}
	id, err := readAll(ctx, store, key)
	return string(id), storeFailure(key, err)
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
