package main

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atoll/atoll/gpu/gputest"
)

// height solves the spring's equation from rest at 0.
func height(seconds float64) float64 {
	rate := math.Sqrt(180 - 7*7)
	return 5 - 5*math.Exp(-7*seconds)*(math.Cos(rate*seconds)+7/rate*math.Sin(rate*seconds))
}

func readPicture(t *testing.T, path string) image.Image {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// measure returns the area and the centroid of what differs from the background,
// in the world's units.
func measure(picture image.Image) (area, x, y float64) {
	for row := range pictureSize {
		for column := range pictureSize {
			if picture.At(column, row) != picture.At(0, 0) {
				area, x, y = area+1, x+float64(column)+0.5, y+float64(row)+0.5
			}
		}
	}
	return area / 50 / 50, x/area/50 - 5, 8 - y/area/50
}

func TestTriangleFollowsSpring(t *testing.T) {
	gputest.Require(t)
	for _, ticks := range []int{3, 16, 120} { // Rising, past the target, and at rest.
		var output strings.Builder
		path := filepath.Join(t.TempDir(), "triangle.png")
		if err := run(t.Context(), options{Out: path, Ticks: ticks}, &output); err != nil {
			t.Fatal(err)
		}
		want := height(float64(ticks) / 60)
		if line := fmt.Sprintf("triangle.lifted: the height is %.3f after %d ticks\n", want, ticks); output.String() != line {
			t.Errorf("printed %q, want %q", &output, line)
		}
		picture := readPicture(t, path)
		if area, x, y := measure(picture); math.Abs(area-6) > 0.15 || math.Abs(x) > 0.02 || math.Abs(y-want) > 0.02 {
			t.Errorf("tick %d: an area of %.2f lies at %.3f, %.3f, want 6 at 0, %.3f", ticks, area, x, y, want)
		}
		if r, g, b, _ := picture.At(pictureSize/2, int((8-want-1.8)*50)).RGBA(); r < 3*max(g, b) {
			t.Errorf("tick %d: the tip is %d, %d, %d, want red", ticks, r, g, b)
		}
	}
}

func TestNoTicks(t *testing.T) {
	if err := run(t.Context(), options{}, io.Discard); err == nil || !strings.Contains(err.Error(), "--ticks") {
		t.Errorf("got %v", err)
	}
}
