package assets

import "github.com/atoll/atoll/diagnostics"

// The codes of this package's errors and records, for [errors.Is].
const (
	// CodeFailed is an asset that did not load. Its cause says why.
	CodeFailed diagnostics.Code = "assets.failed"
	// CodeLimit is a file that is too large, or an asset too many.
	CodeLimit diagnostics.Code = "assets.limit"
	// CodeOverBudget is a value for which [Config.BudgetBytes] has no room.
	CodeOverBudget diagnostics.Code = "assets.over_budget"
	// CodeClosed is the use of a closed library or handle.
	CodeClosed diagnostics.Code = "assets.closed"
)
