package picture

import (
	"image/color"
	"math"
)

// The steps of the palettes. Each starts with night, and leaves room for the caption's.
const (
	heatLevels = 64
	hues       = 34
	hueLevels  = 7
	greyLevels = 16
)

var (
	night = color.RGBA{10, 13, 26, 255}
	chalk = color.RGBA{196, 204, 222, 255}

	// heat rises evenly in lightness, so it also reads in grey.
	heat = ramp(heatLevels, night, color.RGBA{34, 42, 110, 255}, color.RGBA{92, 72, 190, 255}, color.RGBA{196, 88, 178, 255},
		color.RGBA{250, 134, 110, 255}, color.RGBA{255, 204, 112, 255}, color.RGBA{255, 252, 232, 255})
	compass = newCompass()
)

// ramp returns n colours that pass evenly through the stops.
func ramp(n int, stops ...color.RGBA) color.Palette {
	palette := make(color.Palette, n)
	for i := range palette {
		at := float64(i*(len(stops)-1)) / float64(n-1)
		stop := min(int(at), len(stops)-2)
		from, to := stops[stop], stops[stop+1]
		mix := func(a, b uint8) uint8 {
			return uint8(math.Round(float64(a) + (float64(b)-float64(a))*(at-float64(stop))))
		}
		palette[i] = color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
	}
	return palette
}

// newCompass returns night, and then for each heading its levels from dim to full.
func newCompass() color.Palette {
	palette := color.Palette{night}
	for hue := range hues {
		wave := func(phase float64) uint8 { return uint8(166 + 89*math.Cos(2*math.Pi*(float64(hue)/hues-phase))) }
		palette = append(palette, ramp(hueLevels+1, night, color.RGBA{wave(0), wave(1.0 / 3), wave(2.0 / 3), 255})[1:]...)
	}
	return palette
}

// onCompass returns the index of a heading's colour, at a brightness from 0 to 1.
func onCompass(x, y float32, brightness float64) int {
	bright := level(brightness, hueLevels+1)
	if bright == 0 {
		return 0
	}
	hue := int(math.Round(math.Atan2(float64(y), float64(x))/(2*math.Pi)*hues+hues)) % hues
	return hue*hueLevels + bright
}
