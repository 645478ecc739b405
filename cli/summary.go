package cli

import (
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

// A summary is what a run prints at its end.
type summary struct {
	Ticks    uint64            `json:"ticks"`
	Entities int               `json:"entities"`
	Checksum string            `json:"checksum"`
	Seconds  float64           `json:"seconds"`
	Metrics  map[string]metric `json:"metrics"`
}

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

func printSummary(w io.Writer, world *ecs.World, sim simulation, elapsed time.Duration, asJSON bool) error {
	checksum, err := world.Checksum()
	if err != nil {
		return fmt.Errorf("checksum: %w", err)
	}
	s := summary{Ticks: world.Tick(), Entities: world.Len(), Checksum: checksum.String(), Seconds: elapsed.Seconds()}
	if s.Metrics, err = sim.metrics(); err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(w).Encode(s)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "ticks\t%d\nentities\t%d\nchecksum\t%s\nseconds\t%.3f\n", s.Ticks, s.Entities, s.Checksum, s.Seconds)
	for _, name := range slices.Sorted(maps.Keys(s.Metrics)) {
		fmt.Fprintf(table, "%s\t%v\n", name, s.Metrics[name])
	}
	return table.Flush()
}
