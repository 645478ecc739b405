package wasmpool

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/atoll/atoll/diagnostics"
)

// logPrice is the fuel that a line costs, whether or not a hook takes it.
const logPrice = 1024

// Hooks serve the imports that every guest has:
//
//	atoll.time() -> f64                  seconds
//	atoll.log(level, pointer, length)    0 ok, 1 info, 2 warn, 3 error; UTF-8
//	atoll.panic(pointer, length)         ends the call
//	env.abort(text, file, line, column)  the same, as AssemblyScript calls it
//
// An [Import] of the same name replaces one. Hooks run on the goroutine of the
// call, so those of different instances may overlap. Any may be nil.
type Hooks struct {
	// Time answers atoll.time. Default: always 0, so that runs repeat.
	Time func(caller *Instance) (seconds float64)
	// Log takes what a guest logs, and each line that it prints through WASI.
	// Default: they are dropped.
	Log func(line *diagnostics.Record)
	// Panic is told of a guest's panic, before the call ends with it as its cause.
	Panic func(caller *Instance, message *diagnostics.Record)
}

type guestText struct{ Pointer, Length uint32 }

var builtinImports = []Import{
	NewImport("atoll", "time", func(i *Instance, _ struct{}) (float64, error) {
		if hook := i.hooks().Time; hook != nil {
			return hook(i), nil
		}
		return 0, nil
	}),
	NewImport("atoll", "log", func(i *Instance, p struct{ Level, Pointer, Length uint32 }) (struct{}, error) {
		text, err := i.memory.Bytes(p.Pointer, p.Length)
		if err == nil {
			i.Spend(logPrice)
			i.logLine(diagnostics.Level(min(p.Level, uint32(diagnostics.LevelError))), text)
		}
		return struct{}{}, err
	}),
	NewImport("atoll", "panic", func(i *Instance, p guestText) (struct{}, error) {
		text, err := i.memory.Bytes(p.Pointer, p.Length)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, i.panicked(text)
	}),
	NewImport("env", "abort", func(i *Instance, p struct{ Text, File, Line, Column uint32 }) (struct{}, error) {
		return struct{}{}, i.panicked(fmt.Appendf(nil, "%s at %s:%d:%d", scriptString(i.memory, p.Text), scriptString(i.memory, p.File), p.Line, p.Column))
	}),
}

func (i *Instance) hooks() *Hooks { return &i.module.loader.config.Hooks }

func (i *Instance) logLine(level diagnostics.Level, text []byte) {
	if hook := i.hooks().Log; hook != nil {
		line := diagnostics.Info(CodeGuestLog, "$text$", diagnostics.With("text", guestMessage(text))).From(i.name)
		line.Level = level
		hook(line)
	}
}

func (i *Instance) panicked(text []byte) error {
	message := diagnostics.Error(CodeGuestPanic, "panic: $text$", diagnostics.With("text", guestMessage(text))).From(i.name)
	if hook := i.hooks().Panic; hook != nil {
		hook(i, message)
	}
	return message
}

func guestMessage(text []byte) string {
	return strings.ToValidUTF8(string(text[:min(len(text), maxLogLine)]), "\ufffd")
}

// scriptString reads a string of AssemblyScript's: UTF-16, after its length in
// bytes. One that is null or out of bounds reads as a question mark.
func scriptString(m *Memory, pointer uint32) string {
	header, err := m.Bytes(pointer-4, 4)
	if err != nil {
		return "?"
	}
	text, err := m.Bytes(pointer, min(binary.LittleEndian.Uint32(header), maxLogLine))
	if err != nil {
		return "?"
	}
	units := make([]uint16, len(text)/2)
	for n := range units {
		units[n] = binary.LittleEndian.Uint16(text[2*n:])
	}
	return string(utf16.Decode(units))
}
