package pipeline

import "github.com/atoll/atoll/diagnostics"

// The codes of this package's errors and dead letters. Test for one with [errors.Is].
const (
	// CodeFailed marks a message that its stage could not handle.
	CodeFailed diagnostics.Code = "pipeline.failed"
	// CodeLate marks a message whose windows have all closed.
	CodeLate diagnostics.Code = "pipeline.late"
	// CodeAborted marks a pipeline that ended without draining, and each
	// message that it gave up.
	CodeAborted diagnostics.Code = "pipeline.aborted"
	// CodeStuck ends a drain that ran out of time, and names the stages.
	CodeStuck diagnostics.Code = "pipeline.stuck"
	// CodeSourceFailed reports a source that ended in an error.
	CodeSourceFailed diagnostics.Code = "pipeline.source_failed"
	// CodeFull refuses a message that an [Inlet] has no room for yet.
	CodeFull diagnostics.Code = "pipeline.full"
	// CodeClosed refuses a message to an [Inlet] that will take no more.
	CodeClosed diagnostics.Code = "pipeline.closed"
	// CodeLimit refuses a stage, a line or a piece of state too many or too large.
	CodeLimit diagnostics.Code = "pipeline.limit"
	// CodeMisuse marks a call that breaks this package's rules.
	CodeMisuse diagnostics.Code = "pipeline.misuse"
)
