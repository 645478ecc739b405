package atoll

import "github.com/atoll/atoll/diagnostics"

// The codes of the records that an [Engine] returns or reports. Test for one
// with [errors.Is].
const (
	// CodeClosed refuses any use of an engine once Close has been called.
	CodeClosed diagnostics.Code = "atoll.closed"
	// CodeBusy refuses a Step or Run while another is under way.
	CodeBusy diagnostics.Code = "atoll.busy"
	// CodeNested ends a wait for the world from inside a system or a View, or
	// from an actor that the engine is waiting for.
	CodeNested diagnostics.Code = "atoll.nested"
	// CodeStuck names the systems of a tick that does not end.
	CodeStuck diagnostics.Code = "atoll.stuck"
	// CodeInputsLost counts the accepted inputs that no tick will see.
	CodeInputsLost diagnostics.Code = "atoll.inputs_lost"
	// CodeJournal is a store or a recording that cannot be written or read, or a
	// call that the journal rules out.
	CodeJournal diagnostics.Code = "atoll.journal"
	// CodeLocked is a directory that another engine has open.
	CodeLocked diagnostics.Code = "atoll.locked"
	// CodeLog is a log that is damaged, has a gap, is of a newer format or does
	// not fit the world.
	CodeLog diagnostics.Code = "atoll.log"
	// CodeDiverged names the first tick at which a replay and its log disagree.
	CodeDiverged diagnostics.Code = "atoll.diverged"
	// CodeRestarted is reported when a tick that failed is tried again.
	CodeRestarted diagnostics.Code = "atoll.restarted"
	// CodeSetAside is an input that was not applied, because it fails its tick.
	CodeSetAside diagnostics.Code = "atoll.set_aside"
	// CodeUnproven ends a [Verify] whose world never outgrew one range, so that no
	// shard count could have made a difference.
	CodeUnproven diagnostics.Code = "atoll.unproven"
)

// failure makes an error record whose template may use $engine$.
func (e *Engine) failure(code diagnostics.Code, template string, data ...diagnostics.Field) *diagnostics.Record {
	return diagnostics.Error(code, template, append(data, diagnostics.With("engine", e.config.Name))...).From(e.config.Name)
}

func (e *Engine) warning(code diagnostics.Code, template string, data ...diagnostics.Field) *diagnostics.Record {
	return diagnostics.Warn(code, template, append(data, diagnostics.With("engine", e.config.Name))...).From(e.config.Name)
}

func (e *Engine) errClosed() error {
	return e.failure(CodeClosed, `engine "$engine$" is closed`)
}

func (e *Engine) errBusy() error {
	if e.closing.Err() != nil {
		return e.errClosed()
	}
	return e.failure(CodeBusy,
		`engine "$engine$" is already in Step or Run; to step a running engine, pause its clock and call the clock's Step`)
}

func (e *Engine) errNested() error {
	return e.failure(CodeNested,
		`a system, a View or an actor is waiting for engine "$engine$", which may be waiting for it; make the call from another goroutine`)
}
