package inspector

import (
	"fmt"
	"math"
	"net/http"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

// How much of its entities a page shows, and how much one entity does.
const (
	rowComponents, rowLeaves       = 12, 4
	detailComponents, detailLeaves = maxListed, 64
)

type entityPage struct {
	Entities []entity `json:"entities"`
	// Next is the index at which the next page starts, if there is one.
	Next *uint32 `json:"next,omitempty"`
}

type entity struct {
	ID         string  `json:"id"`
	Alive      bool    `json:"alive"`
	Components []value `json:"components"`
	Omitted    int     `json:"omitted,omitempty"`
}

// value is a component or a resource.
type value struct {
	Name   string `json:"name"`
	Leaves []leaf `json:"leaves"`
	Cut    bool   `json:"cut,omitempty"`
}

func describeValue(name string, column layout.Column, limit int) value {
	leaves, cut := leavesOf(column, limit)
	return value{name, leaves, cut}
}

func describe(w *ecs.World, e ecs.Entity, components, leaves int) entity {
	all := w.ComponentsOf(e)
	shown := entity{ID: e.String(), Alive: w.Alive(e), Omitted: max(0, len(all)-components)}
	for _, component := range first(all, components) {
		column, _ := component.Get(e)
		shown.Components = append(shown.Components, describeValue(component.Name(), column, leaves))
	}
	return shown
}

func componentNamed(w *ecs.World, name string) (ecs.Dynamic, error) {
	component, err := w.Component(name)
	if err != nil {
		return component, refuse(http.StatusNotFound, "%v", err)
	}
	return component, nil
}

func (in *Inspector) serveEntities(w http.ResponseWriter, r *http.Request) error {
	from, err := whole(r, "from", 0, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	limit, err := whole(r, "limit", 25, 1, maxPage)
	if err != nil {
		return err
	}
	var result entityPage
	err = in.view(r.Context(), func(world *ecs.World) error {
		entities := world.EntitiesFrom(uint32(from))
		if name := r.URL.Query().Get("with"); name != "" {
			component, err := componentNamed(world, name)
			if err != nil {
				return err
			}
			entities = component.EntitiesFrom(uint32(from))
		}
		for e := range entities {
			if len(result.Entities) == int(limit) {
				result.Next = new(e.Index())
				break
			}
			result.Entities = append(result.Entities, describe(world, e, rowComponents, rowLeaves))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return writeJSON(w, result)
}

func (in *Inspector) serveEntity(w http.ResponseWriter, r *http.Request) error {
	id := r.URL.Query().Get("id")
	var index, generation uint32
	_, err := fmt.Sscanf(id, "%dv%d", &index, &generation)
	e := ecs.Entity(generation)<<32 | ecs.Entity(index)
	if err != nil || e.String() != id {
		return refuse(http.StatusBadRequest, `id must be an index and a generation, as in "7v2", not %q`, id)
	}
	var result entity
	err = in.view(r.Context(), func(world *ecs.World) error {
		result = describe(world, e, detailComponents, detailLeaves)
		return nil
	})
	if err != nil {
		return err
	}
	return writeJSON(w, result)
}

func (in *Inspector) serveResources(w http.ResponseWriter, r *http.Request) error {
	result := []value{}
	err := in.view(r.Context(), func(world *ecs.World) error {
		for name, column := range world.Resources() {
			if result = append(result, describeValue(name, column, detailLeaves)); len(result) == maxListed {
				break
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return writeJSON(w, result)
}
