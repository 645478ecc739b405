package wasmpool

import (
	"context"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// MaxChanges is how many records [Pool.Changes] keeps.
const MaxChanges = 1024

// versions is which module a pool runs. The pool's mutex guards it.
type versions struct {
	latest  *version
	ticking *version     // what the world's kernels run during tick; nil before the first
	tick    uint64       // 0 once it has failed
	opener  *layout.Call // the first call of tick; if it comes again, so does the tick
	changes []*diagnostics.Record
}

// A version is a module from one reload to the next.
type version struct {
	module *Module // a handle of its own
	users  int
	// reloaded is set for all but a pool's first, and recorded once it has run.
	reloaded, recorded bool
}

func newVersion(m *Module) (*version, error) {
	if m == nil {
		return nil, diagnostics.Error(CodeBadModule, "a pool needs a module")
	}
	m.loader.mu.Lock()
	defer m.loader.mu.Unlock()
	if m.closed.Load() {
		return nil, closedError("module")
	}
	m.program.holders++
	return &version{module: newModule(m.loader, m.program, m.name), users: 1}, nil
}

func (v *version) hold() *version {
	v.users++
	return v
}

func (v *version) release() {
	if v == nil {
		return
	}
	if v.users--; v.users == 0 {
		_ = v.module.Close(context.Background()) // It never fails.
	}
}

// Reload replaces the pool's module, and switches on the kernels that are off.
// It checks the module against the contract of each kernel first: after an
// error, the old one still runs.
//
// All kernels change together, in the first tick that has not run one of them
// yet, and a pipeline stage with its next batch. Nothing waits for the other. To
// have a replay of a world's inputs reload in the same tick, make the module an
// input, and call Reload from its system.
func (p *Pool) Reload(ctx context.Context, module *Module) error {
	next, err := newVersion(module)
	if err != nil {
		return err
	}
	next.reloaded = true
	p.vetting.Lock()
	defer p.vetting.Unlock()
	err = vet(ctx, next, p.kernels...)

	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil && p.closed {
		err = closedError("pool")
	}
	if err != nil {
		next.release()
		return err
	}
	p.latest.release()
	p.latest = next
	return nil
}

// Changes returns the latest records of reloads and of kernels switched off,
// oldest first. Each has the tick from which it holds, unless it was a
// pipeline's, and the "hash" of the module.
func (p *Pool) Changes() []*diagnostics.Record {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.changes)
}

// versionFor returns the version for a call, which must release it.
func (p *Pool) versionFor(call *layout.Call) *version {
	v, tick := p.latest, call.Tick
	if tick == 0 {
		if v.reloaded && !v.recorded {
			v.recorded = true
			p.record(v.reloadRecord())
		}
		return v.hold()
	}
	if tick == p.tick && call != p.opener {
		return p.ticking.hold()
	}
	if p.tick, p.opener = tick, call; p.ticking != v {
		p.ticking.release()
		p.ticking = v.hold()
		if v.reloaded {
			v.recorded = true
			p.record(v.reloadRecord().At(tick))
		}
	}
	return v.hold()
}

func (v *version) reloadRecord() *diagnostics.Record {
	return diagnostics.Info(CodeReloaded, "$module$ runs from now on",
		diagnostics.With("module", v.module.Name()), diagnostics.With("hash", v.module.Hash()))
}

func (p *Pool) record(change *diagnostics.Record) {
	change = change.From("wasmpool")
	if len(p.changes) == MaxChanges {
		p.changes = slices.Delete(p.changes, 0, 1)
	}
	p.changes = append(p.changes, change)
	p.config.Actors.Report(change)
}
