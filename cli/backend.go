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
	bind(model Model[P], given *settings.Given, onCPU bool) (*definition, error)
}

// On returns the model with more backends. So a model's package need not import
// what they do.
func (m Model[P]) On(backends ...AnyBackend[P]) Model[P] {
	m.backends = slices.Concat(m.backends, backends)
	return m
}

func (b Backend[P, S]) name() string { return b.Name }

func (b Backend[P, S]) bind(model Model[P], given *settings.Given, onCPU bool) (*definition, error) {
	var file struct {
		worldFile[P]
		Backend S `toml:"backend"`
	}
	file.Backend = b.Defaults
	if !onCPU {
		model.Setup = func(run *Run[P]) error { return b.Setup(run, file.Backend) }
	}
	d, err := define(model, given, &file, &file.worldFile)
	if err == nil && !onCPU {
		d.backend = b.Name
	}
	return d, err
}

func (m Model[P]) name() string { return m.Name }

func (m Model[P]) bind(given *settings.Given, backend string) (*definition, error) {
	if strings.EqualFold(backend, cpu) {
		return m.bindCPU(given)
	}
	names := []string{cpu}
	for _, b := range m.backends {
		if strings.EqualFold(backend, b.name()) {
			return b.bind(m, given, false)
		}
		names = append(names, b.name())
	}
	return nil, badInput("--backend: the model %s has no backend %q; it has: %s", m.Name, backend, strings.Join(names, ", "))
}

// bindCPU accepts the settings of any other backend, and leaves them unused, so
// that --backend cpu checks a run with nothing else changed.
func (m Model[P]) bindCPU(given *settings.Given) (*definition, error) {
	if len(m.backends) == 0 {
		var file worldFile[P]
		return define(m, given, &file, &file)
	}
	var first error
	for _, b := range m.backends {
		d, err := b.bind(m, given, true)
		if err == nil {
			return d, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}
