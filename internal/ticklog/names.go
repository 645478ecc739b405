package ticklog

import (
	"fmt"
	"regexp"
	"strconv"
)

// The sorts of file in a journal.
const (
	SnapshotFile = "snapshot"
	LogFile      = "log"
	AsideFile    = "aside.json"
)

// A File is one of a journal. Names sort by tick, and then by age.
type File struct {
	// Tick is that of the snapshot, the one before the segment's first, or the
	// one that inputs were set aside from.
	Tick uint64
	// Serial grows with each file made, so that no name is used twice.
	Serial uint64
	Sort   string
}

const namePattern = `(\d{20})-(\d{10,20})\.(snapshot|log|aside\.json)`

var (
	fileName       = regexp.MustCompile(`^` + namePattern + `$`)
	unfinishedName = regexp.MustCompile(`^\.` + namePattern + `.+`)
)

// Name returns the name of the file in a store.
func (f File) Name() string { return fmt.Sprintf("%020d-%010d.%s", f.Tick, f.Serial, f.Sort) }

// ParseName returns the file that has a name, if a journal may have given it.
func ParseName(name string) (File, bool) {
	parts := fileName.FindStringSubmatch(name)
	if parts == nil {
		return File{}, false
	}
	tick, badTick := strconv.ParseUint(parts[1], 10, 64)
	serial, badSerial := strconv.ParseUint(parts[2], 10, 64)
	f := File{tick, serial, parts[3]}
	return f, badTick == nil && badSerial == nil && f.Name() == name
}

// IsSnapshotName reports whether a name is that of a journal's snapshot.
func IsSnapshotName(name string) bool {
	f, ok := ParseName(name)
	return ok && f.Sort == SnapshotFile
}

// IsUnfinished reports whether a name is that of the hidden file which a write
// of a journal's file leaves when it is killed.
func IsUnfinished(name string) bool { return unfinishedName.MatchString(name) }
