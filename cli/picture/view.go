package picture

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// The limits of a drawing's longer side, in pixels.
const (
	minSize = 256
	maxSize = 4096
)

// A View is a way to draw the entities that have some component. It never
// changes, so any number of goroutines may use it, each on another world.
type View struct {
	collect func(*ecs.World) ([]mark, error)
	paint   func(marks []mark, size int) (*image.Paletted, frame)
	slab    float64
	legend  []string // the names of its groups
}

// A mark is one entity. Y grows downwards, as in an image.
type mark struct {
	at      linalg.DVec2
	depth   float32
	heading linalg.Vec2
	group   uint8
}

// Dots draws each entity with a T as a point of light, seen along Z with Y
// upwards. Where many meet, the colour goes from blue to white.
func Dots[T any, F linalg.Float](position func(*T) linalg.Vector3[F]) View {
	return View{paint: paintDots, collect: collector(func(value *T) mark { return dot(position(value)) })}
}

func dot[F linalg.Float](p linalg.Vector3[F]) mark {
	return mark{at: linalg.DVec2{X: float64(p.X), Y: -float64(p.Y)}, depth: float32(p.Z)}
}

// Darts draws each entity with a T as an arrowhead, coloured by its heading.
func Darts[T any, F linalg.Float](place func(*T) (position, heading linalg.Vector2[F])) View {
	return View{paint: paintDarts, collect: collector(func(value *T) mark {
		p, h := place(value)
		heading := linalg.DVec2{X: float64(h.X), Y: -float64(h.Y)}.Normalized()
		if !heading.Finite() || heading == (linalg.DVec2{}) {
			heading = linalg.DVec2{Y: -1}
		}
		return mark{at: linalg.DVec2{X: float64(p.X), Y: -float64(p.Y)}, heading: linalg.Convert2[float32](heading)}
	})}
}

// Tiles draws each entity with a T as a square of a grid, with y downwards.
func Tiles[T any](place func(*T) (x, y int64)) View {
	return View{paint: paintTiles, collect: collector(func(value *T) mark {
		x, y := place(value)
		return mark{at: linalg.DVec2{X: float64(x), Y: float64(y)}}
	})}
}

// Slab returns a view of only a layer that thick, halfway through the entities
// in Z. It shows the structure of a filled volume, which as a whole is a fog.
func (v View) Slab(thickness float64) View {
	v.slab = thickness
	return v
}

// Draw returns a picture of a world whose longer side is at most size pixels,
// from 256 to 4,096, with a caption below it that starts with title. Call it
// while no tick runs.
func (v View) Draw(w *ecs.World, title string, size int) (image.Image, error) {
	if v.collect == nil {
		return nil, errors.New("picture: the view is the zero value; make one with Dots, Darts, Tiles or Groups")
	}
	if err := checkSize(size); err != nil {
		return nil, fmt.Errorf("picture: the size %w", err)
	}
	marks, err := v.collect(w)
	if err != nil {
		return nil, err
	}
	c := caption{title: title, tick: w.Tick(), entities: len(marks), legend: legendOf(v.legend, marks)}
	// Past this, differences overflow. NaN goes too.
	marks = slices.DeleteFunc(marks, func(m mark) bool { return !(math.Abs(m.at.X)+math.Abs(m.at.Y) < 1e300) })
	if v.slab > 0 && len(marks) > 0 {
		depths := sample(marks, func(m mark) float64 { return float64(m.depth) })
		middle := depths[len(depths)/2]
		marks = slices.DeleteFunc(marks, func(m mark) bool { return !(math.Abs(float64(m.depth)-middle) <= v.slab/2) })
	}
	drawn, f := v.paint(marks, size)
	c.shown = f.count(marks)
	return c.under(drawn, f.scale)
}

func checkSize(size int) error {
	if size < minSize || size > maxSize {
		return fmt.Errorf("must be from %d to %d pixels, not %d", minSize, maxSize, size)
	}
	return nil
}

func collector[T any](of func(*T) mark) func(*ecs.World) ([]mark, error) {
	return selector(func(value *T) (mark, bool) { return of(value), true }, nil)
}

func selector[T any](of func(*T) (mark, bool), options []ecs.Option) func(*ecs.World) ([]mark, error) {
	return func(w *ecs.World) ([]mark, error) {
		query, err := ecs.NewQuery[struct{ Values ecs.Read[T] }](w, options...)
		if err != nil {
			return nil, err
		}
		marks := make([]mark, 0, w.Len())
		for _, q := range query.Spans() {
			for i := range q.Values {
				if m, selected := of(&q.Values[i]); selected {
					marks = append(marks, m)
				}
			}
		}
		return marks, w.Err() // A device may lose its columns on the way.
	}
}
