package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/atoll/atoll/ecs"
)

type diffCommand struct {
	A    fileName `arg:"" help:"A snapshot."`
	B    fileName `arg:"" help:"Another snapshot."`
	JSON bool     `help:"Print one JSON object."`
}

// errAnswered ends a command with status 1, when its output has said why.
var errAnswered = errors.New("the answer is no")

// Run is called by kong.
func (c *diffCommand) Run(in invocation) error {
	a, err := readSnapshotFile(string(c.A), nil)
	if err != nil {
		return err
	}
	b, err := readSnapshotFile(string(c.B), nil)
	if err != nil {
		return err
	}
	in.compareLabels(a.Label(), b.Label())
	difference, err := ecs.Diff(a, b)
	switch {
	case err != nil:
		return badInput("compare %s and %s: %w", c.A, c.B, err)
	case c.JSON:
		err = json.NewEncoder(in.stdout).Encode(struct {
			Same       bool            `json:"same"`
			Difference *jsonDifference `json:"difference,omitempty"`
		}{difference == nil, forJSON(difference)})
	case difference == nil:
		_, err = fmt.Fprintf(in.stdout, "%s and %s hold the same state\n", c.A, c.B)
	default:
		difference.Name = Printable(difference.Name)
		_, err = fmt.Fprintf(in.stdout, "%s and %s differ: %v\n", c.A, c.B, difference)
	}
	if err == nil && difference != nil {
		return errAnswered
	}
	return err
}

// A jsonDifference has its entity as text, since a handle does not fit a float64.
type jsonDifference struct {
	Entity string `json:"entity,omitempty"`
	Name   string `json:"name"`
	Field  string `json:"field"`
	A      string `json:"a"`
	B      string `json:"b"`
}

func forJSON(d *ecs.Difference) *jsonDifference {
	if d == nil {
		return nil
	}
	converted := &jsonDifference{Name: d.Name, Field: d.Field, A: d.A, B: d.B}
	if d.Entity != 0 {
		converted.Entity = d.Entity.String()
	}
	return converted
}

// compareLabels mentions the settings that differ, which are no part of the state.
func (in invocation) compareLabels(a, b ecs.Label) {
	first, second := carried(a), carried(b)
	first["model"], second["model"] = a.Model, b.Model
	either := maps.Clone(first)
	maps.Copy(either, second)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		if first[key] != second[key] {
			in.notify("the setting %s is %s in the first and %s in the second", Printable(key), Printable(first[key]), Printable(second[key]))
		}
	}
}
