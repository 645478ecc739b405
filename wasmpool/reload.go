package wasmpool

import (
	"context"
	"slices"

	"github.com/atoll/atoll/diagnostics"
)

// versions is the modules of a pool. The pool's mutex guards it.
type versions struct {
	latest  *version   // what a pipeline runs, and a kernel starts with
	recent  []*version // those that its world may ask for, oldest first
	changes []*diagnostics.Record

	systems  []string // of the kernels in the world
	send     func(systems []string, hash string) error
	switched change // the last one recorded
}

// A version is a module that the pool's kernels fit.
type version struct {
	module *Module // a handle of its own
	hash   string
	users  int
	// unrecorded is set from a reload until the version first runs.
	unrecorded bool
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
	return &version{module: newModule(m.loader, m.program, m.name), hash: m.Hash(), users: 1}, nil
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
		v.module.Close()
	}
}

// Reload replaces the pool's module, and switches on the kernels that are off.
// It checks the module against the contract of each kernel first: after an
// error, the old one still runs.
//
// For the pool's world the reload is an input, so it is logged, all kernels
// change together in the next tick that starts, and a world that has halted
// refuses it until it is restored. A pipeline stage changes with its next batch.
func (p *Pool) Reload(ctx context.Context, module *Module) error {
	return p.admit(ctx, module, func(next *version) error {
		if p.send != nil {
			if err := p.send(slices.Clone(p.systems), next.hash); err != nil {
				return diagnostics.Error(CodeRefused, "the world takes no reload of $module$",
					diagnostics.With("module", module.Name())).CausedBy(err)
			}
			p.remember(next)
		}
		p.latest.release()
		p.latest, next.unrecorded = next.hold(), true
		return nil
	})
}

// admit checks a module against all kernels, and then calls use under the pool's
// mutex. What use does not hold is released.
func (p *Pool) admit(ctx context.Context, module *Module, use func(*version) error) error {
	next, err := newVersion(module)
	if err != nil {
		return err
	}
	p.vetting.Lock()
	defer p.vetting.Unlock()
	err = vet(ctx, next, p.kernels...)

	p.mu.Lock()
	defer p.mu.Unlock()
	defer next.release()
	switch {
	case err != nil:
		return err
	case p.closed:
		return closedError("pool")
	}
	return use(next)
}

// remember makes v the newest of the recent versions.
func (p *Pool) remember(v *version) {
	p.recent = append(p.recent, v.hold())
	older := slices.IndexFunc(p.recent, func(other *version) bool { return other.hash == v.hash })
	if older == len(p.recent)-1 {
		if older = 0; len(p.recent) <= p.config.KeepModules {
			return
		}
	}
	p.recent[older].release()
	p.recent = slices.Delete(p.recent, older, older+1)
}

// Changes returns the latest records of reloads and of kernels switched off,
// oldest first. Each has the tick from which it holds, unless it was a
// pipeline's, and the "hash" of the module.
func (p *Pool) Changes() []*diagnostics.Record {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.changes)
}

func (v *version) reloadRecord() *diagnostics.Record {
	return diagnostics.Info(CodeReloaded, "$module$ runs from now on",
		diagnostics.With("module", v.module.Name()), diagnostics.With("hash", v.hash))
}

func (p *Pool) record(change *diagnostics.Record) {
	change = change.From("wasmpool")
	if len(p.changes) == maxChanges {
		p.changes = slices.Delete(p.changes, 0, 1)
	}
	p.changes = append(p.changes, change)
	p.config.Actors.Report(change)
}
