package picture

import (
	"context"
	"errors"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

func TestEachGroupHasItsColourInThePictureAndTheLegend(t *testing.T) {
	type sheep struct {
		At   linalg.Vec3
		Sick bool
	}
	type wolf struct{ At linalg.DVec3 }
	type asleep struct{}
	w, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close(context.Background())
	_, first := ecs.SpawnAll(w, []sheep{{}, {linalg.Vec3{X: 1, Y: 1}, true}})
	wolves, second := ecs.SpawnAll(w, []wolf{{linalg.DVec3{X: 1}}, {linalg.DVec3{Y: 1}}})
	if err := errors.Join(first, second, ecs.Set(w, wolves[1], asleep{})); err != nil {
		t.Fatal(err)
	}
	flock := GroupOf("sheep", func(s *sheep) (linalg.Vec3, bool) { return s.At, true })
	drawn, err := Groups(flock,
		GroupOf("sick", func(s *sheep) (linalg.Vec3, bool) { return s.At, s.Sick }),
		GroupOf("hunting", func(w *wolf) (linalg.DVec3, bool) { return w.At, true }, ecs.Without[asleep]{}),
	).Draw(w, "farm", 512)
	if err != nil {
		t.Fatal(err)
	}
	const near, far = 15, 496 // the corners, within a margin of 3%
	for _, c := range []struct {
		x, y int
		want color.RGBA
	}{{near, far, groupColours[0]}, {far, near, groupColours[1]}, {far, far, groupColours[2]}, {near, near, night}} {
		if got := drawn.At(c.x, c.y); got != c.want {
			t.Errorf("at %d, %d: got %v, want %v", c.x, c.y, got, c.want)
		}
	}
	below := map[color.Color]bool{}
	for y := 512; y < drawn.Bounds().Dy(); y++ {
		for x := range 512 {
			below[drawn.At(x, y)] = true
		}
	}
	for i, c := range groupColours {
		if below[c] != (i < 3) {
			t.Errorf("the legend has colour %d: %v", i, below[c])
		}
	}
	if _, err := Groups(slices.Repeat([]Group{flock}, 9)...).Draw(w, "", 512); err == nil || !strings.Contains(err.Error(), "limit of 8") {
		t.Errorf("nine groups: got %v", err)
	}
}

func TestASmallGroupIsNoStray(t *testing.T) {
	marks := make([]mark, 1001)
	for i := range marks {
		marks[i].at.X = float64(i)
	}
	marks[1000] = mark{at: linalg.DVec2{X: 1e5}, group: 1}
	if f := fit(marks, 512); f.count(marks) != len(marks) {
		t.Errorf("the frame holds %d of %d", f.count(marks), len(marks))
	}
}
