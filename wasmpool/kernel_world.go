package wasmpool

// The exported methods here make a kernel an ecs.ReloadableKernel and an
// ecs.ForgetfulKernel.

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/atoll/atoll/diagnostics"
)

// Join starts the kernel afresh in a world, with the pool's latest module.
func (k *kernel) Join(system string, send func(systems []string, hash string) error) {
	p := k.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	if p.send = send; !slices.Contains(p.systems, system) {
		p.systems = append(p.systems, system)
	}
	k.first.release()
	k.first = p.latest.hold()
	k.set(k.first, false)
}

// Switch has the kernel run the module with that hash from a tick on, or be off.
func (k *kernel) Switch(ctx context.Context, tick uint64, hash string, off bool) error {
	p := k.pool
	return k.withVersion(ctx, hash, func(v *version) {
		k.set(v, off)
		if this := (change{tick, hash}); off {
			p.record(k.offRecord(v).At(tick))
		} else if p.switched != this { // once for all kernels
			p.switched = this
			p.record(v.reloadRecord().At(tick))
		}
	})
}

// Status returns the hash of the module that the
// kernel runs, or nothing if that is its first and it is not switched off.
func (k *kernel) Status() (hash string, off bool) {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	if off = k.running != nil && k.offIn == k.running; off || k.running != k.first {
		hash = k.running.hash
	}
	return hash, off
}

// Resume goes back to a status, or if its module is
// not at hand warns and goes on, switched on, with the one that it has.
func (k *kernel) Resume(ctx context.Context, hash string, off bool) error {
	err := k.withVersion(ctx, hash, func(v *version) { k.set(v, off) })
	p := k.pool
	if p.config.Fetch != nil || !errors.Is(err, CodeNoModule) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	k.offIn = nil
	p.config.Actors.Report(diagnostics.Warn(CodeNoModule, `kernel "$kernel$" was saved with the module $hash$, and goes on with $module$`,
		diagnostics.With("kernel", k.name), diagnostics.With("hash", hash), diagnostics.With("module", k.running.module.Name())).From("wasmpool"))
	return nil
}

// Forget has the next call run a span in a new instance.
func (k *kernel) Forget(span int) {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	k.freshAt = span
}

// change is a reload as a world sees it.
type change struct {
	tick uint64
	hash string
}

func (k *kernel) set(v *version, off bool) {
	old := k.running
	k.running, k.offIn = v.hold(), nil
	old.release()
	if off {
		k.offIn = v
	}
}

// withVersion finds the version with a hash, or the kernel's first for none, and
// calls use under the pool's mutex.
func (k *kernel) withVersion(ctx context.Context, hash string, use func(*version)) error {
	p := k.pool
	if found, err := k.withKnownVersion(hash, use); found || err != nil {
		return err
	}
	module, err := p.find(ctx, hash)
	if err != nil {
		return diagnostics.Error(CodeNoModule, `kernel "$kernel$" needs the module with the SHA-256 $hash$`,
			diagnostics.With("kernel", k.name), diagnostics.With("hash", hash)).CausedBy(err)
	}
	defer module.Close()
	return p.admit(ctx, module, func(v *version) error {
		p.remember(v)
		use(v)
		return nil
	})
}

func (k *kernel) withKnownVersion(hash string, use func(*version)) (found bool, err error) {
	p := k.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false, closedError("pool")
	}
	v := k.running
	if i := slices.IndexFunc(p.recent, func(v *version) bool { return v.hash == hash }); hash == "" || hash == k.first.hash {
		v = k.first
	} else if i >= 0 {
		v = p.recent[i]
	} else if hash != v.hash {
		return false, nil
	}
	use(v)
	return true, nil
}

// find opens a module that the pool does not hold.
func (p *Pool) find(ctx context.Context, hash string) (*Module, error) {
	// The hash comes from a file, and Fetch may well make a path of it.
	digest, err := hex.DecodeString(hash)
	if err != nil || len(digest) != sha256.Size {
		return nil, errors.New("that is no SHA-256")
	}
	if module := p.loader.reopen([sha256.Size]byte(digest)); module != nil {
		return module, nil
	}
	if p.config.Fetch == nil {
		return nil, errors.New("it is not loaded; load it first, or set PoolConfig.Fetch")
	}
	binary, err := p.config.Fetch(ctx, hash)
	if err != nil {
		return nil, err
	}
	module, err := p.loader.Load(ctx, binary)
	if err == nil && module.Hash() != hash {
		module.Close()
		return nil, errors.New("what was fetched has the SHA-256 " + module.Hash())
	}
	return module, err
}
