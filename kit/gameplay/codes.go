package gameplay

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of this package's errors, for [errors.Is]. A mistake in a file has
// [diagnostics.CodeBadSetting].
const (
	// CodeMisuse is a type of facts that is no struct, or an unknown action or signal.
	CodeMisuse diagnostics.Code = "gameplay.misuse"
	// CodeLimit is an instance of a script with more than 1,024 delays running.
	CodeLimit diagnostics.Code = "gameplay.limit"
)

// The limits of a file, besides its size.
const (
	// maxNodes is the nodes of a script.
	maxNodes = 1 << 10
	// maxPending is the delays that may run at once in one instance of a script.
	maxPending = 1 << 10
	// maxChips is the names, values and operators of all expressions. A definition
	// counts again for each action that uses it.
	maxChips = 1 << 18
	// maxDepth is the nesting of parentheses and definitions, and of actions that need others.
	maxDepth = 100
)

func failure(code diagnostics.Code, format string, values ...any) error {
	return diagnostics.Error(code, "$problem$", diagnostics.With("problem", fmt.Sprintf(format, values...)))
}

func empty(path, section string) error {
	return failure(diagnostics.CodeBadSetting, "%s: has no %s", path, section)
}
