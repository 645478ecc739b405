package picture

import (
	"context"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

type thing struct{ X, Y, Z, East, North float64 }

var (
	dots  = Dots(func(t *thing) linalg.DVec3 { return linalg.DVec3{X: t.X, Y: t.Y, Z: t.Z} })
	darts = Darts(func(t *thing) (_, _ linalg.DVec2) {
		return linalg.DVec2{X: t.X, Y: t.Y}, linalg.DVec2{X: t.East, Y: t.North}
	})
	tiles = Tiles(func(t *thing) (_, _ int64) { return int64(t.X), int64(t.Y) })
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A drawing is a picture without its caption.
type drawing struct{ *image.Paletted }

func drawThings(t *testing.T, view View, things ...thing) drawing {
	t.Helper()
	w, err := ecs.NewWorld(ecs.Config{})
	must(t, err)
	defer w.Close(context.Background())
	_, err = ecs.SpawnAll(w, things)
	must(t, err)
	whole, err := view.Draw(w, "things", minSize)
	must(t, err)
	size := whole.Bounds().Size()
	if size.X > minSize || size.Y > minSize+20 {
		t.Fatalf("the picture measures %v", size)
	}
	return drawing{whole.(*image.Paletted).SubImage(image.Rect(0, 0, size.X, size.Y-20)).(*image.Paletted)}
}

// bright counts the bright pixels in each quarter, in reading order.
func (d drawing) bright() (quarters [4]int) {
	for y := range d.Rect.Dy() {
		for x := range d.Rect.Dx() {
			if color.GrayModel.Convert(d.At(x, y)).(color.Gray).Y > 80 {
				quarters[2*y/d.Rect.Dy()*2+2*x/d.Rect.Dx()]++
			}
		}
	}
	return quarters
}

func TestMarksAreWhereTheirEntitiesAre(t *testing.T) {
	corner := []thing{{}, {X: 7}, {Y: 7}}
	for name, c := range map[string]struct {
		view  View
		empty int
	}{"dots": {dots, 1}, "darts": {darts, 1}, "tiles": {tiles, 3}} {
		for quarter, n := range drawThings(t, c.view, corner...).bright() {
			if (n == 0) != (quarter == c.empty) {
				t.Errorf("%s: quarter %d has %d bright pixels", name, quarter, n)
			}
		}
	}
}

func TestADartPointsAndIsColouredByItsHeading(t *testing.T) {
	east, west := drawThings(t, darts, thing{East: 3}), drawThings(t, darts, thing{East: -1})
	if q := east.bright(); q[0]+q[2] <= q[1]+q[3] {
		t.Errorf("the broad end of a dart to the east is not on the left: %v", q)
	}
	if q := drawThings(t, darts, thing{North: 1}).bright(); q[0]+q[1] >= q[2]+q[3] {
		t.Errorf("the broad end of a dart to the north is not below: %v", q)
	}
	if a, b := east.At(128, 128).(color.RGBA), west.At(128, 128).(color.RGBA); a.R <= a.G || b.R >= b.G {
		t.Errorf("east is %v and west is %v, want red and its opposite", a, b)
	}
}

func TestEachTileGetsTheSamePixels(t *testing.T) {
	for _, offset := range []float64{0, -37, 1e14} {
		var board []thing
		for i := range 100 * 100 {
			if (i/100+i%100)%2 == 0 {
				board = append(board, thing{X: offset + float64(i%100), Y: float64(i / 100)})
			}
		}
		if q := drawThings(t, tiles, board...).bright(); q[0]+q[1]+q[2]+q[3] != 4*len(board) {
			t.Errorf("at %v, %d tiles of 2 by 2 light %v pixels", offset, len(board), q)
		}
	}
}

func TestACrowdKeepsItsShape(t *testing.T) {
	luck := rand.New(rand.NewPCG(1, 1))
	crowd := []thing{{X: 1e9}, {Y: math.Inf(1)}} // strays
	for len(crowd) < 100_000 {
		if x, y := 2000*luck.Float64()-1000, 2000*luck.Float64()-1000; math.Abs(x) > 400 || math.Abs(y) > 400 {
			crowd = append(crowd, thing{X: x, Y: y, East: 1})
		}
	}
	for name, view := range map[string]View{"dots": dots, "darts": darts, "tiles": tiles} {
		d := drawThings(t, view, crowd...)
		middle := d.Rect.Size().Div(2)
		hole := drawing{d.SubImage(image.Rect(middle.X-25, middle.Y-25, middle.X+25, middle.Y+25)).(*image.Paletted)}
		for i := range 50 * 50 {
			if hole.At(hole.Rect.Min.X+i%50, hole.Rect.Min.Y+i/50) != night {
				t.Fatalf("%s: the hole in the crowd is not dark", name)
			}
		}
		if q := d.bright(); min(q[0], q[1], q[2], q[3]) < 2000 {
			t.Errorf("%s: the quarters have %v bright pixels", name, q)
		}
	}
}

func TestASlabLeavesOutWhatIsBeforeAndBehind(t *testing.T) {
	things := []thing{{Z: 10}, {X: 1, Y: 1, Z: 10.4}, {X: 1, Z: 9.4}, {Y: 1, Z: 30}, {Y: 1, Z: -30}}
	if q := drawThings(t, dots.Slab(1), things...).bright(); q[0] > 0 || q[3] > 0 || q[1] == 0 || q[2] == 0 {
		t.Errorf("the quarters have %v bright pixels", q)
	}
	if got, want := (caption{title: "things", tick: 7, entities: 5, shown: 2}).String(), "2 of 5 entities"; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOddWorldsAreDrawn(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		things  []thing
		visible bool
	}{
		"empty":        {nil, false},
		"in one place": {make([]thing, 500), true},
		"in a row":     {[]thing{{}, {X: 100}}, true},
		"vast":         {[]thing{{X: -1e18}, {Y: 1e18}}, true},
		"tiny":         {[]thing{{}, {X: 1e-290}}, true},
		"not finite":   {[]thing{{East: nan}, {X: nan}, {Y: math.Inf(-1)}, {X: 1e308}}, true},
	} {
		for i, view := range []View{dots, dots.Slab(1), darts, tiles} {
			if q := drawThings(t, view, c.things...).bright(); (q != [4]int{}) != c.visible {
				t.Errorf("%s, view %d: the quarters have %v bright pixels", name, i, q)
			}
		}
	}
}

func TestTheFlag(t *testing.T) {
	ticks, path := 0, filepath.Join(t.TempDir(), "things.png")
	model := cli.Model[struct{}]{Name: "things", Setup: func(run *cli.Run[struct{}]) error {
		return run.Engine.Add(ecs.Serial("count", func(*ecs.Tick, *ecs.World) { ticks++ }))
	}}
	run := func(views Views, flags ...string) (int, string) {
		var out strings.Builder
		program := cli.Program{Name: "sim", Models: []cli.AnyModel{model}, Extensions: []cli.AnyExtension{Flag(views)}}
		return program.Execute(t.Context(), append([]string{"run", "testdata/things.toml"}, flags...), &out, &out), out.String()
	}
	views := Views{"things": dots}
	for _, c := range []struct {
		views Views
		flags []string
		want  string
	}{
		{nil, []string{"--png", path}, "the model things has no picture"},
		{views, []string{"--png="}, "--png needs the name of a file"},
		{views, []string{"--png-size=300"}, "--png needs the name of a file"},
		{views, []string{"--png", path, "--png-size=4097"}, "--png-size: must be from 256 to 4096 pixels, not 4097"},
		{views, []string{"--png", filepath.Join(path, "no.png")}, "cannot write in the folder"},
	} {
		if status, out := run(c.views, c.flags...); status != 2 || !strings.Contains(out, c.want) || ticks > 0 {
			t.Errorf("%q: status %d and %q after %d ticks, want 2 and %q before any", c.flags, status, out, ticks, c.want)
		}
	}
	if status, out := run(views, "--png", path, "--png-size=300"); status != 0 {
		t.Fatal(out)
	}
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	if drawn, err := png.Decode(file); err != nil || drawn.Bounds().Dx() != 300 {
		t.Errorf("the file is no picture of that size: %v", err)
	}
}

func BenchmarkAMillionEntities(b *testing.B) {
	luck, crowd := rand.New(rand.NewPCG(1, 1)), make([]thing, 1_000_000)
	for i := range crowd {
		crowd[i] = thing{X: 1400 * luck.Float64(), Y: 1400 * luck.Float64(), East: luck.NormFloat64(), North: luck.NormFloat64()}
	}
	w, err := ecs.NewWorld(ecs.Config{})
	must(b, err)
	defer w.Close(context.Background())
	_, err = ecs.SpawnAll(w, crowd)
	must(b, err)
	for name, view := range map[string]View{"dots": dots, "darts": darts, "tiles": tiles} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				drawn, err := view.Draw(w, name, 1024)
				must(b, err)
				must(b, png.Encode(io.Discard, drawn))
			}
		})
	}
}
