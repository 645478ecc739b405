package picture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// A Group is some entities that [Groups] draws in one colour.
type Group struct {
	name    string
	collect func(*ecs.World) ([]mark, error)
}

// GroupOf returns the entities with a T that pass the filters, and for which
// place returns true.
func GroupOf[T any, F linalg.Float](name string, place func(*T) (position linalg.Vector3[F], member bool), filters ...ecs.Filter) Group {
	options := make([]ecs.Option, len(filters))
	for i, filter := range filters {
		options[i] = filter
	}
	return Group{name, selector(func(value *T) (mark, bool) {
		p, member := place(value)
		return dot(p), member
	}, options)}
}

// Groups draws up to eight groups as dots, seen along Z with Y upwards. Each has a
// colour of its own and lies over those before it. A legend names and counts them.
func Groups(groups ...Group) View {
	groups = slices.Clone(groups)
	view := View{paint: paintGroups}
	for _, g := range groups {
		view.legend = append(view.legend, g.name)
	}
	view.collect = func(w *ecs.World) (all []mark, err error) {
		if len(groups) > len(groupColours) {
			return nil, fmt.Errorf("picture: %d groups are past the limit of %d; merge some", len(groups), len(groupColours))
		}
		for i, g := range groups {
			marks, err := g.collect(w)
			if err != nil {
				return nil, fmt.Errorf("picture: group %q: %w", g.name, err)
			}
			for j := range marks {
				marks[j].group = uint8(i)
			}
			all = append(all, marks...)
		}
		return all, nil
	}
	return view
}

// groupLevels is the steps of each group's colour, from dim to full.
const groupLevels = 12

// groupColours differ in lightness too, for those who see few hues.
var groupColours = [...]color.RGBA{
	{70, 140, 235, 255}, {255, 160, 50, 255}, {110, 235, 170, 255}, {240, 90, 160, 255},
	{250, 240, 110, 255}, {235, 240, 250, 255}, {160, 110, 240, 255}, {215, 60, 50, 255},
}

// groupShade returns the index of a group's colour, at a brightness from 0 to 1.
func groupShade(group uint8, brightness float64) int {
	if bright := level(brightness, groupLevels+1); bright > 0 {
		return int(group)*groupLevels + bright
	}
	return 0
}

func paintGroups(marks []mark, size int) (*image.Paletted, frame) {
	f := fit(marks, size)
	radius := min(max(f.room(marks)/4, 0.6), float64(size)/160)
	ink, top := newLayer(f), make([]uint8, f.width*f.height)
	for _, m := range marks {
		if x, y, inside := f.pixel(m); inside {
			ink.around(x, y, radius+0.5, func(pixel int, dx, dy float64) {
				cover := float32(unit(radius + 0.5 - math.Sqrt(dx*dx+dy*dy)))
				if cover >= min(ink.values[pixel], 0.5) {
					top[pixel] = m.group
				}
				ink.values[pixel] += cover
			})
		}
	}
	palette := color.Palette{night}
	for _, c := range groupColours {
		palette = append(palette, ramp(groupLevels+1, night, c)[1:]...)
	}
	return ink.image(palette, func(pixel int, amount float64) int { return groupShade(top[pixel], amount) }), f
}
