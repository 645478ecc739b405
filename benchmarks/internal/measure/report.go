package measure

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A result is one line of the report.
type result struct {
	Group    string    `json:"group"`
	Name     string    `json:"name"`
	Value    float64   `json:"value"`  // the ratio, or our figure if there is no baseline
	Target   *float64  `json:"target"` // nil for a comparison that asks for nothing
	Bound    direction `json:"bound,omitempty"`
	Met      bool      `json:"met"`
	Ours     float64   `json:"ours"`
	Baseline float64   `json:"baseline,omitempty"`
	Against  string    `json:"against,omitempty"`
	Unit     string    `json:"unit"` // of Ours and Baseline

	work    string // the benchmark's own name
	scaling scalingPoint
}

func writeJSON(w io.Writer, results []result) error {
	encoder := json.NewEncoder(w)
	for _, r := range results {
		if err := encoder.Encode(r); err != nil {
			return fmt.Errorf("%s: %w", r.Name, err)
		}
	}
	return nil
}

func writeTable(w io.Writer, results []result) error {
	if len(results) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\tours\tbaseline\tunit\tratio\ttarget\t\n", results[0].Group)
	for _, r := range results {
		fmt.Fprintln(table, strings.Join(r.cells(), "\t"))
	}
	return table.Flush()
}

func (r result) cells() []string {
	var baseline, ratio, verdict string
	if r.Against != "" {
		baseline, ratio = figure(r.Baseline), figure(r.Value)+"×"
	}
	switch {
	case !r.Met:
		verdict = "MISSED"
	case r.Target != nil:
		verdict = "met"
	}
	return []string{r.Name, figure(r.Ours), baseline, r.Unit, ratio, r.target(), verdict}
}

func (r result) target() string {
	switch {
	case r.Target == nil:
		return ""
	case r.Against != "":
		return fmt.Sprintf("%s %g×", r.Bound, *r.Target)
	default:
		return fmt.Sprintf("%s %s", r.Bound, figure(*r.Target))
	}
}

// figure keeps three significant digits, and all those before the point.
func figure(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
