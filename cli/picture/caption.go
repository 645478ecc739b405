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
	legend          []string // an entry for each group
}

func legendOf(groups []string, marks []mark) (entries []string) {
	var counts [len(groupColours)]int
	for _, m := range marks {
		counts[m.group]++
	}
	for i, name := range groups {
		entries = append(entries, fmt.Sprint(name, " ", counts[i]))
	}
	return entries
}

// placeLegend returns where each entry's swatch goes, in rows below the first line.
func (c caption) placeLegend(face font.Face, em, margin, width int) (swatches []image.Rectangle) {
	at := image.Pt(margin, 2*em)
	for _, entry := range c.legend {
		length := em + font.MeasureString(face, entry).Ceil()
		if at.X > margin && at.X+length > width-margin {
			at = image.Pt(margin, at.Y+3*em/2)
		}
		swatches = append(swatches, image.Rect(0, 0, 3*em/4, 3*em/4).Add(at))
		at.X += length + em
	}
	return swatches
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

	margin, baseline, height := width*3/100, em, 2*em
	swatches := c.placeLegend(face, em, margin, width)
	if len(swatches) > 0 {
		height = swatches[len(swatches)-1].Max.Y + em
	}
	strip := image.NewAlpha(image.Rect(0, 0, width, height))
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
	for i, swatch := range swatches {
		pen.Dot = fixed.P(swatch.Min.X+em, swatch.Max.Y)
		pen.DrawString(c.legend[i])
	}

	whole := image.NewPaletted(image.Rect(0, 0, width, top+height), slices.Concat(drawn.Palette, ramp(greyLevels, night, chalk)))
	below := whole.Pix[copy(whole.Pix, drawn.Pix):]
	for i, cover := range strip.Pix {
		below[i] = uint8(len(drawn.Palette) + level(float64(cover)/255, greyLevels))
	}
	for i, swatch := range swatches {
		draw.Draw(whole, swatch.Add(image.Pt(0, top)), image.NewUniform(groupColours[i]), image.Point{}, draw.Src)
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
