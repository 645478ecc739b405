package wasmpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// Pool runs the kernels of one module on worker actors, each with an instance
// and a memory of its own. It serves one world, and any number of pipelines.
// Any goroutine may use it.
type Pool struct {
	config  PoolConfig
	loader  *Loader
	private bool // it owns config.Actors
	workers []*worker
	idle    chan *worker

	// vetting is held while a module is checked against the kernels.
	vetting sync.Mutex
	kernels []*kernel // changed under both mutexes

	mu     sync.Mutex
	closed bool
	versions
}

// NewPool starts the workers for a module. The pool holds on to the module's
// code, so the caller may close the module at any time.
func NewPool(ctx context.Context, module *Module, config PoolConfig) (*Pool, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	first, err := newVersion(module)
	if err != nil {
		return nil, err
	}
	p := &Pool{config: config.withDefaults(), loader: module.loader, private: config.Actors == nil}
	p.latest, p.idle = first, make(chan *worker, p.config.Workers)
	if err := p.hire(); err != nil {
		return nil, errors.Join(err, p.Close(ctx))
	}
	return p, nil
}

func (p *Pool) hire() (err error) {
	if p.private {
		if p.config.Actors, err = actors.NewSystem(actors.Config{}); err != nil {
			p.private = false
			return err
		}
	}
	for i := range p.config.Workers {
		w := &worker{pool: p}
		if w.actor, err = actors.Spawn(p.config.Actors, fmt.Sprint("wasm worker ", i), func() *worker { return w }); err != nil {
			return err
		}
		p.workers = append(p.workers, w)
		link := actors.LinkConfig{Name: "work", Capacity: 8, WhenFull: actors.Reject, Fork: true}
		if w.link, err = actors.Connect(w.actor, (*worker).wake, link); err != nil {
			return err
		}
		p.idle <- w
	}
	return nil
}

// PoolStats describes a pool at one moment.
type PoolStats struct {
	Workers []WorkerStats
	// SwitchedOff names the kernels that a fault has switched off, with no reload
	// since. A reload or a restore shows once the next tick has run.
	SwitchedOff []string
}

// WorkerStats are the counters of one worker.
type WorkerStats struct {
	Spans     uint64 // begun; in a [SharedPool], calls
	Instances uint64 // made: the first, and one after each fault or change of module
}

// Stats describes the pool. It waits for no guest.
func (p *Pool) Stats() PoolStats {
	var stats PoolStats
	for _, w := range p.workers {
		stats.Workers = append(stats.Workers, WorkerStats{w.spans.Load(), w.instances.Load()})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range p.kernels {
		if k.offIn == cmp.Or(k.running, p.latest) {
			stats.SwitchedOff = append(stats.SwitchedOff, k.name)
		}
	}
	return stats
}

// Close fails the calls in progress and all later ones, frees the instances and
// stops the workers. It waits for them until ctx ends. Closing again waits again.
// A ctx that has ended already counts as a tenth of a second.
func (p *Pool) Close(ctx context.Context) error {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	p.mu.Lock()
	if !p.closed {
		p.closed = true
		p.latest.release()
		for _, v := range p.recent {
			v.release()
		}
		for _, k := range p.kernels {
			k.first.release()
			k.running.release()
		}
	}
	var instances []*Instance
	for _, w := range p.workers {
		if w.guest != nil {
			instances = append(instances, w.guest.Instance)
		}
	}
	p.mu.Unlock()
	var errs []error
	for _, instance := range instances {
		errs = append(errs, instance.Close(ctx))
	}
	for _, w := range p.workers {
		errs = append(errs, w.actor.Close(ctx))
	}
	if p.private {
		errs = append(errs, p.config.Actors.Close(ctx))
	}
	return errors.Join(errs...)
}

// run does a job on the caller's goroutine, in the place of one worker, and on
// as many others as are idle and have a span to take.
func (p *Pool) run(ctx context.Context, j *job) error {
	var lead *worker
	select {
	case lead = <-p.idle:
	default:
		select {
		case lead = <-p.idle:
		case <-ctx.Done():
			return diagnostics.Error(CodeCanceled, "gave up waiting for a worker").CausedBy(context.Cause(ctx))
		}
	}
	for j.helpers = j.helpers[:0]; len(j.helpers) < len(j.call.Spans)-1; {
		w := p.idleWorker()
		if w == nil {
			break
		}
		j.helpers = append(j.helpers, w)
		w.offer(ctx, j)
	}
	lead.work(j)
	for _, w := range j.helpers {
		w.retract(j)
	}
	j.helping.Wait()
	for _, w := range j.helpers {
		p.idle <- w
	}
	p.idle <- lead
	return j.failure
}

func (p *Pool) idleWorker() *worker {
	select {
	case w := <-p.idle:
		return w
	default:
		return nil
	}
}
