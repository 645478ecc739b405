package wasmpool

import (
	"cmp"
	"encoding/hex"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
)

// Module is compiled code, ready to be instantiated. Any goroutine may use it.
type Module struct {
	loader  *Loader
	program *program
	name    string
	closed  atomic.Bool
}

func newModule(l *Loader, p *program, name string) *Module {
	return &Module{loader: l, program: p, name: cmp.Or(name, "module "+hex.EncodeToString(p.hash[:4]))}
}

// Name returns the name of the module's file, or else the start of its hash.
func (m *Module) Name() string { return m.name }

// Hash returns the SHA-256 of the bytes that were loaded, in hex.
func (m *Module) Hash() string { return hex.EncodeToString(m.program.hash[:]) }

// Info describes the module as it was loaded. The result must not be changed.
func (m *Module) Info() *Info { return m.program.info }

// Raw returns wazero's form of the module, with fuel.
func (m *Module) Raw() wazero.CompiledModule { return m.program.compiled }

// Close refuses new instances, and leaves the open ones running. The code is
// freed with the last module and instance of its content. Closing again does
// nothing.
func (m *Module) Close() {
	if !m.closed.Swap(true) {
		m.loader.release(m.program)
	}
}
