package picture

import (
	"math"
	"slices"

	"github.com/atoll/atoll/linalg"
)

// A frame maps a part of the world onto pixels.
type frame struct {
	width, height int
	centre        linalg.DVec2
	scale         float64 // pixels to a unit
}

// fit returns a frame around most marks, with a margin.
func fit(marks []mark, size int) frame {
	left, right := extentOfGroups(marks, func(m mark) float64 { return m.at.X })
	top, bottom := extentOfGroups(marks, func(m mark) float64 { return m.at.Y })
	longer := max(right-left, bottom-top)
	if longer < 1e-300 {
		return frame{size, size, linalg.DVec2{X: left, Y: top}, float64(size) / 2}
	}
	// A side is at least half the other, so that a row of entities still makes a picture.
	pixels := func(length float64) int {
		return max(size/2, int(math.Ceil(float64(size)*(0.06+0.94*(length/longer))-1e-6)))
	}
	return frame{pixels(right - left), pixels(bottom - top), linalg.DVec2{X: (left + right) / 2, Y: (top + bottom) / 2}, 0.94 * float64(size) / longer}
}

// extentOfGroups finds the strays of each group apart, so that a few wolves are
// not strays among many sheep. The marks are in the order of their groups.
func extentOfGroups(marks []mark, along func(mark) float64) (low, high float64) {
	end := slices.IndexFunc(marks, func(m mark) bool { return m.group != marks[0].group })
	if end < 0 {
		return extent(marks, along)
	}
	low, high = extent(marks[:end], along)
	least, greatest := extentOfGroups(marks[end:], along)
	return min(low, least), max(high, greatest)
}

// extent returns the least and the greatest value along an axis, without strays:
// a few escaped stars or gliders would shrink all else to a speck.
func extent(marks []mark, along func(mark) float64) (low, high float64) {
	if len(marks) == 0 {
		return 0, 0
	}
	const few = 200 // among which each one matters
	values := sample(marks, along)
	first, last := values[len(values)/20], values[len(values)-1-len(values)/20]
	beyond := (last - first) / 4
	if len(marks) <= few || beyond == 0 {
		beyond = math.Inf(1)
	}
	low, high = first, last
	least, greatest := first, last
	for _, m := range marks {
		value := along(m)
		least, greatest = min(least, value), max(greatest, value)
		if value >= first-beyond && value <= last+beyond {
			low, high = min(low, value), max(high, value)
		}
	}
	if greatest-least <= 1.25*(high-low) { // The strays cost little room.
		return least, greatest
	}
	return low, high
}

// sample returns a value of some thousands of marks, sorted.
func sample(marks []mark, of func(mark) float64) []float64 {
	values := make([]float64, min(len(marks), 8191))
	for i := range values {
		values[i] = of(marks[i*len(marks)/len(values)])
	}
	slices.Sort(values)
	return values
}

// pixel returns where a mark is, and whether that is inside the frame.
func (f *frame) pixel(m mark) (x, y float64, inside bool) {
	x = (m.at.X-f.centre.X)*f.scale + float64(f.width)/2
	y = (m.at.Y-f.centre.Y)*f.scale + float64(f.height)/2
	return x, y, x >= 0 && x < float64(f.width) && y >= 0 && y < float64(f.height)
}

func (f *frame) count(marks []mark) (n int) {
	for _, m := range marks {
		if _, _, inside := f.pixel(m); inside {
			n++
		}
	}
	return n
}

// room returns the pixels between marks if they were spread evenly.
func (f *frame) room(marks []mark) float64 {
	return math.Sqrt(float64(f.width*f.height) / float64(max(1, f.count(marks))))
}
