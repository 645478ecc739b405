package cli

import (
	"slices"
	"strings"

	"github.com/atoll/atoll/internal/settings"
)

// cpu is the backend that every model has: its own Setup.
const cpu = "cpu"

// A Backend is another place for a model's kernels to run, which --backend
// chooses. S holds its settings: a struct with toml tags, filled from the world
// file's [backend] section and validated as the parameters are.
type Backend[P, S any] struct {
	Name string

	// Defaults holds the settings that nothing else sets.
	Defaults S

	// Setup is called in place of the model's.
	Setup func(run *Run[P], settings S) error
}

// AnyBackend is a [Backend] with settings of any type.
type AnyBackend[P any] interface {
	name() string
	bind(model Model[P], given *settings.Given) (*boundModel[P], error)
}

// On returns the model with more backends. So a model's package need not import
// what they do.
func (m Model[P]) On(backends ...AnyBackend[P]) Model[P] {
	m.backends = slices.Concat(m.backends, backends)
	return m
}

func (b Backend[P, S]) name() string { return b.Name }

func (b Backend[P, S]) bind(model Model[P], given *settings.Given) (*boundModel[P], error) {
	var file struct {
		worldFile[P]
		Backend S `toml:"backend"`
	}
	file.Params, file.Backend = model.Defaults, b.Defaults
	if err := settings.Apply(&file, given); err != nil {
		return nil, inputError{err}
	}
	model.Setup = func(run *Run[P]) error { return b.Setup(run, file.Backend) }
	return &boundModel[P]{model: model, file: file.worldFile}, nil
}

func (m Model[P]) bind(given *settings.Given, backend string) (simulation, error) {
	if strings.EqualFold(backend, cpu) {
		return m.bindCPU(given)
	}
	names := []string{cpu}
	for _, b := range m.backends {
		if strings.EqualFold(backend, b.name()) {
			return b.bind(m, given)
		}
		names = append(names, b.name())
	}
	return nil, badInput("--backend: the model %s has no backend %q; it has: %s", m.Name, backend, strings.Join(names, ", "))
}

// bindCPU accepts the settings of any other backend, and leaves them unused, so
// that --backend cpu checks a run with nothing else changed.
func (m Model[P]) bindCPU(given *settings.Given) (simulation, error) {
	if len(m.backends) == 0 {
		file := worldFile[P]{Params: m.Defaults}
		if err := settings.Apply(&file, given); err != nil {
			return nil, inputError{err}
		}
		return &boundModel[P]{model: m, file: file}, nil
	}
	var first error
	for _, b := range m.backends {
		bound, err := b.bind(m, given)
		if err == nil {
			bound.model = m
			return bound, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}
