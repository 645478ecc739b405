package replica

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/atoll/atoll/layout"
)

// maxTypes bounds the types that a room shares, and those that it takes.
const maxTypes = 1024

// A catalog tells a client, as JSON, what a room shares and takes.
type catalog struct {
	Step          float64       `json:"step"`
	MaxInputBytes int           `json:"maxInputBytes"`
	Components    []description `json:"components"` // of every kind
	Inputs        []description `json:"inputs,omitempty"`
}

type description struct {
	Name   string         `json:"name"`
	Schema *layout.Schema `json:"schema"`
	Kind   kind           `json:"kind,omitempty"`
}

// A kind says what a shared type is to its world. A client may meet later ones.
type kind string

const componentKind, resourceKind, eventKind kind = "", "resource", "event"

func (k kind) String() string { return cmp.Or(string(k), "component") }

// solitary stands on the wire for the entity that a resource or an event lacks.
var solitary = entityOf(0, 1)

func nameOf[T any]() string { return reflect.TypeFor[T]().Name() }

func find(list []description, name string) int {
	return slices.IndexFunc(list, func(d description) bool { return d.Name == name })
}

func describe[T any](noun string, others []description) (description, error) {
	name := nameOf[T]()
	schema, err := layout.Of[T]().Schema()
	switch {
	case err != nil:
		return description{}, failure(CodeModel, "%s %s cannot be sent", noun, layout.Of[T]()).CausedBy(err)
	case name == "":
		return description{}, failure(CodeModel, "%s %s needs a name; declare a type for it", noun, layout.Of[T]())
	case find(others, name) >= 0:
		return description{}, failure(CodeModel, "the room already has a type named %s; declare another for this %s", name, noun)
	case len(others) == maxTypes:
		return description{}, failure(CodeModel, "%s %s is one too many: a room shares at most %d types, and takes as many", noun, name, maxTypes)
	}
	return description{Name: name, Schema: schema}, nil
}

// decode reads one value and nothing more.
func decode[T any](data []byte, value *T) error {
	rest, err := layout.Decode(data, value)
	if err == nil && len(rest) > 0 {
		return failure(CodeProtocol, "%d bytes follow a %s", len(rest), nameOf[T]())
	}
	return err
}
