package cluster

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// DirStore returns the [Store] that [Kind.Dir] stands for: a directory, which is
// made if need be. It serves the nodes of one machine, or of several if their
// shared file system has atomic hard links and does not cache listings.
func DirStore(path string) Store { return dirStore(path) }

// A dirStore takes no lock, where an engine's own journal directory does: all
// hosts write to it at once.
type dirStore string

const (
	unfinishedPrefix = ".unfinished-"
	// abandonedAfter is the age of a temporary file whose writer has surely died.
	abandonedAfter = time.Hour
)

func (d dirStore) path(key string) (string, error) {
	local, err := filepath.Localize(key)
	if err != nil {
		return "", &fs.PathError{Op: "open", Path: key, Err: fs.ErrInvalid}
	}
	return filepath.Join(string(d), local), nil
}

func (d dirStore) List(_ context.Context, folder string) (names []string, err error) {
	path, err := d.path(folder)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, unfinishedPrefix) {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
				_ = os.Remove(filepath.Join(path, name)) // The next List tries again.
			}
		} else if !entry.IsDir() {
			names = append(names, name)
		}
	}
	return names, unlessMissing(err)
}

func (d dirStore) Open(_ context.Context, key string) (io.ReadCloser, error) {
	path, err := d.path(key)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Create uses a link, which unlike a rename never replaces a file.
func (d dirStore) Create(_ context.Context, key string, data []byte) error {
	return d.write(key, content(data), os.Link)
}

func (d dirStore) Put(_ context.Context, key string, write func(io.Writer) error) error {
	return d.write(key, write, os.Rename)
}

func (d dirStore) write(key string, write func(io.Writer) error, publish func(from, to string) error) error {
	path, err := d.path(key)
	if err != nil {
		return err
	}
	folder := filepath.Dir(path)
	if err := makeFolder(folder); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, unfinishedPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := publish(file.Name(), path); err != nil {
		return err
	}
	return syncFolder(folder)
}

func (d dirStore) Append(ctx context.Context, key string, data []byte) error {
	path, err := d.path(key)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return d.Put(ctx, key, content(data))
	}
	if err != nil {
		return err
	}
	return errors.Join(content(data)(file), file.Sync(), file.Close())
}

func (d dirStore) Delete(_ context.Context, key string) error {
	path, err := d.path(key)
	if err != nil {
		return err
	}
	return unlessMissing(os.Remove(path))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// makeFolder is [os.MkdirAll] that survives a power cut.
func makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(parent)
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // It cannot open a directory for that.
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
