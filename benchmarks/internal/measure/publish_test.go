package measure

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func writeManual(t *testing.T, page string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, "images"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "performance.md"), []byte(page), 0o666); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestPublishReplacesOneTable(t *testing.T) {
	const before, after = "<!-- other -->\nkept\n<!-- end -->\n<!-- group -->\n", "<!-- end -->\nprose\n"
	folder := writeManual(t, before+"old\n"+after)
	benchmarks := []Benchmark{{
		Name: "p += v*dt", Item: "tick",
		Ours: reports(metricTime, 2500),
		Baselines: []Baseline{
			{Name: "a", Work: reports(metricTime, 5000), Target: Faster(2)},
			{Name: "b", Work: reports(metricTime, 2000), Target: CostAtMost(1.1)},
		},
		Limits: []Limit{TimeAtMost(2 * time.Microsecond)},
	}}
	if status, _, stderr := execute(t, benchmarks, "--publish", folder); status != 0 {
		t.Fatal(stderr)
	}
	want := before + `| work | Atoll | baseline or peer | ratio | target |
|---|---|---|---|---|
| p += v\*dt | 2.5 µs/tick | a: 5 | 2× | at least 2× |
|  | 2.5 µs/tick | b: 2 | **costs 1.25×** | at most 1.1× |
|  | **2.5 µs/tick** |  |  | at most 2 |

<sub>` + describeMachine(true) + "</sub>\n" + after
	if got, err := os.ReadFile(filepath.Join(folder, "performance.md")); err != nil || string(got) != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
	status, _, stderr := execute(t, benchmarks, "--publish", writeManual(t, "no place"))
	if status != 1 || !strings.Contains(stderr, "<!-- group -->") {
		t.Errorf("on a page with no place for it: status %d, %s", status, stderr)
	}
}

func TestScalingIsPlotted(t *testing.T) {
	var results []result
	for _, name := range []string{"a", "b"} {
		for _, shards := range []int{2, 4} {
			results = append(results, result{Group: "group", Against: "one", Ours: 10, Baseline: 9 * float64(shards), scaling: scalingPoint{name, shards}})
		}
	}
	if lines := scalingLines(results); len(lines) != 2 || len(lines[1].Points) != 3 || lines[1].Points[2].Y != 3.6 {
		t.Errorf("got %v, want two lines through 1, 1.8 and 3.6", lines)
	}
	folder := writeManual(t, "<!-- group -->\n<!-- end -->")
	if err := publish(folder, results, "", false); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(filepath.Join(folder, "images", "shards.png"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := png.Decode(file); err != nil {
		t.Error(err)
	}
}
