package timing

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of the records that this package returns or reports. A setting or a
// count that is out of range is a [diagnostics.CodeBadSetting].
const (
	// CodeRunning refuses a second Run, or a Step of a clock that is not paused.
	CodeRunning diagnostics.Code = "timing.running"
	// CodeStopped ends a Run whose actor was stopped, as by closing its system.
	CodeStopped diagnostics.Code = "timing.stopped"
	// CodeDropped warns that the clock fell behind and dropped steps.
	CodeDropped diagnostics.Code = "timing.dropped"
	// CodeBadAnimation refuses what makes no track, curve or clip.
	CodeBadAnimation diagnostics.Code = "timing.bad_animation"
)

func badAnimation(format string, args ...any) error {
	return diagnostics.Error(CodeBadAnimation, "timing: $problem$", diagnostics.With("problem", fmt.Sprintf(format, args...)))
}
