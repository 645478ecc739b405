package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/internal/ticklog"
)

// record writes the log in place and as the run goes, since it is most wanted
// after a run that has failed or was killed.
func (s *Simulation) record(ctx context.Context, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return badInput("--record: %w", err)
	}
	stop, err := s.Engine.Record(ctx, file)
	if err != nil {
		return errors.Join(fmt.Errorf("--record: %w", err), file.Close())
	}
	s.Cleanup(func(ctx context.Context) error { return errors.Join(stop(ctx), file.Close()) })
	return nil
}

var logFormat = Format{Name: "log", Magic: ticklog.Magic, Read: describeLog}

// A logDescription is that of a recording, or of a segment of a journal, which
// has no Start and no end.
type logDescription struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
	ecs.Label
	Start *ecs.Summary `json:"start,omitempty"`
	// The log holds the ticks after After, up to Tick.
	After     uint64 `json:"after"`
	Tick      uint64 `json:"tick"`
	Inputs    uint64 `json:"inputs"`
	Checksums uint64 `json:"checksums"`
	Torn      bool   `json:"torn"`
}

func describeLog(file io.Reader) (Description, error) {
	reader, err := ticklog.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("the log cannot be read: %w", err)
	}
	header := reader.Header
	d := &logDescription{
		Kind: "log", Format: header.Format, Label: ecs.Label{Model: header.Model, Notes: header.Notes},
		After: header.After, Tick: header.After,
	}
	if header.Snapshot {
		snapshot, err := ecs.ReadSnapshot(reader)
		if err != nil {
			return nil, err
		}
		d.Label, d.Start = snapshot.Label(), new(snapshot.Summary())
	}
	for ended := !header.Snapshot; ; {
		record, err := reader.Next()
		if torn := errors.Is(err, ticklog.ErrTorn); torn || errors.Is(err, io.EOF) {
			d.Torn = torn || !ended
			return d, nil
		}
		if err != nil {
			return nil, fmt.Errorf("the log cannot be read: %w", err)
		}
		ended = ended || record.End
		d.count(record)
	}
}

func (d *logDescription) count(record *ticklog.Record) {
	if d.Tick = record.Tick; record.Summed {
		d.Checksums++
	}
	for _, arrival := range record.Arrivals {
		if arrival.Kind != control.Drained {
			d.Inputs++
		}
	}
}

func (d *logDescription) Describe(table io.Writer) {
	if d.Start == nil {
		fmt.Fprintf(table, "log\tformat %d, a segment of a journal\nmodel\t%s\n", d.Format, Printable(d.Model))
		describeNotes(table, d.Notes)
	} else {
		fmt.Fprintf(table, "log\tformat %d, a recording\n", d.Format)
		describeLabel(table, d.Label)
		fmt.Fprintf(table, "entities\t%d at the start\n", d.Start.Entities)
	}
	fmt.Fprintf(table, "ticks\t%d, up to tick %d\ninputs\t%d\nchecksums\t%d\n", d.Tick-d.After, d.Tick, d.Inputs, d.Checksums)
	if d.Torn {
		fmt.Fprintf(table, "torn\tthe log stops short, as it does when its writer is killed\n")
	}
}
