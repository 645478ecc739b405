package wasmpool

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// SharedPoolConfig sets up a [SharedPool]. The zero value works.
type SharedPoolConfig struct {
	// Workers is how many calls run at once. Each worker takes one of the memory's
	// stacks. Default: one for each CPU, and at most [SharedConfig.Stacks].
	Workers int `toml:"workers"`
	// Actors is the system that the workers live in, and that gets the records of
	// their faults. Close the pool before it. Default: a private one.
	Actors *actors.System `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c SharedPoolConfig) Validate() error { return checkSetting("workers", c.Workers, maxWorkers) }

// SharedPool runs the functions of one module on worker actors whose instances
// all live in one [SharedMemory], each with its own stack. Its results depend on
// timing, so it has no kernels. Any goroutine may use it.
type SharedPool struct {
	pool   *Pool // for its workers; it is never reloaded
	shared *SharedMemory
}

// NewSharedPool starts the workers and makes their instances. The pool holds on
// to the module's code, so the caller may close the module at any time. The
// memory stays the caller's, to be closed after the pool.
func NewSharedPool(ctx context.Context, module *Module, shared *SharedMemory, config SharedPoolConfig) (*SharedPool, error) {
	if shared == nil {
		return nil, diagnostics.Error(CodeBadImport, "a shared pool needs a shared memory")
	}
	workers := cmp.Or(config.Workers, min(runtime.GOMAXPROCS(0), cap(shared.stacks), maxWorkers))
	pool, err := NewPool(ctx, module, PoolConfig{Workers: workers, Actors: config.Actors})
	if err != nil {
		return nil, err
	}
	for _, w := range pool.workers {
		if err := w.join(ctx, shared); err != nil {
			return nil, errors.Join(err, pool.Close(context.WithoutCancel(ctx)))
		}
	}
	return &SharedPool{pool, shared}, nil
}

// Call waits for an idle worker, and runs an export on it as [Func.Call] does.
// To keep several workers busy, call from as many goroutines. Waiting costs the
// guest fuel, so one that serves a queue until ctx ends needs [Unlimited].
//
// A call that fails in the guest leaves the shared memory as it is at that
// moment, and its worker gets a new instance for the next. A trap or spent fuel
// also goes to the diagnostics bus. The other workers run on.
func (p *SharedPool) Call(ctx context.Context, function string, budget int64, stack []uint64) error {
	var w *worker
	select {
	case w = <-p.pool.idle:
	case <-ctx.Done():
		return diagnostics.Error(CodeCanceled, "gave up waiting for a worker").CausedBy(context.Cause(ctx))
	}
	defer func() { p.pool.idle <- w }()
	// The guest watches ctx, and the answer says where it stopped. The stack is a
	// copy because an actor that is aborted may outlast the wait for it.
	call := sharedCall{ctx, p.shared, function, budget, slices.Clone(stack)}
	results, err := actors.Ask(context.WithoutCancel(ctx), w.actor, (*worker).callShared, call)
	if record, ok := errors.AsType[*diagnostics.Record](err); ok && record.Code == actors.CodeStopped {
		return closedError("pool").CausedBy(err)
	}
	copy(stack, results)
	return err
}

// Stats describes the pool. It waits for no guest.
func (p *SharedPool) Stats() PoolStats { return p.pool.Stats() }

// Close fails the calls in progress, also of guests that wait, and all later
// ones. It frees the instances and their stacks and stops the workers, and waits
// for them until ctx ends. Closing again waits again.
func (p *SharedPool) Close(ctx context.Context) error { return p.pool.Close(ctx) }

type sharedCall struct {
	ctx      context.Context
	shared   *SharedMemory
	function string
	budget   int64
	stack    []uint64
}

func (w *worker) callShared(actor *actors.Context, call sharedCall) ([]uint64, error) {
	ctx, cancel := context.WithCancel(call.ctx)
	defer cancel()
	defer context.AfterFunc(actor, cancel)()
	if w.guest == nil {
		if err := w.join(ctx, call.shared); err != nil {
			return nil, err
		}
	}
	function, err := w.guest.Func(call.function)
	if err != nil {
		return nil, err
	}
	w.spans.Add(1)
	if err = function.Call(ctx, call.budget, call.stack); err == nil {
		return call.stack, nil
	}
	if w.guest.Err() != nil { // A call that was refused has done no harm.
		w.dismiss()
	}
	if record, ok := errors.AsType[*diagnostics.Record](err); ok && isFault(record) {
		actor.Report(record)
	}
	return nil, err
}

// join gives the worker an instance in a shared memory.
func (w *worker) join(ctx context.Context, shared *SharedMemory) error {
	instance, err := w.pool.latest.module.Instantiate(ctx, InstanceConfig{Shared: shared})
	if err != nil {
		return err
	}
	w.instances.Add(1)
	if open := w.set(&guest{Instance: instance}); !open {
		w.dismiss()
		return closedError("pool")
	}
	return nil
}
