package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/atoll/atoll/ecs"
)

// readSnapshotFile also writes the file's bytes to keep, unless that is nil.
func readSnapshotFile(path string, keep io.Writer) (snapshot *ecs.Snapshot, err error) {
	err = readFile(path, func(file *bufio.Reader) (err error) {
		if keep == nil {
			keep = io.Discard
		}
		snapshot, err = readLoneSnapshot(io.TeeReader(file, keep))
		return err
	})
	return snapshot, err
}

func readLoneSnapshot(file io.Reader) (*ecs.Snapshot, error) {
	snapshot, err := ecs.ReadSnapshot(file)
	if err != nil {
		return nil, err
	}
	if n, _ := io.ReadFull(file, make([]byte, 1)); n > 0 {
		return nil, errors.New("the file goes on after the end of its snapshot")
	}
	return snapshot, nil
}

var snapshotFormat = Format{Name: "snapshot", Magic: ecs.SnapshotMagic, Read: func(file io.Reader) (Description, error) {
	snapshot, err := readLoneSnapshot(file)
	if err != nil {
		return nil, err
	}
	return snapshotDescription{"snapshot", snapshot.Label(), snapshot.Summary()}, nil
}}

type snapshotDescription struct {
	Kind string `json:"kind"`
	ecs.Label
	ecs.Summary
}

func (d snapshotDescription) Describe(table io.Writer) {
	fmt.Fprintf(table, "snapshot\tformat %d, %d bytes\n", d.Format, d.Bytes)
	describeLabel(table, d.Label)
	fmt.Fprintf(table, "tick\t%d\nentities\t%d, in %d ranges of %d\n", d.Tick, d.Entities, d.Ranges, d.RangeSize)
	for _, c := range d.Contents {
		fmt.Fprintf(table, "%s\t%s\t%d\n", Printable(c.Role), Printable(c.Name), c.Count)
	}
}

func describeLabel(table io.Writer, label ecs.Label) {
	fmt.Fprintf(table, "model\t%s, version %d\nseed\t%s\nclock.step\t%v\n", Printable(label.Model), label.Version, Printable(label.Seed), label.Step)
	describeNotes(table, label.Notes)
}

func describeNotes(table io.Writer, notes map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		fmt.Fprintf(table, "%s\t%s\n", Printable(key), Printable(notes[key]))
	}
}
