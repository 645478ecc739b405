package wasmpool

import "fmt"

const (
	MaxMemoryBytes = maxMemoryBytes
	MaxCallDepth   = maxCallDepth
	MaxLogLine     = maxLogLine
	MaxOpenFiles   = maxOpenFiles
	MaxWorkers     = maxWorkers
	MaxPorts       = maxPorts
)

func (m *Module) Loader() *Loader   { return m.loader }
func (i *Instance) Module() *Module { return i.module }
func (q *Queue) Cap() int           { return len(q.cells) }

// Types returns the numbers that stand for a function's parameters and results.
func (e Extern) Types() string { return fmt.Sprintf("%d %d", e.signature.params, e.signature.results) }

type Kernel = kernel
