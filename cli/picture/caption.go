package picture

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A caption says what a picture shows.
type caption struct {
	title           string
	tick            uint64
	entities, shown int
}

func (c caption) String() string {
	count := fmt.Sprint(c.entities, " entities")
	if c.shown < c.entities {
		count = fmt.Sprint(c.shown, " of ", count)
	}
	return fmt.Sprintf("%s   tick %d   %s", c.title, c.tick, count)
}

// under returns a drawing with a strip below it, for the caption and a bar of
// scale, at so many pixels to a unit.
func (c caption) under(drawn *image.Paletted, scale float64) (image.Image, error) {
	width, top := drawn.Rect.Dx(), drawn.Rect.Dy()
	em := max(10, width/56)
	regular, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(regular, &opentype.FaceOptions{Size: float64(em), DPI: 72})
	if err != nil {
		return nil, err
	}
	defer face.Close()

	strip := image.NewAlpha(image.Rect(0, 0, width, 2*em))
	margin, baseline := width*3/100, em
	pen := font.Drawer{Dst: strip, Src: image.Opaque, Face: face, Dot: fixed.P(margin, baseline)}
	pen.DrawString(c.String())

	length := roundDown(float64(width) / 6 / scale)
	bar := image.Rect(width-margin-int(math.Round(length*scale)), baseline-em/2, width-margin, baseline-em/2+max(2, em/8))
	label := fmt.Sprintf("%.6g ", length)
	if start := fixed.I(bar.Min.X) - pen.MeasureString(label); start > pen.Dot.X+fixed.I(em) {
		pen.Dot.X = start
		pen.DrawString(label)
		draw.Draw(strip, bar, image.Opaque, image.Point{}, draw.Src)
	}

	whole := image.NewPaletted(image.Rect(0, 0, width, top+2*em), slices.Concat(drawn.Palette, ramp(greyLevels, night, chalk)))
	below := whole.Pix[copy(whole.Pix, drawn.Pix):]
	for i, cover := range strip.Pix {
		below[i] = uint8(len(drawn.Palette) + level(float64(cover)/255, greyLevels))
	}
	return whole, nil
}

// roundDown returns the nearest length below that is 1, 2 or 5 times a power of ten.
func roundDown(length float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(length)))
	for _, digit := range []float64{5, 2} {
		if digit*power <= length {
			return digit * power
		}
	}
	return power
}
