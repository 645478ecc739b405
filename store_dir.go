package atoll

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/atomicfile"
	"github.com/atoll/atoll/internal/ticklog"
)

// A Dir is a [Store] in a directory, which it keeps others out of.
type Dir struct {
	path string
	lock *flock.Flock

	mutex   sync.Mutex
	growing *os.File // the file of the last Append
	name    string
	listed  bool // its entry in the directory has been synced
}

const lockName = "lock"

// OpenDir makes a directory if need be, and locks it until [Dir.Close] or the
// end of the process. If it is locked already, the error has [CodeLocked].
func OpenDir(path string) (*Dir, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	d := &Dir{path: path, lock: flock.New(filepath.Join(path, lockName))}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, diagnostics.Error(CodeLocked, `"$dir$" is in use by another engine; stop that one, or set another journal.dir`,
			diagnostics.With("dir", path))
	}
	// The directory may be new. A parent that cannot be read cannot be synced.
	if err := atomicfile.SyncDir(filepath.Dir(path)); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, errors.Join(err, d.Close())
	}
	if err := d.sweep(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// sweep removes the hidden files that a Put leaves when it is killed.
func (d *Dir) sweep() error {
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		if name := entry.Name(); ticklog.IsUnfinished(name) {
			err = errors.Join(err, os.Remove(filepath.Join(d.path, name)))
		}
	}
	return err
}

// file returns the path for a name, which must not lead out of the directory.
func (d *Dir) file(name string) (string, error) {
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return filepath.Join(d.path, name), nil
}

// List implements [Store].
func (d *Dir) List(context.Context) (names []string, err error) {
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		if name := entry.Name(); name != lockName && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names, err
}

// Open implements [Store].
func (d *Dir) Open(_ context.Context, name string) (io.ReadCloser, error) {
	path, err := d.file(name)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Put implements [Store].
func (d *Dir) Put(_ context.Context, name string, write func(io.Writer) error) error {
	path, err := d.file(name)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, write)
}

// Append implements [Store].
func (d *Dir) Append(_ context.Context, name string, data []byte, sync bool) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.growing == nil || d.name != name {
		if err := d.grow(name); err != nil {
			return err
		}
	}
	if _, err := d.growing.Write(data); err != nil || !sync {
		return err
	}
	if err := d.growing.Sync(); err != nil || d.listed {
		return err
	}
	err := atomicfile.SyncDir(d.path)
	d.listed = err == nil
	return err
}

func (d *Dir) grow(name string) error {
	path, err := d.file(name)
	if err = errors.Join(err, d.closeGrowing()); err != nil {
		return err
	}
	d.name, d.listed = name, false
	d.growing, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return err
}

func (d *Dir) closeGrowing() (err error) {
	if d.growing != nil {
		err = d.growing.Close()
	}
	d.growing, d.name = nil, ""
	return err
}

// Delete implements [Store].
func (d *Dir) Delete(_ context.Context, name string) error {
	path, err := d.file(name)
	if err != nil {
		return err
	}
	d.mutex.Lock()
	if d.name == name {
		err = d.closeGrowing()
	}
	d.mutex.Unlock()
	if removal := os.Remove(path); !errors.Is(removal, fs.ErrNotExist) {
		return errors.Join(err, removal)
	}
	return err
}

// Close unlocks the directory.
func (d *Dir) Close() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return errors.Join(d.closeGrowing(), d.lock.Close())
}
