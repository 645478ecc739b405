package wasmpool

import "github.com/atoll/atoll/diagnostics"

// The codes of the errors and records about modules, instances and memory. Test
// for one with errors.Is.
const (
	// CodeUnreadable reports a module's file or reader, or the cache, failing.
	CodeUnreadable diagnostics.Code = "wasmpool.unreadable"
	// CodeBadModule refuses bytes that are not a valid module.
	CodeBadModule diagnostics.Code = "wasmpool.bad_module"
	// CodeLimit refuses a module, or one more instance, past a limit.
	CodeLimit diagnostics.Code = "wasmpool.limit"
	// CodeBadImport refuses an instance whose import is missing, or of another type.
	CodeBadImport diagnostics.Code = "wasmpool.bad_import"
	// CodeNoExport reports that a module exports no function of a name.
	CodeNoExport diagnostics.Code = "wasmpool.no_export"
	// CodeMisuse refuses a call with too short a stack, or during another.
	CodeMisuse diagnostics.Code = "wasmpool.misuse"
	// CodeClosed refuses, or ends, the use of something that is closed.
	CodeClosed diagnostics.Code = "wasmpool.closed"
	// CodeTrap ends a call in which the guest trapped, panicked or exited, or an
	// import failed.
	CodeTrap diagnostics.Code = "wasmpool.trap"
	// CodeOutOfFuel ends a call that has spent its budget.
	CodeOutOfFuel diagnostics.Code = "wasmpool.out_of_fuel"
	// CodeCanceled ends a call, load or wait whose context has ended.
	CodeCanceled diagnostics.Code = "wasmpool.canceled"
	// CodeBroken refuses a call to an instance whose last call failed.
	CodeBroken diagnostics.Code = "wasmpool.broken"
	// CodeGuestLog marks a line that a guest logged or printed.
	CodeGuestLog diagnostics.Code = "wasmpool.guest_log"
	// CodeGuestPanic carries the message with which a guest gave up.
	CodeGuestPanic diagnostics.Code = "wasmpool.guest_panic"
	// CodeBadPointer refuses an address outside a memory, or misaligned, or one
	// that does not hold what it should.
	CodeBadPointer diagnostics.Code = "wasmpool.bad_pointer"
	// CodeBadType refuses a Go type that guest memory cannot hold.
	CodeBadType diagnostics.Code = "wasmpool.bad_type"
	// CodeNoRoom reports a full memory, arena or block pool.
	CodeNoRoom diagnostics.Code = "wasmpool.no_room"
)

// The codes of a pool's errors and records.
const (
	// CodeBadKernel refuses a contract, or a module that does not keep one.
	CodeBadKernel diagnostics.Code = "wasmpool.bad_kernel"
	// CodeKernelFailed ends a call of a kernel. Its cause says how.
	CodeKernelFailed diagnostics.Code = "wasmpool.kernel_failed"
	// CodeSwitchedOff records the tick from which a kernel is left out.
	CodeSwitchedOff diagnostics.Code = "wasmpool.switched_off"
	// CodeReloaded records the tick from which a new module runs.
	CodeReloaded diagnostics.Code = "wasmpool.reloaded"
	// CodeRefused is a reload that the pool's world did not take as an input.
	CodeRefused diagnostics.Code = "wasmpool.refused"
	// CodeNoModule names a module that a log or a snapshot asks for in vain.
	CodeNoModule diagnostics.Code = "wasmpool.no_module"
)

func closedError(what string) *diagnostics.Record {
	return diagnostics.Error(CodeClosed, "the $what$ is closed", diagnostics.With("what", what))
}
