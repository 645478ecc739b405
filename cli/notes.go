package cli

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/settings"
)

// notes returns the settings that define the world, beside the model, seed and
// step, which every label has. None depends on the machine or the run's length.
func (d *definition) notes() map[string]string {
	notes := maps.Clone(d.values)
	maps.DeleteFunc(notes, func(key, value string) bool { return !strings.HasPrefix(key, "params.") || value == unset })
	notes["ecs.range_size"] = strconv.Itoa(cmp.Or(d.config.ECS.RangeSize, ecs.DefaultRangeSize))
	notes["backend"] = d.backend
	return notes
}

func (d *definition) carried() values {
	return carried(ecs.Label{Seed: d.config.Seed, Step: d.config.Clock.Seconds(), Notes: d.config.Notes})
}

// carried returns the settings in a label. It leaves out all other notes, since a
// file from elsewhere must not choose a library or a folder.
func carried(label ecs.Label) values {
	all := values{"seed": settings.Verbatim(label.Seed)}
	if label.Step != 0 {
		all["clock.step"] = strconv.FormatFloat(label.Step, 'g', -1, 64)
	}
	for key, value := range label.Notes {
		if key == "backend" || key == "ecs.range_size" || strings.HasPrefix(key, "params.") {
			all[key] = value
		}
	}
	return all
}

// withSaved puts a file's settings above the world file and the variables, and
// below the command line.
func withSaved(from settings.Sources, saved values, path string) settings.Sources {
	var flags []settings.Flag
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		if key != "backend" {
			flags = append(flags, settings.Flag{Name: path, Key: key, Value: saved[key]})
		}
	}
	for _, override := range from.Overrides {
		key, value, _ := strings.Cut(override, "=")
		flags = append(flags, settings.Flag{Name: "--set", Key: strings.TrimSpace(key), Value: value})
	}
	from.Flags = append(flags, from.Flags...)
	return from
}

// A savedWorld is a snapshot or a journal to go on from.
type savedWorld struct {
	path  string
	label ecs.Label
	fixed func(key string) bool // whether a setting must stay as it is
}

// redefine returns the definition under which a saved world goes on, and says
// where that is not the fresh one, or not the saved one.
func (in invocation) redefine(fresh *definition, from settings.Sources, backend string, world savedWorld) (*definition, error) {
	path, label := world.path, world.label
	if label.Model != fresh.model {
		return nil, badInput("%s: holds a world of the model %q, not of %q", path, label.Model, fresh.model)
	}
	saved := carried(label)
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		if key == "backend" {
			continue
		}
		value := saved[key]
		delete(saved, key)
		if spelled, known := fresh.values.find(key); known {
			saved[spelled] = value
		} else {
			in.notify("%s: the model no longer has %s, which was %s", path, Printable(key), Printable(value))
		}
	}
	d, err := in.define(withSaved(from, saved, path), cmp.Or(backend, saved["backend"]))
	if err != nil {
		return nil, err
	}
	asked, now := fresh.carried(), d.carried()
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		switch was, is := saved[key], now[key]; {
		case is != was && world.fixed(key):
			return nil, badInput("%s: was saved with %s = %s, which cannot change to %s; leave that setting out", path, key, Printable(was), Printable(is))
		case is != was:
			in.notify("%s: %s changes from %s to %s", path, key, Printable(was), Printable(is))
		case is != asked[key]:
			in.notify("%s: keeps its %s = %s, in place of %s", path, key, Printable(was), Printable(asked[key]))
		}
	}
	d.config.Migration.Reseed = true // Only a flag can have changed the seed.
	d.saved = d.asSaved(saved)
	return d, nil
}
