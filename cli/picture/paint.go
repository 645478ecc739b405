package picture

import (
	"image"
	"math"

	"github.com/atoll/atoll/linalg"
)

func paintDots(marks []mark, size int) (*image.Paletted, frame) {
	f := fit(marks, size)
	radius := min(max(f.room(marks)/9, 0.6), float64(size)/160)
	ink := newLayer(f)
	for _, m := range marks {
		if x, y, inside := f.pixel(m); inside {
			ink.around(x, y, radius+0.5, func(pixel int, dx, dy float64) {
				ink.values[pixel] += float32(unit(radius + 0.5 - math.Sqrt(dx*dx+dy*dy)))
			})
		}
	}
	for i, glow := range ink.blurred(int(3*radius) + 2).values {
		ink.values[i] += glow
	}
	// A logarithm keeps a lone dot in sight beside a core of thousands.
	brightest := max(ink.quantile(0.999), 1.5)
	knee := max(0.5, ink.quantile(0.5))
	full := math.Log1p(brightest / knee)
	return ink.image(heat, func(_ int, amount float64) int { return level(math.Log1p(amount/knee)/full, heatLevels) }), f
}

func paintDarts(marks []mark, size int) (*image.Paletted, frame) {
	f := fit(marks, size)
	reach := min(f.room(marks)*0.32, float64(size)/80) // half a dart's length
	ink, east, south := newLayer(f), newLayer(f), newLayer(f)
	for _, m := range marks {
		x, y, inside := f.pixel(m)
		if !inside {
			continue
		}
		forward := linalg.Convert2[float64](m.heading)
		ink.around(x, y, max(1, 1.2*reach+0.5), func(pixel int, dx, dy float64) {
			cover := float32(dart(dx*forward.X+dy*forward.Y, math.Abs(dx*forward.Y-dy*forward.X), reach))
			ink.values[pixel] += cover
			east.values[pixel] += cover * m.heading.X
			south.values[pixel] += cover * m.heading.Y
		})
	}
	full := max(1, ink.quantile(0.75))
	return ink.image(compass, func(i int, amount float64) int { return onCompass(east.values[i], south.values[i], amount/full) }), f
}

// dart returns how much of a pixel an arrowhead covers, by the pixel's distance
// from its side and from the notch in its tail. One too small for a shape is a dot.
func dart(ahead, aside, reach float64) float64 {
	if reach < 2 {
		return unit(1 - math.Sqrt(ahead*ahead+aside*aside))
	}
	side, notch := 0.26*(reach-ahead)-0.966*aside, 0.8*(ahead+0.6*reach)+0.6*aside
	return unit(0.5+min(side, notch)) * unit(0.5+reach-ahead)
}

func paintTiles(marks []mark, size int) (*image.Paletted, frame) {
	f := fit(marks, size).snapped(size)
	side, weight := max(1, int(f.scale)), float32(min(1, f.scale*f.scale))
	filled := side
	if side >= 5 { // Large tiles are parted by a line.
		filled--
	}
	ink := newLayer(f)
	for _, m := range marks {
		if x, y, inside := f.pixel(m); inside {
			for row := int(y); row < min(int(y)+filled, f.height); row++ {
				for column := int(x); column < min(int(x)+filled, f.width); column++ {
					ink.values[row*f.width+column] += weight
				}
			}
		}
	}
	// Tiles take their colour from the crowd around them, which tells busy places from still ones.
	crowd := ink.blurred(4 * side)
	busiest, fullest := max(crowd.quantile(0.99), 0.01), max(ink.quantile(0.9), float64(weight))
	return ink.image(heat, func(i int, amount float64) int {
		busy := unit(float64(crowd.values[i]) / busiest)
		if amount == 0 {
			return level(0.15*busy*busy, heatLevels)
		}
		return level((0.4+0.6*busy)*(0.45+0.55*unit(amount/fullest)), heatLevels)
	}), f
}

// snapped returns the frame with whole pixels to a tile, or whole tiles to a
// pixel. Any other scale would draw a pattern of its own.
func (f frame) snapped(size int) frame {
	scale := min(math.Floor(f.scale), float64(size/32))
	if scale < 1 {
		scale = 1 / math.Ceil(1/f.scale)
	}
	if scale < float64(size/32) {
		f.width, f.height = max(minSize, int(float64(f.width)*scale/f.scale)), max(minSize/2, int(float64(f.height)*scale/f.scale))
	}
	f.width, f.height, f.scale = f.width&^1, f.height&^1, scale
	// Each tile's corner lands a little inside a pixel, where rounding cannot move it out.
	inset := 0.25 / max(1, scale)
	f.centre = linalg.DVec2{X: math.Round(f.centre.X) - inset, Y: math.Round(f.centre.Y) - inset}
	return f
}
