package cli

import (
	"errors"
	"os"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/settings"
)

// worldFlags define a world: its file, and what overrides the file.
type worldFlags struct {
	World   fileName `arg:"" help:"The world file, in TOML."`
	Ticks   *string  `placeholder:"N" help:"How many ticks to run now; 0 is allowed."`
	Shards  *string  `placeholder:"N" help:"How many shards; 0 is one for each CPU."`
	Backend string   `default:"cpu" help:"Where the model's kernels run: cpu, or another that the model has, such as wasm."`
	Set     []string `sep:"none" placeholder:"KEY=VALUE" help:"Override a key of the world file, as in params.bodies=1024. May be repeated."`
	Input   fileName `placeholder:"FILE" help:"Read the first entities from FILE, instead of generating them."`
}

// A fileName is empty only if it was not given. An unset shell variable must
// not pass for a flag that was left out.
type fileName string

// Decode is called by kong.
func (f *fileName) Decode(c *kong.DecodeContext) error {
	token, err := c.Scan.PopValue("file")
	if err != nil {
		return err
	}
	if *f = fileName(token.String()); *f == "" {
		return errors.New("the file name is empty")
	}
	return nil
}

// A worldFile is the engine's settings, and those of the run and the model.
type worldFile[P any] struct {
	atoll.Config
	Model  string  `toml:"model"`
	Ticks  *uint64 `toml:"ticks"`
	Params P       `toml:"params"`
}

func (w worldFile[P]) Validate() error {
	if w.Ticks == nil {
		return diagnostics.BadSetting("ticks", "is missing; set it above the first section, or give --ticks")
	}
	return w.Config.Validate()
}

// load reads the settings, and binds the model that they name to them.
func (f worldFlags) load(models []AnyModel) (simulation, error) {
	given, err := settings.Read(f.sources())
	if err != nil {
		return nil, inputError{err}
	}
	names := make([]string, len(models))
	for i, model := range models {
		names[i] = model.name()
	}
	chosen, err := given.Choose("model", names)
	if err != nil {
		return nil, inputError{err}
	}
	return models[chosen].bind(given, f.Backend)
}

func (f worldFlags) sources() settings.Sources {
	sources := settings.Sources{Path: string(f.World), Environment: os.Environ(), Overrides: f.Set}
	if f.Ticks != nil {
		sources.Flags = append(sources.Flags, settings.Flag{Name: "--ticks", Key: "ticks", Value: *f.Ticks})
	}
	if f.Shards != nil {
		sources.Flags = append(sources.Flags, settings.Flag{Name: "--shards", Key: "ecs.shards", Value: *f.Shards})
	}
	return sources
}
