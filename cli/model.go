package cli

import (
	"context"
	"io"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/settings"
)

// A Model is a simulation that a world file can name. P holds its parameters:
// a struct with toml tags, filled from the file's [params] section. If P has
// a method Validate() error, it is called before anything starts, and a
// [github.com/atoll/atoll/diagnostics.BadSetting] from it is reported
// at the line that set the key.
//
// A run calls Declare and Setup, then Generate or Read, then ticks, then Write and
// Metrics. All are called from one goroutine, while no tick runs, so they may
// use the world freely; Write and Metrics are inside an [atoll.Engine.View].
// A sweep has several runs at once, so they must keep nothing in package
// variables. Only Name and Setup are required.
type Model[P any] struct {
	// Name is what a world file gives as its model.
	Name string

	// Help is one sentence, for the list of models.
	Help string

	// Defaults holds the parameters that nothing else sets.
	Defaults P

	// WorldFile is the text that the command "init" writes. If it is empty, init
	// lists the Defaults, each with the help tag of its field as a comment.
	WorldFile string

	// Migration fits the snapshots of earlier versions of the model to this one.
	Migration ecs.Migration

	// Declare makes known the components and resources that no system names, so
	// that a snapshot of them can be loaded. It serves every backend.
	Declare func(w *ecs.World) error

	// Setup adds the model's systems and resources. If a flag changes the seed or a
	// parameter of a --load, it is first called on a spare engine, with the saved
	// ones, to find the resources that must follow the change.
	Setup func(run *Run[P]) error

	// Generate spawns the first entities from the parameters and the seed. It
	// is called when there is neither --input nor --load.
	Generate func(run *Run[P]) error

	// Read spawns the first entities from the bytes of the --input file. Its
	// errors should name the line; the file's name is added to them.
	Read func(run *Run[P], input io.Reader) error

	// Write writes the --out file: a CSV header, and a row for each entity in
	// index order. The writer is buffered and remembers its first error.
	// Without it, --out has a column for each field of each component.
	Write func(run *Run[P], out io.Writer) error

	// Metrics are the figures reported after the last tick.
	Metrics Metrics[P]

	backends []AnyBackend[P]
}

// Metrics holds the functions that compute a model's figures, by name. No name
// may be seed, ticks, entities, checksum or error, which are columns of a sweep.
type Metrics[P any] map[string]func(run *Run[P]) (float64, error)

// A Run is what a model's functions work on.
type Run[P any] struct {
	Engine *atoll.Engine
	World  *ecs.World   // the engine's world
	Config atoll.Config // what the engine was made from, with the seed and the step
	Params P

	awaited, cleanups []func(context.Context) error
}

// Await has wait called after the last tick, and its time counted with theirs. It
// is for a backend whose ticks return before their work is done.
func (r *Run[P]) Await(wait func(context.Context) error) { r.awaited = append(r.awaited, wait) }

// Cleanup has release called when the run has ended in any way, and its engine
// has closed. The last one added is called first.
func (r *Run[P]) Cleanup(release func(context.Context) error) {
	r.cleanups = append(r.cleanups, release)
}

// AnyModel is a [Model] with parameters of any type.
type AnyModel interface {
	name() string
	profile() profile
	bind(given *settings.Given, backend string) (*definition, error)
}
