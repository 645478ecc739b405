package actors

import "github.com/atoll/atoll/diagnostics"

// The codes of this package's errors and records. Test for one with errors.Is.
const (
	// CodeClosed refuses a spawn in a system that is closing.
	CodeClosed diagnostics.Code = "actors.closed"
	// CodeStopped refuses a message to an actor that is stopping or has ended.
	CodeStopped diagnostics.Code = "actors.stopped"
	// CodeLinkClosed refuses a message on a closed link.
	CodeLinkClosed diagnostics.Code = "actors.link_closed"
	// CodeLinkFull refuses a message on a full link that rejects, or whose
	// sender has given up waiting.
	CodeLinkFull diagnostics.Code = "actors.link_full"
	// CodeDropped reports that a full link drops messages.
	CodeDropped diagnostics.Code = "actors.dropped"
	// CodeDeadLetter refuses and reports a control message that finds no room,
	// or a Proto.Actor message that nobody receives.
	CodeDeadLetter diagnostics.Code = "actors.dead_letter"
	// CodeNoReply ends a request that was cancelled or ran out of time.
	CodeNoReply diagnostics.Code = "actors.no_reply"
	// CodePanic reports a panic, or runtime.Goexit, in an actor.
	CodePanic diagnostics.Code = "actors.panic"
	// CodeStartFailed reports an error from an actor's Start.
	CodeStartFailed diagnostics.Code = "actors.start_failed"
	// CodeGaveUp reports that an actor reached its restart limit.
	CodeGaveUp diagnostics.Code = "actors.gave_up"
	// CodeAborted ends an actor that has not drained: its Close ran out of
	// time, or Proto.Actor stopped it.
	CodeAborted diagnostics.Code = "actors.aborted"
	// CodeUndelivered reports the messages that an actor left behind.
	CodeUndelivered diagnostics.Code = "actors.undelivered"
	// CodeLimit refuses one actor, link, timer, watch or request too many.
	CodeLimit diagnostics.Code = "actors.limit"
	// CodeMisuse marks a call that breaks this package's rules.
	CodeMisuse diagnostics.Code = "actors.misuse"
)

func overLimit(what string, limit int) *diagnostics.Record {
	return diagnostics.Error(CodeLimit, "the limit of $limit$ $what$ is reached",
		diagnostics.With("limit", limit), diagnostics.With("what", what))
}

func misuse(problem string) *diagnostics.Record {
	return diagnostics.Error(CodeMisuse, "$problem$", diagnostics.With("problem", problem))
}

// record makes an error record from this actor, with its name as $actor$.
func (c *cell) record(code diagnostics.Code, template string, data ...diagnostics.Field) *diagnostics.Record {
	return diagnostics.Error(code, template, append(data, diagnostics.With("actor", c.name))...).From(c.name)
}

// warning is like record, at the level of a warning.
func (c *cell) warning(code diagnostics.Code, template string, data ...diagnostics.Field) *diagnostics.Record {
	return diagnostics.Warn(code, template, append(data, diagnostics.With("actor", c.name))...).From(c.name)
}

// worthReporting picks the 1st, 2nd, 4th, 8th... of a run of like events, so
// that an overload does not flush everything else from the diagnostics ring.
// The count has just gone from before to after.
func worthReporting(before, after uint64) bool { return before^after > before }
