package assets

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"path"
	"strings"
)

// Loader says how to make and end the values of one kind of asset.
type Loader[T any] struct {
	// Load makes the value for a path, on a goroutine of the library. It may
	// open further files: a change to any of them reloads the asset. ctx ends
	// when nobody wants the result any more.
	Load func(ctx context.Context, files fs.FS, path string) (T, error)
	// Placeholder stands in while there is no value. It is never closed.
	Placeholder T
	// Size returns the bytes that a value counts for. Default: those of its files.
	Size func(T) int64
	// Close, if set, is called once for each value that Load returned without
	// an error, on any goroutine, when no handle can give it any more.
	Close func(T)
}

// Decode makes a [Loader.Load] of a function that reads one file, such as png.Decode.
// Its reads fail once the load is cancelled.
func Decode[T any](decode func(io.Reader) (T, error)) func(context.Context, fs.FS, string) (T, error) {
	return func(ctx context.Context, files fs.FS, path string) (value T, err error) {
		file, err := files.Open(path)
		if err != nil {
			return value, err
		}
		defer file.Close()
		return decode(bufio.NewReader(readerFunc(func(into []byte) (int, error) {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			return file.Read(into)
		})))
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

// Kind is the assets of a library that one loader makes.
type Kind[T any] struct {
	untyped     kind
	placeholder T
}

// kind is a Kind without its type.
type kind struct {
	library *Library
	name    string
	load    func(ctx context.Context, files *watchedFiles, path string, into *version) error
}

// Register adds a kind of asset to a library. The name, such as "mesh", appears in errors.
func Register[T any](l *Library, name string, loader Loader[T]) *Kind[T] {
	load := func(ctx context.Context, files *watchedFiles, path string, into *version) error {
		value, err := loader.Load(ctx, files, path)
		if err != nil {
			return err
		}
		into.value, into.size = &value, files.size()
		if loader.Close != nil {
			into.release = func() { loader.Close(value) }
		}
		if loader.Size != nil {
			into.size = max(loader.Size(value), 0)
		}
		return nil
	}
	return &Kind[T]{kind{l, name, load}, loader.Placeholder}
}

// Get returns a new handle to the asset at a path, and starts to load it unless
// it is there already. It never waits. Paths that differ only in spelling, as
// "a/b.png", "./a/b.png" and `a\b.png` do, are one asset.
func (k *Kind[T]) Get(name string) *Handle[T] {
	return &Handle[T]{kind: k, asset: k.untyped.library.acquire(key{&k.untyped, path.Clean(strings.ReplaceAll(name, `\`, "/"))})}
}
