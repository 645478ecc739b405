package picture

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// A layer is an amount for each pixel of a frame, row by row.
type layer struct {
	width, height int
	values        []float32
}

func newLayer(f frame) layer { return layer{f.width, f.height, make([]float32, f.width*f.height)} }

// around calls visit for the pixels within reach of a point, with the offset of each one's middle.
func (l layer) around(x, y, reach float64, visit func(pixel int, dx, dy float64)) {
	for row := max(0, int(y-reach+0.5)); row < min(l.height, int(y+reach+0.5)); row++ {
		for column := max(0, int(x-reach+0.5)); column < min(l.width, int(x+reach+0.5)); column++ {
			visit(row*l.width+column, float64(column)+0.5-x, float64(row)+0.5-y)
		}
	}
}

// blurred returns the layer smoothed over about that many pixels. Two box filters
// each way are near enough to a Gaussian, and cost the same at any radius.
func (l layer) blurred(radius int) layer {
	for range 4 {
		turned := layer{l.height, l.width, make([]float32, len(l.values))}
		for y := range l.height {
			row, sum := l.values[y*l.width:][:l.width], 0.0
			for x := -radius; x < l.width; x++ {
				if x+radius < l.width {
					sum += float64(row[x+radius])
				}
				if x > radius {
					sum -= float64(row[x-radius-1])
				}
				if x >= 0 {
					turned.values[x*l.height+y] = float32(max(sum, 0) / float64(2*radius+1))
				}
			}
		}
		l = turned
	}
	return l
}

// quantile returns the amount that a share of the pixels with any stay under, or 0.
func (l layer) quantile(share float64) float64 {
	var lit []float32
	for i := 0; i < len(l.values); i += 7 {
		if l.values[i] > 0.01 {
			lit = append(lit, l.values[i])
		}
	}
	if len(lit) == 0 {
		return 0
	}
	slices.Sort(lit)
	return float64(lit[int(share*float64(len(lit)-1))])
}

// image colours each pixel from a palette, which keeps the file small.
func (l layer) image(palette color.Palette, index func(pixel int, amount float64) int) *image.Paletted {
	drawn := image.NewPaletted(image.Rect(0, 0, l.width, l.height), palette)
	for i, amount := range l.values {
		drawn.Pix[i] = uint8(index(i, float64(amount)))
	}
	return drawn
}

// level returns the nearest of n steps from 0 to 1.
func level(share float64, n int) int { return int(math.Round(unit(share) * float64(n-1))) }

func unit(x float64) float64 { return min(max(x, 0), 1) }
