package circuit

import "github.com/atoll/atoll/diagnostics"

// The codes of this package's errors. Test for one with [errors.Is].
const (
	// CodeCycle refuses wires that lead from a chip back to itself.
	CodeCycle diagnostics.Code = "circuit.cycle"
	// CodeMissingInput refuses an input that has neither a value nor a default.
	CodeMissingInput diagnostics.Code = "circuit.missing_input"
	// CodeSecondWire refuses an input with more than one wire.
	CodeSecondWire diagnostics.Code = "circuit.second_wire"
	// CodePanic reports a panic in a chip.
	CodePanic diagnostics.Code = "circuit.panic"
	// CodeLimit refuses a circuit that is too large or too deep.
	CodeLimit diagnostics.Code = "circuit.limit"
	// CodeMisuse marks a call that breaks this package's rules.
	CodeMisuse diagnostics.Code = "circuit.misuse"
)

// The limits of a circuit.
const (
	// maxChips is the most chips, inputs and nested circuits, at all depths together.
	maxChips = 1 << 20
	// maxSockets is the most inputs of one chip.
	maxSockets = 1 << 16
	// maxDepth is how deeply circuits may nest.
	maxDepth = 64
)

func problem(code diagnostics.Code, circuit, template string, data ...diagnostics.Field) *diagnostics.Record {
	return diagnostics.Error(code, `circuit "$circuit$": `+template, append(data, diagnostics.With("circuit", circuit))...)
}
