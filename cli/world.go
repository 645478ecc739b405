package cli

import (
	"errors"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll/internal/settings"
)

// maxSharedInput bounds an --input that several runs share, and so is kept in memory.
const maxSharedInput = 1 << 30

// worldFlags define a world: its file, and what overrides the file.
type worldFlags struct {
	World    fileName     `arg:"" help:"The world file, in TOML."`
	Ticks    *string      `placeholder:"N" help:"How many ticks to run now; 0 is allowed."`
	Settings settingFlags `embed:""`
	Input    fileName     `placeholder:"FILE" help:"Read the first entities from FILE, instead of generating them."`
}

// settingFlags override a world file, or the settings that a log carries.
type settingFlags struct {
	Backend string   `placeholder:"NAME" help:"Where the model's kernels run: cpu, or another that the model has, such as wasm."`
	Set     []string `sep:"none" placeholder:"KEY=VALUE" help:"Override a setting, as in clock.rate=30 or params.KEY=10. May be repeated."`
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

// sources takes the value of --shards, which means something else to each command.
func (f worldFlags) sources(shards *string) settings.Sources {
	sources := f.Settings.sources(shards)
	sources.Path = string(f.World)
	if f.Ticks != nil {
		sources.Flags = append(sources.Flags, settings.Flag{Name: "--ticks", Key: "ticks", Value: *f.Ticks})
	}
	return sources
}

func (f settingFlags) sources(shards *string) settings.Sources {
	sources := settings.Sources{Environment: os.Environ(), Overrides: f.Set}
	if shards != nil {
		sources.Flags = []settings.Flag{{Name: "--shards", Key: "ecs.shards", Value: *shards}}
	}
	return sources
}

// job is the definition's, with the input.
func (f worldFlags) job(d *definition) (Job, error) {
	job := d.job()
	if f.Input == "" {
		return job, nil
	}
	file, err := f.openInput()
	if err != nil {
		return Job{}, err
	}
	defer file.Close()
	tooLarge := badInput("--input %s: larger than the limit of %d GiB", f.Input, maxSharedInput>>30)
	if info, err := file.Stat(); err == nil && info.Size() > maxSharedInput {
		return Job{}, tooLarge
	}
	job.InputName = string(f.Input)
	if job.Input, err = io.ReadAll(io.LimitReader(file, maxSharedInput+1)); err != nil {
		return Job{}, badInput("--input: %w", err)
	}
	if len(job.Input) > maxSharedInput { // A pipe has no size.
		return Job{}, tooLarge
	}
	return job, nil
}

// populate reads the input as a stream.
func (f worldFlags) populate(model instance) error {
	if f.Input == "" {
		return model.populate(nil, "")
	}
	file, err := f.openInput()
	if err != nil {
		return err
	}
	defer file.Close()
	return model.populate(file, string(f.Input))
}

func (f worldFlags) openInput() (*os.File, error) {
	if err := checkReadAs("a file for --input", string(f.Input)); err != nil {
		return nil, err
	}
	file, err := os.Open(string(f.Input))
	if err != nil {
		return nil, badInput("--input: %w", err)
	}
	return file, nil
}
