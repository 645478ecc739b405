package gpu

import (
	"fmt"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// The codes of this package's errors and records. Test for one with errors.Is.
const (
	// CodeNoLibrary reports that wgpu-native is missing, or does not load.
	CodeNoLibrary diagnostics.Code = "gpu.no_library"
	// CodeVersion refuses a version of wgpu-native that this release cannot use.
	CodeVersion diagnostics.Code = "gpu.version"
	// CodeNoAdapter reports that no adapter fits the [Config], or that the one
	// that does gives no device.
	CodeNoAdapter diagnostics.Code = "gpu.no_adapter"
	// CodeValidation refuses a call that breaks a rule of WebGPU.
	CodeValidation diagnostics.Code = "gpu.validation"
	// CodeShader refuses WGSL source. The record has the int fields "line" and
	// "column" if the compiler names a place.
	CodeShader diagnostics.Code = "gpu.shader"
	// CodeOutOfMemory reports that the device has no memory left.
	CodeOutOfMemory diagnostics.Code = "gpu.out_of_memory"
	// CodeOverBudget refuses memory past the budget of a client or a device.
	CodeOverBudget diagnostics.Code = "gpu.over_budget"
	// CodeLost reports that the device is lost, with all its objects.
	CodeLost diagnostics.Code = "gpu.lost"
	// CodeRestored reports that the actor has replaced a lost device.
	CodeRestored diagnostics.Code = "gpu.restored"
	// CodeWorkFailed reports that a client's work returned an error or panicked.
	CodeWorkFailed diagnostics.Code = "gpu.work_failed"
	// CodeNoFrame reports that a window takes no frame now, as when it is
	// minimized or being resized. Skip the frame, and try the next.
	CodeNoFrame diagnostics.Code = "gpu.no_frame"
	// CodeSurface reports that the device cannot draw to a window.
	CodeSurface diagnostics.Code = "gpu.surface"
	// CodeClosed refuses the use of something that was closed.
	CodeClosed diagnostics.Code = "gpu.closed"
	// CodeLimit refuses what is past a limit of the device or of this package.
	CodeLimit diagnostics.Code = "gpu.limit"
	// CodeMisuse marks a call that breaks this package's rules.
	CodeMisuse diagnostics.Code = "gpu.misuse"
)

// failure makes an error record from a message that is built like Printf's.
func failure(code diagnostics.Code, format string, args ...any) *diagnostics.Record {
	return diagnostics.Error(code, "$problem$", diagnostics.With("problem", fmt.Sprintf(format, args...)))
}

// faultRecord turns an error of the library into a record. Its text is a tree
// of causes under two headings, which are left out.
func faultRecord(fault *wgpu.Fault) *diagnostics.Record {
	if fault.Type == wgpu.ErrorTypeOutOfMemory {
		return failure(CodeOutOfMemory, "the device is out of memory")
	}
	var causes []string
	for line := range strings.Lines(fault.Message) {
		line = strings.TrimSpace(line)
		if line != "" && line != "Validation Error" && line != "Caused by:" && !strings.HasPrefix(line, "In wgpu") {
			causes = append(causes, line)
		}
	}
	return diagnostics.Error(CodeValidation, "$problem$",
		diagnostics.With("problem", strings.Join(causes, ": ")), diagnostics.With("report", fault.Message))
}

// blame puts the name of an object before an error, and keeps the code.
func blame(what fmt.Stringer, cause *diagnostics.Record) *diagnostics.Record {
	return diagnostics.Error(cause.Code, "$object$", diagnostics.With("object", what.String())).CausedBy(cause)
}
