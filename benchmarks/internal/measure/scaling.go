package measure

import (
	"bytes"
	"fmt"
	"os"
	"runtime"

	"github.com/atoll/atoll/cli/chart"
)

// Scaling is work that is measured on 2, 4, 8 and 16 shards against one.
type Scaling struct {
	Name    string
	Item    string
	Work    func(shards int) Work
	Targets map[int]Ratio // by the number of shards
	Limits  []Limit
	Rounds  int
}

const mostShards = 16

// A scalingPoint places a benchmark in the plot. The zero value is not in it.
type scalingPoint struct {
	series string
	shards int
}

// Benchmarks returns one for each number of shards. Those that the machine has
// too few CPUs for are skipped.
func (s Scaling) Benchmarks() (all []Benchmark) {
	for shards := 2; shards <= mostShards; shards *= 2 {
		ours := s.Work(shards)
		if cpus := runtime.GOMAXPROCS(0); shards > cpus {
			ours = func(r *Round) { r.Skip(fmt.Sprintf("this machine has %d CPUs", cpus)) }
		}
		all = append(all, Benchmark{
			Name: fmt.Sprintf("%s, %d shards", s.Name, shards), Item: s.Item, Rounds: s.Rounds,
			Ours:      ours,
			Baselines: []Baseline{{Name: "one shard", Work: s.Work(1), Target: s.Targets[shards]}},
			Limits:    s.Limits,
			scaling:   scalingPoint{s.Name, shards},
		})
	}
	return all
}

// scalingLines returns a line for each Scaling among the results.
func scalingLines(results []result) (lines []chart.Line) {
	for _, r := range results {
		if r.scaling.series == "" {
			continue
		}
		if len(lines) == 0 || lines[len(lines)-1].Name != r.scaling.series {
			lines = append(lines, chart.Line{Name: r.scaling.series, Points: []chart.Point{{X: 1, Y: 1}}})
		}
		line := &lines[len(lines)-1]
		line.Points = append(line.Points, chart.Point{X: float64(r.scaling.shards), Y: r.Baseline / r.Ours})
	}
	return lines
}

func plotScaling(path string, lines []chart.Line) error {
	ideal := chart.Line{Name: "ideal", Points: []chart.Point{{X: 1, Y: 1}, {X: mostShards, Y: mostShards}}}
	var png bytes.Buffer
	err := chart.Chart{
		Title:  "Ticks on 1 to 16 shards",
		X:      "shards",
		Panels: []chart.Panel{{Name: "speed over one shard", Lines: append(lines, ideal)}},
	}.WritePNG(&png)
	if err != nil {
		return err
	}
	return os.WriteFile(path, png.Bytes(), 0o666)
}
