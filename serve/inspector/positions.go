package inspector

import (
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/atoll/atoll/ecs"
)

// maxPlots is the most that one component offers.
const maxPlots = 8

// A plot is a part of a component that has numbers named X and Y.
type plot struct {
	Component string `json:"component"`
	Path      string `json:"path"`

	x, y []int // for reflect.Value.FieldByIndex
}

func plotsOf(component ecs.Dynamic) []plot {
	var plots []plot
	var search func(t reflect.Type, path string, index []int)
	search = func(t reflect.Type, path string, index []int) {
		found := plot{Component: component.Name(), Path: path}
		for field := range t.Fields() {
			at := slices.Concat(index, field.Index)
			switch kind := field.Type.Kind(); {
			case field.Tag.Get("atoll") == "transient" || len(plots) >= maxPlots:
			case kind == reflect.Struct && field.Anonymous && t.NumField() == 1:
				search(field.Type, path, at)
			case kind == reflect.Struct:
				search(field.Type, join(path, field.Name), at)
			case kind < reflect.Int || kind > reflect.Float64:
			case strings.EqualFold(field.Name, "x"):
				found.x = at
			case strings.EqualFold(field.Name, "y"):
				found.y = at
			}
		}
		if found.x != nil && found.y != nil {
			plots = append(plots, found)
		}
	}
	if t := component.Type().Go(); t.Kind() == reflect.Struct {
		search(t, "", nil)
	}
	return plots
}

// rank puts first what is likely to be a place, and last what is not.
func (p plot) rank() int {
	name := strings.ToLower(p.Component[strings.LastIndex(p.Component, ".")+1:] + "." + p.Path)
	has := func(word string) bool { return strings.Contains(name, word) }
	switch {
	case slices.ContainsFunc([]string{"vel", "acc", "force", "dir", "rot", "scale", "size"}, has):
		return 2
	case slices.ContainsFunc([]string{"pos", "loc", "translation"}, has):
		return 0
	default:
		return 1
	}
}

type positions struct {
	Tick uint64 `json:"tick"`
	// These have an entry for each point. Those that are not finite are left out.
	Index      []uint32  `json:"index"`
	Generation []uint32  `json:"generation"`
	X          []float64 `json:"x"`
	Y          []float64 `json:"y"`
}

func (in *Inspector) servePositions(w http.ResponseWriter, r *http.Request) error {
	name, path := r.URL.Query().Get("component"), r.URL.Query().Get("path")
	var result positions
	err := in.view(r.Context(), func(world *ecs.World) error {
		component, err := componentNamed(world, name)
		if err != nil {
			return err
		}
		plots := plotsOf(component)
		i := slices.IndexFunc(plots, func(p plot) bool { return p.Path == path })
		if i < 0 {
			return refuse(http.StatusNotFound, "%s has no numbers named X and Y at the path %q", name, path)
		}
		result.Tick = world.Tick()
		for e, column := range component.Sample(maxPoints) {
			v := valueOf(column)
			x, y := number(v.FieldByIndex(plots[i].x)), number(v.FieldByIndex(plots[i].y))
			if math.Abs(x) <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64 {
				result.Index, result.Generation = append(result.Index, e.Index()), append(result.Generation, e.Generation())
				result.X, result.Y = append(result.X, x), append(result.Y, y)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return writeJSON(w, result)
}

func number(v reflect.Value) float64 {
	switch {
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	default:
		return v.Float()
	}
}
