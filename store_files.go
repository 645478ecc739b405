package atoll

import (
	"context"
	"errors"
	"slices"

	"github.com/atoll/atoll/internal/ticklog"
)

// maxAsideFiles is how many ticks' set-aside inputs a store keeps.
const maxAsideFiles = 1000

// newName returns a name that the store has never had. The caller holds the turn.
func (j *journal) newName(tick uint64, sort string) string {
	j.serial++
	return ticklog.File{Tick: tick, Serial: j.serial, Sort: sort}.Name()
}

// listFiles returns the files of each sort, oldest first. It ignores others.
func listFiles(ctx context.Context, store Store) (map[string][]ticklog.File, error) {
	names, err := store.List(ctx)
	if err != nil {
		return nil, err
	}
	files := map[string][]ticklog.File{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		if file, ok := ticklog.ParseName(name); ok {
			files[file.Sort] = append(files[file.Sort], file)
		}
	}
	return files, nil
}

// prune keeps the newest sound snapshots, and the log from the oldest of them.
// Snapshots go first, so that none is ever left without its log.
func (j *journal) prune(ctx context.Context) error {
	files, err := listFiles(ctx, j.store)
	if err != nil {
		return err
	}
	var gone []ticklog.File
	kept, oldest := 0, uint64(0)
	for _, file := range slices.Backward(files[ticklog.SnapshotFile]) {
		if kept == j.config.Keep || j.damaged[file.Name()] {
			gone = append(gone, file)
		} else {
			kept, oldest = kept+1, file.Tick
		}
	}
	for _, file := range files[ticklog.LogFile] {
		if file.Tick < oldest {
			gone = append(gone, file)
		}
	}
	aside := files[ticklog.AsideFile]
	for _, file := range append(gone, aside[:max(0, len(aside)-maxAsideFiles)]...) {
		err = errors.Join(err, j.store.Delete(ctx, file.Name()))
	}
	return err
}
