package cluster

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// fencedFiles is the [atoll.Store] of one epoch. Each file's name starts with the
// epoch that wrote it, so the late write of a former owner overwrites nothing.
//
// An epoch inherits the files of the last that has a snapshot. That is enough,
// since an engine takes a snapshot before it acknowledges anything.
type fencedFiles struct {
	fence fence

	mu     sync.Mutex
	epochs map[string]uint64 // of each file that the engine sees
}

func openFiles(ctx context.Context, f fence) (*fencedFiles, error) {
	files := &fencedFiles{fence: f, epochs: map[string]uint64{}}
	earlier, err := files.earlier(ctx)
	var snapshots, logs uint64
	for _, file := range earlier {
		if strings.HasSuffix(file.name, ".snapshot") {
			snapshots = max(snapshots, file.epoch)
		} else if !file.setAside() {
			logs = max(logs, file.epoch)
		}
	}
	if snapshots == 0 {
		snapshots = logs // The engine says what is missing, and does not start afresh.
	}
	for _, file := range earlier {
		if file.epoch == snapshots || file.setAside() {
			files.epochs[file.name] = file.epoch
		}
	}
	return files, err
}

type epochFile struct {
	epoch uint64
	name  string
}

// setAside is true of the inputs that an engine keeps for people to look at.
func (e epochFile) setAside() bool { return strings.HasSuffix(e.name, ".aside.json") }

func (f *fencedFiles) key(file epochFile) string {
	return f.fence.folder + "/files/" + epochName(file.epoch) + "-" + file.name
}

// earlier lists the files of earlier epochs.
func (f *fencedFiles) earlier(ctx context.Context) (files []epochFile, err error) {
	names, err := f.fence.store.List(ctx, f.fence.folder+"/files")
	for _, name := range names {
		number, name, _ := strings.Cut(name, "-")
		if epoch, err := strconv.ParseUint(number, 10, 64); err == nil && epoch < f.fence.epoch {
			files = append(files, epochFile{epoch, name})
		}
	}
	return files, storeFailure(f.fence.folder+"/files", err)
}

// sweep deletes what earlier epochs left. This one must have a snapshot.
func (f *fencedFiles) sweep(ctx context.Context) error {
	earlier, err := f.earlier(ctx)
	for _, file := range slices.DeleteFunc(earlier, epochFile.setAside) {
		f.mu.Lock()
		if f.epochs[file.name] == file.epoch {
			delete(f.epochs, file.name)
		}
		f.mu.Unlock()
		err = errors.Join(err, f.fence.store.Delete(ctx, f.key(file)))
	}
	return errors.Join(err, f.fence.sweep(ctx))
}

func (f *fencedFiles) keyOf(name string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.key(epochFile{f.epochs[name], name})
}

func (f *fencedFiles) List(context.Context) ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Keys(f.epochs)), nil
}

func (f *fencedFiles) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	key := f.keyOf(name)
	file, err := f.fence.store.Open(ctx, key)
	return file, storeFailure(key, err)
}

func (f *fencedFiles) Put(ctx context.Context, name string, write func(io.Writer) error) error {
	return f.write(ctx, name, func(key string) error { return f.fence.store.Put(ctx, key, write) })
}

func (f *fencedFiles) Append(ctx context.Context, name string, data []byte, _ bool) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return f.write(ctx, name, func(key string) error { return f.fence.store.Append(ctx, key, data) })
}

func (f *fencedFiles) write(ctx context.Context, name string, write func(key string) error) error {
	key := f.key(epochFile{f.fence.epoch, name})
	if err := write(key); err != nil {
		return storeFailure(key, err)
	}
	f.mu.Lock()
	f.epochs[name] = f.fence.epoch
	f.mu.Unlock()
	return f.fence.check(ctx)
}

func (f *fencedFiles) Delete(ctx context.Context, name string) error {
	key := f.keyOf(name)
	if err := f.fence.store.Delete(ctx, key); err != nil {
		return storeFailure(key, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.epochs, name)
	return nil
}
