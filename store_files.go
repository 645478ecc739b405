package atoll

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// maxAsideFiles is how many ticks' set-aside inputs a store keeps.
const maxAsideFiles = 1000

// The sorts of file in a store.
const (
	snapshotFile = "snapshot"
	logFile      = "log"
	asideFile    = "aside.json"
)

// A storedFile is a name in a store. Names sort by tick, and then by age.
type storedFile struct {
	name string
	// tick is that of the snapshot, the one before the segment's first, or the
	// one that inputs were set aside from.
	tick uint64
	// serial grows with each file made, so that no name is used twice.
	serial uint64
}

const storedPattern = `(\d{20})-(\d{10,20})\.(snapshot|log|aside\.json)`

var (
	storedName = regexp.MustCompile(`^` + storedPattern + `$`)
	unfinished = regexp.MustCompile(`^\.` + storedPattern + `.+`)
)

// IsSnapshotName reports whether a name in a journal's [Store] is that of a
// snapshot. Of two such names, the newer sorts later.
func IsSnapshotName(name string) bool {
	parts := storedName.FindStringSubmatch(name)
	return parts != nil && parts[3] == snapshotFile
}

// newName returns a name that the store has never had. The caller holds the turn.
func (j *journal) newName(tick uint64, sort string) string {
	j.serial++
	return fmt.Sprintf("%020d-%010d.%s", tick, j.serial, sort)
}

// listFiles returns the files of each sort, oldest first. It ignores others.
func listFiles(ctx context.Context, store Store) (map[string][]storedFile, error) {
	names, err := store.List(ctx)
	if err != nil {
		return nil, err
	}
	files := map[string][]storedFile{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		parts := storedName.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		tick, badTick := strconv.ParseUint(parts[1], 10, 64)
		serial, badSerial := strconv.ParseUint(parts[2], 10, 64)
		if badTick == nil && badSerial == nil {
			files[parts[3]] = append(files[parts[3]], storedFile{name, tick, serial})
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
	var gone []storedFile
	kept, oldest := 0, uint64(0)
	for _, file := range slices.Backward(files[snapshotFile]) {
		if kept == j.config.Keep || j.damaged[file.name] {
			gone = append(gone, file)
		} else {
			kept, oldest = kept+1, file.tick
		}
	}
	for _, file := range files[logFile] {
		if file.tick < oldest {
			gone = append(gone, file)
		}
	}
	aside := files[asideFile]
	for _, file := range append(gone, aside[:max(0, len(aside)-maxAsideFiles)]...) {
		err = errors.Join(err, j.store.Delete(ctx, file.name))
	}
	return err
}
