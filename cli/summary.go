package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/atoll/atoll/ecs"
)

// A Summary is the result of a run.
type Summary struct {
	Ticks    uint64             `json:"ticks"` // the world's tick count
	Entities int                `json:"entities"`
	Checksum string             `json:"checksum"` // of the whole state, in hex
	Seconds  float64            `json:"seconds"`  // spent ticking
	Metrics  map[string]float64 `json:"metrics"`
	Nodes    []NodeShare        `json:"nodes,omitempty"` // of a run on several, this one first
}

// A NodeShare is what one node has done in a run.
type NodeShare struct {
	Address      string  `json:"address"`
	Work         float64 `json:"work"`     // its part of the time that all have spent computing
	Entities     int     `json:"entities"` // that it had at the end
	Ticks        uint64  `json:"ticks"`    // that it took part in, also those repeated
	BytesPerTick uint64  `json:"bytes_per_tick"`
}

func (s *Simulation) summarize(ctx context.Context, elapsed time.Duration) (summary Summary, err error) {
	err = s.Engine.View(ctx, func(w *ecs.World) error {
		checksum, err := w.Checksum()
		summary = Summary{Ticks: w.Tick(), Entities: w.Len(), Checksum: checksum.String(), Seconds: elapsed.Seconds(), Nodes: s.shares}
		return err
	})
	if err != nil {
		return Summary{}, fmt.Errorf("checksum: %w", err)
	}
	summary.Metrics, err = s.Metrics(ctx)
	return summary, err
}

func (s *Simulation) printSummary(ctx context.Context, elapsed time.Duration, asJSON bool) error {
	summary, err := s.summarize(ctx, elapsed)
	if err != nil {
		return err
	}
	return summary.print(s.in.stdout, asJSON)
}

func (s Summary) print(w io.Writer, asJSON bool) error {
	metrics := map[string]metric{}
	for name, value := range s.Metrics {
		metrics[name] = metric(value)
	}
	if asJSON {
		return json.NewEncoder(w).Encode(struct {
			Summary
			Metrics map[string]metric `json:"metrics"`
		}{s, metrics})
	}
	lines := aligned(w)
	fmt.Fprintf(lines, "ticks\t%d\nentities\t%d\nchecksum\t%s\nseconds\t%.3f\n", s.Ticks, s.Entities, s.Checksum, s.Seconds)
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		fmt.Fprintf(lines, "%s\t%v\n", name, metrics[name])
	}
	for _, n := range s.Nodes {
		fmt.Fprintf(lines, "node\t%s: %.0f%% of the work, %d entities, %d ticks, %d bytes per tick\n",
			Printable(n.Address), 100*n.Work, n.Entities, n.Ticks, n.BytesPerTick)
	}
	return lines.Flush()
}

func aligned(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

type metric float64

// MarshalJSON writes null for NaN and the infinities, which JSON lacks.
func (m metric) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(m)) || math.IsInf(float64(m), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(m))
}

// String writes a count in full, where %v would give 1e+06.
func (m metric) String() string {
	if text, err := json.Marshal(float64(m)); err == nil {
		return string(text)
	}
	return fmt.Sprint(float64(m))
}
