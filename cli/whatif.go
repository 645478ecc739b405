package cli

import (
	"context"
	"io"
	"maps"
	"strings"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
)

// asSaved returns the job that has a saved world's seed and params, or nil if
// those are the definition's own.
func (d *definition) asSaved(saved values) *Job {
	was := *d
	was.values = maps.Clone(d.values)
	for key := range was.values {
		if key == "seed" || strings.HasPrefix(key, "params.") {
			value, ok := saved[key]
			if !ok {
				value = d.defaults[key]
			}
			was.values[key] = value
		}
	}
	if maps.Equal(was.values, d.values) {
		return nil
	}
	return new(was.job())
}

// setUpAndLoad sets the model up and loads a snapshot. That replaces what Setup
// has made of the seed and params, so where those have changed it is put back.
func (s *Simulation) setUpAndLoad(ctx context.Context, path string, snapshot io.Reader) error {
	var before, after control.Globals
	world, asSaved := control.Of[ecs.Migration](s.Engine.World()), s.definition.saved
	if asSaved != nil {
		// The spare engine has closed, and its cleanups have run, before Setup runs again.
		err := s.in.setUp(ctx, *asSaved, silence, func(spare *Simulation) (err error) {
			before, err = control.Of[ecs.Migration](spare.Engine.World()).Globals(ctx)
			return err
		})
		if err != nil {
			return badInput("%s: to change its seed or params, the model must also start with the saved ones: %w", path, err)
		}
	}
	err := s.model.setUp()
	if err == nil && asSaved != nil {
		after, err = world.Globals(ctx)
	}
	if err != nil {
		return err
	}
	if err := s.Engine.Load(ctx, snapshot); err != nil {
		return badInput("%s: %w", path, err)
	}
	if asSaved == nil {
		return nil
	}
	followed, held, err := world.Rebase(ctx, before, after)
	if err != nil {
		return badInput("%s: %w", path, err)
	}
	for _, name := range followed {
		s.Notify("%s: %s follows the new settings", path, name)
	}
	for _, name := range held {
		s.Notify("%s: %s does not follow the new settings: it has changed since Setup, so it stays as saved; keep settings in fields that no tick changes", path, name)
	}
	s.Notify("%s: the entities, and all else that Generate or Read made, stay as saved: a setting that only those use has no effect", path)
	return nil
}
