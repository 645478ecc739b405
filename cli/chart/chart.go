package chart

import (
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// maxPanels is the most panels in a chart.
const maxPanels = 64

// A Chart is panels one above another, over the same stretch of X.
type Chart struct {
	Title  string
	X      string // what the horizontal axis counts
	Panels []Panel
}

// A Panel is lines that share a vertical axis.
type Panel struct {
	Name  string
	Lines []Line
}

// A Line joins points in order. One that is NaN or beyond ±1e300 leaves a gap.
type Line struct {
	Name   string // for a legend; may be empty
	Points []Point
}

// A Point is a figure Y at some X.
type Point struct{ X, Y float64 }

func (p Point) drawable() bool { return math.Abs(p.X) <= 1e300 && math.Abs(p.Y) <= 1e300 }

var (
	// inks stay apart for readers who confuse red and green.
	inks = []color.RGBA{{0, 104, 180, 255}, {216, 96, 8, 255}, {0, 150, 112, 255}, {176, 84, 160, 255}, {96, 96, 104, 255}, {204, 160, 0, 255}}
	text = color.Gray{56}
	rule = color.Gray{226}
)

// WritePNG writes the chart, 1,200 pixels wide. Any goroutine may call it.
func (c Chart) WritePNG(out io.Writer) error {
	if len(c.Panels) < 1 || len(c.Panels) > maxPanels {
		return fmt.Errorf("a chart has from 1 to %d panels, not %d", maxPanels, len(c.Panels))
	}
	var across span
	plots := make([][]*plot.Plot, len(c.Panels))
	for i, panel := range c.Panels {
		plots[i] = []*plot.Plot{panel.plot(i, &across)}
	}
	for _, row := range plots {
		across.apply(&row[0].X, 0)
	}
	plots[len(plots)-1][0].X.Label.Text = c.X

	const width, margin, heading = 600, 14, 24 // in points, of two pixels each
	image := vgimg.NewWith(vgimg.UseWH(width, vg.Length(max(300, 60+140*len(plots)))), vgimg.UseDPI(144))
	canvas := draw.New(image)
	title := plots[0][0].Title.TextStyle
	title.Font, title.XAlign = sans(14), draw.XLeft
	canvas.FillText(title, vg.Point{X: margin, Y: canvas.Max.Y - margin/2}, c.Title)
	tiles := draw.Tiles{Rows: len(plots), Cols: 1, PadTop: heading, PadBottom: margin / 2, PadLeft: margin, PadRight: margin, PadY: margin / 2}
	for i, row := range plot.Align(plots, tiles, canvas) {
		plots[i][0].Draw(row[0])
	}
	_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(out)
	return err
}

// plot draws the lines in the inks from that number on, and widens across to hold them.
func (panel Panel) plot(ink int, across *span) *plot.Plot {
	p := styled(panel.Name)
	if len(panel.Lines) > 1 { // Then an ink stands for a line, the same in every panel.
		ink = 0
	}
	var up span
	for i, line := range panel.Lines {
		style := draw.LineStyle{Color: inks[(ink+i)%len(inks)], Width: 1.3}
		for _, points := range line.stretches() {
			p.Add(&plotter.Line{XYs: points, LineStyle: style})
			if len(points) == 1 || len(line.Points) <= 40 {
				p.Add(&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: style.Color, Radius: 2, Shape: draw.CircleGlyph{}}})
			}
			for _, point := range points {
				up.include(point.Y)
			}
		}
		for _, point := range line.Points {
			if (Point{X: point.X}).drawable() { // A gap at either end must show.
				across.include(point.X)
			}
		}
		if line.Name != "" {
			p.Legend.Add(line.Name, &plotter.Line{LineStyle: style})
		}
	}
	if !up.any {
		p.Title.Text += " (no finite value)"
	}
	up.apply(&p.Y, 0.05)
	return p
}

// stretches returns the parts of a line between its gaps.
func (l Line) stretches() (all []plotter.XYs) {
	for i, point := range l.Points {
		if !point.drawable() {
			continue
		}
		if i == 0 || !l.Points[i-1].drawable() {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], plotter.XY(point))
	}
	return all
}

func styled(name string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding = name, 4
	p.Title.TextStyle.Font, p.Title.TextStyle.Color = sans(11), text
	p.Legend.TextStyle.Font, p.Legend.TextStyle.Color = sans(10), text
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.Padding = true, true, 8, 4
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color, axis.Padding, axis.Tick.Length = rule, rule, 0, 3
		axis.Tick.Label.Font, axis.Tick.Label.Color = sans(9), text
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = sans(10), text
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color, grid.Vertical.Width, grid.Horizontal.Width = rule, rule, 0.5, 0.5
	p.Add(grid)
	return p
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}
