package chart

import (
	"bytes"
	"errors"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot"

	"github.com/atoll/atoll/cli"
)

// sampleRun plays a run on a fake clock, whose one metric is the tick.
func sampleRun(ticks uint64, perTick, perSample time.Duration) (points []Point, sampling time.Duration) {
	now, tick := time.Time{}, uint64(50)
	h := newHistory(tick, func() time.Time { return now }, func() map[string]float64 {
		now, sampling = now.Add(perSample), sampling+perSample
		return map[string]float64{"tick": float64(tick)}
	})
	for range ticks {
		now, tick = now.Add(perTick), tick+1
		h.afterTick()
	}
	return h.finish()[0].Lines[0].Points, sampling
}

func TestSamplesAreBoundedAndSpanTheRun(t *testing.T) {
	for _, c := range []struct {
		ticks     uint64
		perSample time.Duration
		least     int
	}{{0, 0, 1}, {2047, 0, 2048}, {2048, 0, 1024}, {1_000_003, 0, 1024}, {100_000, 50 * time.Millisecond, 100}, {1_000_000, time.Millisecond, 1000}} {
		points, sampling := sampleRun(c.ticks, time.Millisecond, c.perSample)
		if len(points) < c.least || len(points) > maxSamples || points[0].X != 50 || points[len(points)-1].X != float64(50+c.ticks) {
			t.Errorf("%+v: %d samples, from %v to %v", c, len(points), points[0], points[len(points)-1])
		}
		for i, p := range points[1:] {
			if gap := p.X - points[i].X; p.X != p.Y || gap <= 0 || gap > 3*float64(c.ticks)/float64(c.least) {
				t.Fatalf("%+v: %v follows %v", c, p, points[i])
			}
		}
		if limit := time.Duration(c.ticks)*time.Millisecond*53/1000 + 2*freeTime; sampling > limit {
			t.Errorf("%+v: sampling takes %v, want at most %v", c, sampling, limit)
		}
	}
}

func TestAxesHaveRoundMarksThatDiffer(t *testing.T) {
	for want, values := range map[string][]float64{
		"0 1 2":                    {0, 2},
		"6 7 8":                    {7, 7},
		"-1 0 1":                   nil,
		"0.0 0.2 0.4 0.6 0.8":      {-0.01, 0.9},
		"0 500000 1000000 1500000": {0, 1_600_000},
		"-0.25000005 -0.25000004 -0.25000003 -0.25000002 -0.25000001": {-0.250000053, -0.250000009},
		"0 2e+299 4e+299 6e+299 8e+299":                               {0, 9e299},
		"0.0990 0.0995 0.1000 0.1005 0.1010":                          {0.1, math.Nextafter(0.1, 1)},
	} {
		var s span
		for _, value := range values {
			s.include(value)
		}
		var axis plot.Axis
		s.apply(&axis, 0)
		var labels []string
		for _, tick := range axis.Tick.Marker.Ticks(axis.Min, axis.Max) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v: got %s, want %s", values, got, want)
		}
	}
}

func TestALineRisesAndBreaksAtAGap(t *testing.T) {
	line := Line{Points: []Point{{0, 0}, {4, 4}, {5, math.NaN()}, {6, 6}, {10, 10}}}
	var file bytes.Buffer
	if err := (Chart{Panels: []Panel{{Lines: []Line{line}}}}).WritePNG(&file); err != nil {
		t.Fatal(err)
	}
	drawn, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	var rows []int
	for _, x := range []int{200, 400, 610, 800, 1000} {
		row := -1
		for y := range drawn.Bounds().Dy() {
			if color.RGBAModel.Convert(drawn.At(x, y)) == inks[0] {
				row = y
			}
		}
		rows = append(rows, row)
	}
	if rising := []int{0, rows[4], rows[3], rows[1], rows[0]}; rows[2] != -1 || !slices.IsSorted(rising) {
		t.Errorf("the line is in the rows %v", rows)
	}
	if err := (Chart{}).WritePNG(io.Discard); err == nil {
		t.Error("a chart with no panel is written")
	}
}

func TestTheAxisSpansTheGaps(t *testing.T) {
	var across span
	Panel{Lines: []Line{{Points: []Point{{3, math.NaN()}, {math.NaN(), 1}, {8, math.Inf(1)}}}}}.plot(0, &across)
	if across.low != 3 || across.high != 8 {
		t.Errorf("the axis is from %v to %v, want 3 to 8", across.low, across.high)
	}
}

func TestTheFlag(t *testing.T) {
	type run = cli.Run[struct{}]
	folder := t.TempDir()
	world, path := filepath.Join(folder, "world.toml"), filepath.Join(folder, "plot.png")
	if err := os.WriteFile(world, []byte("model = 'clock'\nticks = 5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	metrics := cli.Metrics[struct{}]{
		"never": func(*run) (float64, error) { return math.NaN(), nil },
		"tick": func(r *run) (float64, error) {
			if r.World.Tick() == 0 {
				return 0, errors.New("too early")
			}
			return float64(r.World.Tick()), nil
		},
	}
	broken := func(*run) (float64, error) { return 0, errors.New("broken") }
	for _, c := range []struct {
		metrics    cli.Metrics[struct{}]
		path, want string
		status     int
	}{
		{nil, path, "--plot: the model clock has no metrics", 2},
		{metrics, "", "--plot needs the name of a file", 2},
		{metrics, world, "would overwrite the world file", 2},
		{metrics, path, "--plot has a gap at tick 0: metric tick: too early", 0},
		{cli.Metrics[struct{}]{"a": broken, "b": broken}, path, "--plot has a gap at tick 0: metric a: broken", 1},
	} {
		model := cli.Model[struct{}]{Name: "clock", Setup: func(*run) error { return nil }, Metrics: c.metrics}
		_ = os.Remove(path) // An earlier case may have written it.
		var out strings.Builder
		program := cli.Program{Name: "sim", Models: []cli.AnyModel{model}, Extensions: []cli.AnyExtension{Flag()}}
		status := program.Execute(t.Context(), []string{"run", world, "--plot=" + c.path}, &out, &out)
		file, _ := os.ReadFile(path)
		config, _ := png.DecodeConfig(bytes.NewReader(file))
		if status != c.status || !strings.Contains(out.String(), c.want) || (config.Height == 680) != (status != 2) {
			t.Errorf("status %d, %q and a height of %d; want %d and %q", status, &out, config.Height, c.status, c.want)
		}
	}
}
