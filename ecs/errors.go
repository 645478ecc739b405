package ecs

import (
	"strings"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of this package's errors, for [errors.Is].
const (
	// ErrNotAlive is a change to an entity that does not exist.
	ErrNotAlive diagnostics.Code = "ecs.not_alive"
	// ErrLimit is a refusal to go past a stated limit.
	ErrLimit diagnostics.Code = "ecs.limit"
	// ErrComponent is a type that cannot be used as it was.
	ErrComponent diagnostics.Code = "ecs.component"
	// ErrSchedule is a system or query whose declarations cannot be met.
	ErrSchedule diagnostics.Code = "ecs.schedule"
	// ErrMisuse is a call at a time when it is not allowed.
	ErrMisuse diagnostics.Code = "ecs.misuse"
	// ErrHalted is a tick that failed. Its cause says why.
	ErrHalted diagnostics.Code = "ecs.halted"
	// ErrClosed is the use of a closed world.
	ErrClosed diagnostics.Code = "ecs.closed"
)

// problem makes an error whose data are values, in the order of the template's keys.
func problem(code diagnostics.Code, template string, values ...any) *diagnostics.Record {
	parts := strings.Split(template, "$")
	data := make([]diagnostics.Field, len(values))
	for i, value := range values {
		data[i] = diagnostics.With(parts[2*i+1], value)
	}
	return diagnostics.Error(code, template, data...)
}

func pastLimit(what, key string, limit int) error {
	return problem(ErrLimit, "more than $limit$ $what$; the limit is ecs.$key$", limit, what, key)
}

func notAlive(e Entity) error {
	return problem(ErrNotAlive, "entity $entity$ is not alive", e)
}
