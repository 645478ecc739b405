package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// publish replaces the table of one group in the manual. The page marks its
// place with a comment that names the group, and one that ends it.
func publish(folder string, results []result, machine string, quick bool) error {
	path := filepath.Join(folder, "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	start, end := "<!-- "+results[0].Group+" -->\n", "<!-- end -->"
	before, rest, _ := strings.Cut(string(page), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s has no place for the table; add the lines %q and %q", path, strings.TrimSpace(start), end)
	}
	if quick {
		machine += ", `--quick`"
	}
	table := markdown(results) + "\n<sub>" + machine + "</sub>\n"
	if err := os.WriteFile(path, []byte(before+start+table+end+after), 0o666); err != nil {
		return err
	}
	if lines := scalingLines(results); len(lines) > 0 {
		return plotScaling(filepath.Join(folder, "images", "shards.png"), lines)
	}
	return nil
}

// markdown names each piece of work once, and sets a missed target in bold.
func markdown(results []result) string {
	var table strings.Builder
	table.WriteString("| work | Atoll | baseline or peer | ratio | target |\n|---|---|---|---|---|\n")
	for i, r := range results {
		// Every figure of a row is in the unit that suits ours.
		scale, unit := readable(r.Ours, r.Unit)
		work, ours, baseline, ratio := r.work, figure(r.Ours/scale)+" "+unit, "", ""
		judged := &ours
		if r.Against != "" {
			baseline, ratio, judged = r.Against+": "+figure(r.Baseline/scale), figure(r.Value)+"×", &ratio
			if r.Bound == atMost {
				ratio = "costs " + ratio
			}
		} else {
			r.Target = new(*r.Target / scale)
		}
		if !r.Met {
			*judged = "**" + *judged + "**"
		}
		if i > 0 && work == results[i-1].work {
			work = ""
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", asText(work), ours, asText(baseline), ratio, r.target())
	}
	return table.String()
}

// readable picks the unit in which a time has at most three digits before the point.
func readable(value float64, unit string) (scale float64, _ string) {
	item, isTime := strings.CutPrefix(unit, metricTime+"/")
	switch {
	case isTime && value >= 1e6:
		return 1e6, "ms/" + item
	case isTime && value >= 1e3:
		return 1e3, "µs/" + item
	default:
		return 1, unit
	}
}

var asText = strings.NewReplacer("|", `\|`, "*", `\*`).Replace
