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
	// CodeRefused marks a message that an [Inlet] did not take.
	CodeRefused diagnostics.Code = "pipeline.refused"
	// CodeLimit refuses a stage, a line or a piece of state too many or too large.
	CodeLimit diagnostics.Code = "pipeline.limit"
	// CodeMisuse marks a call that breaks this package's rules.
	CodeMisuse diagnostics.Code = "pipeline.misuse"
)

// The limits of a pipeline.
const (
	// MaxStages is the most stages, with sources and sinks.
	MaxStages = 1 << 12
	// MaxWorkers is the most workers of a stage.
	MaxWorkers = 1 << 10
	// MaxRetries is the most retries of a message in a stage.
	MaxRetries = 1 << 20
	// MaxState is the highest [StageConfig.StateLimit].
	MaxState = 1 << 30
	// MaxOverlap is the most sliding windows that cover one moment.
	MaxOverlap = 1 << 12
)

// batchSize is the most outputs that a worker holds back. It is a link's turn.
const batchSize = 256
