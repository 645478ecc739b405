package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/settings"
)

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

// values holds settings by dotted key, each as the text that --set takes.
type values map[string]string

// unset is the value of an optional key that nothing has set. No setting reads
// as it, since text is quoted if it starts with a quote.
const unset = `"`

func valuesOf[T any](file *T) values {
	all := values{}
	for _, s := range settings.List(file) {
		if all[s.Key] = s.Text; s.TOML == "" {
			all[s.Key] = unset
		}
	}
	return all
}

// find returns the key that a name stands for, however it is spelled.
func (v values) find(name string) (key string, ok bool) {
	for _, key := range slices.Sorted(maps.Keys(v)) {
		if settings.Fold(key) == settings.Fold(name) {
			return key, true
		}
	}
	return "", false
}

// A definition is a model with its settings. It hides the type of the
// parameters from the commands, and serves any number of engines.
type definition struct {
	model, backend string
	config         atoll.Config
	ticks          uint64
	// values holds every key, and defaults what each is when nothing sets it.
	values, defaults values
	metrics          []string // sorted
	attach           func(*atoll.Engine, atoll.Config) instance
	// saved is set if the world goes on from one that had another seed or other params.
	saved *Job
}

// define reads the settings, and binds the model that they name to them.
func (p Program) define(from settings.Sources, backend string) (*definition, error) {
	names := make([]string, len(p.Models))
	for i, model := range p.Models {
		names[i] = model.name()
	}
	if slices.ContainsFunc(from.Environment, choosesBackend) {
		return nil, badInput("ATOLL_BACKEND: no variable chooses the backend; unset it, and give --backend")
	}
	if err := checkReadAs("a world file", from.Path); err != nil {
		return nil, err
	}
	given, err := settings.Read(from)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && slices.Contains(names, from.Path):
		return nil, badInput(`%s: is a model, not a world file; "%s init %[1]s" writes one`, from.Path, p.Name)
	case missing:
		return nil, badInput(`%s: no such file; "%s init" writes one`, from.Path, p.Name)
	case err != nil:
		return nil, inputError{err}
	}
	chosen, err := given.Choose("model", names)
	if err != nil {
		return nil, inputError{err}
	}
	d, err := p.Models[chosen].bind(given, cmp.Or(backend, cpu))
	if err != nil {
		return nil, err
	}
	d.config.Notes = d.notes()
	return d, nil
}

func choosesBackend(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	return strings.EqualFold(name, "ATOLL_BACKEND") && value != ""
}

// define fills a struct that is, or embeds, the world file at common.
func define[P, F any](model Model[P], given *settings.Given, file *F, common *worldFile[P]) (*definition, error) {
	metrics := slices.Sorted(maps.Keys(model.Metrics))
	if err := checkMetrics(model.Name, metrics, sweepColumns); err != nil {
		return nil, err
	}
	common.Params = model.Defaults
	defaults := valuesOf(file)
	if err := settings.Apply(file, given); err != nil {
		return nil, inputError{err}
	}
	common.Config.Model, common.Migration = model.Name, model.Migration
	return &definition{
		model: model.Name, backend: cpu, config: common.Config, ticks: *common.Ticks,
		values: valuesOf(file), defaults: defaults,
		metrics: metrics,
		attach:  model.attacher(common.Params),
	}, nil
}

// job returns the definition as plain data, without the journal, which is this run's own.
func (d *definition) job() Job {
	job := Job{Backend: d.backend}
	for _, key := range slices.Sorted(maps.Keys(d.values)) {
		if value := d.values[key]; value != d.defaults[key] && !strings.HasPrefix(key, "journal.") {
			job.Settings = append(job.Settings, key+"="+value)
		}
	}
	return job
}
