package ecs

import (
	"strings"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of this package's errors, for [errors.Is].
const (
	// CodeNotAlive is a change to an entity that does not exist.
	CodeNotAlive diagnostics.Code = "ecs.not_alive"
	// CodeLimit is a refusal to go past a stated limit.
	CodeLimit diagnostics.Code = "ecs.limit"
	// CodeComponent is a type that cannot be used as it was.
	CodeComponent diagnostics.Code = "ecs.component"
	// CodeSchedule is a system or query whose declarations cannot be met.
	CodeSchedule diagnostics.Code = "ecs.schedule"
	// CodeMisuse is a call at a time when it is not allowed.
	CodeMisuse diagnostics.Code = "ecs.misuse"
	// CodeHalted is a tick that failed. Its cause says why.
	CodeHalted diagnostics.Code = "ecs.halted"
	// CodeSnapshot is a snapshot or [State] that is damaged, is newer than the
	// program, or does not fit the world.
	CodeSnapshot diagnostics.Code = "ecs.snapshot"
	// CodeUndeclared is an engine's warning that it saves a type which the set-up
	// has not made known, so that a new process could not load it.
	CodeUndeclared diagnostics.Code = "ecs.undeclared"
	// CodeRepaired is a warning of what [Migration.Repair] has healed.
	CodeRepaired diagnostics.Code = "ecs.repaired"
	// CodeLoadFailed is a warning that the work of a [LoadAsync] has failed.
	CodeLoadFailed diagnostics.Code = "ecs.load_failed"
	// CodeNodeLost is the error by which [Followers] say that a node has gone.
	CodeNodeLost diagnostics.Code = "ecs.node_lost"
	// CodeClosed is the use of a closed world.
	CodeClosed diagnostics.Code = "ecs.closed"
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
	return problem(CodeLimit, "more than $limit$ $what$; the limit is ecs.$key$", limit, what, key)
}

func notAlive(e Entity) error {
	return problem(CodeNotAlive, "entity $entity$ is not alive", e)
}
