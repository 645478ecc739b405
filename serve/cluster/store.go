package cluster

import (
	"context"
	"io"
)

// A Store holds the files of worlds, and is shared by all nodes that host them.
// Keys are paths with slashes. Any goroutine may call it, and once a write has
// returned, every node's Open and List must show it.
//
// [DirStore] and package bucket have one each.
type Store interface {
	// List returns the names of the files in a folder, without the folder and in
	// any order. A folder that does not exist is empty.
	List(ctx context.Context, folder string) ([]string, error)

	// Open reads a file, or fails with [io/fs.ErrNotExist].
	Open(ctx context.Context, key string) (io.ReadCloser, error)

	// Create makes a whole file, or fails with [io/fs.ErrExist]. Of several that try at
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
