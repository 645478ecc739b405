package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/suggest"
)

// abortGrace is how long an overdue Close waits for its abort. Its caller may well
// close the actor system next, which would lose what is not yet a dead letter.
const abortGrace = 100 * time.Millisecond

// Pipeline is a graph of stages, which runs once. Building one returns no
// errors: [Pipeline.Start] reports the first mistake.
type Pipeline struct {
	system *actors.System
	name   string
	config Config

	// life ends on an abort, and feeding when the sources are to stop.
	life, feeding       context.Context
	endLife, endFeeding context.CancelCauseFunc
	aborted, stopping   atomic.Bool   // the same, cheap enough for each message
	fed                 chan struct{} // closed when the sources have ended
	done                chan struct{}

	mu      sync.Mutex // held while starting
	started bool
	stages  []*stage // each after its inputs
	actors  []actors.Actor
	gate    *actors.Ref[*gate]
	mistake error
	unused  []func() // what a pipeline that never runs must still do

	failure atomic.Pointer[error] // the first

	burying    sync.Mutex
	deadLetter func(DeadLetter) error
}

// New returns an empty pipeline, whose actors will live in the system.
func New(system *actors.System, name string, config Config) *Pipeline {
	p := &Pipeline{system: system, name: name, config: config.withDefaults(), mistake: config.Validate()}
	p.fed, p.done = make(chan struct{}), make(chan struct{})
	p.life, p.endLife = context.WithCancelCause(context.Background())
	p.feeding, p.endFeeding = context.WithCancelCause(p.life)
	return p
}

// Name returns the name given to [New].
func (p *Pipeline) Name() string { return p.name }

// Run starts the pipeline and waits until its sources have ended and every
// message is handled. If ctx ends first or a source fails, Run drains the
// pipeline within [Config.DrainTimeout]. A drain that succeeds is no error.
func (p *Pipeline) Run(ctx context.Context) error {
	if err := p.Start(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-p.feeding.Done():
	}
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.config.DrainTimeout)
	defer cancel()
	return p.Close(deadline)
}

// Start checks the pipeline, spawns its actors and starts its sources.
func (p *Pipeline) Start() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started {
		return p.problem(CodeMisuse, "has started or ended already; a pipeline runs once")
	}
	p.started = true
	err := cmp.Or(p.mistake, p.check())
	// Receivers come before their senders, which is also how a system closes.
	for _, s := range slices.Backward(p.stages) {
		if err == nil {
			err = s.build()
		}
	}
	if err == nil {
		err = p.spawnGate()
	}
	if err != nil {
		p.abort(err)
	}
	go p.await(err == nil)
	return err
}

func (p *Pipeline) hasStarted() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.started
}

func (p *Pipeline) check() error {
	if p.system == nil || len(p.stages) == 0 {
		return p.problem(CodeMisuse, "needs an actor system, a source and a sink")
	}
	var names []string
	for _, s := range p.stages {
		if err := s.check(); err != nil {
			return err
		}
		names = append(names, s.name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.config.Stages)) {
		if !slices.Contains(names, name) {
			return diagnostics.BadSetting("stages."+name, "no stage has this name; the nearest is "+suggest.Nearest(name, names))
		}
	}
	return nil
}

// await runs the pipeline's life. An actor ends itself when its links have
// drained, so the end of the sources travels down to the sinks.
func (p *Pipeline) await(built bool) {
	var sources sync.WaitGroup
	for _, s := range p.stages {
		if built && s.produce != nil {
			sources.Go(s.produce)
		}
	}
	go func() {
		sources.Wait()
		close(p.fed)
	}()
	for _, actor := range slices.Backward(p.actors) {
		if !built {
			_ = actor.Close(context.Background()) // It fails only when the context ends.
		}
		<-actor.Done()
	}
	p.stopSources(nil)
	<-p.fed
	if built {
		_ = p.gate.Close(context.Background())
	} else {
		for _, release := range p.unused {
			_ = protect(func() error { release(); return nil }) // The pipeline has ended either way.
		}
	}
	p.endLife(nil)
	close(p.done)
}

// Close drains the pipeline: it stops the sources, and waits until every message
// that they gave is handled and every open batch and window is sent on. It
// returns [Pipeline.Err].
//
// If ctx ends first, Close aborts the pipeline and returns an error with
// [CodeStuck] that names the stages at work. Their context is cancelled, and
// what is left becomes dead letters, as soon as their functions return. Close
// waits a tenth of a second more for that; [Pipeline.Done] says when it is over.
func (p *Pipeline) Close(ctx context.Context) error {
	p.mu.Lock()
	if !p.started {
		p.started = true
		go p.await(false)
	}
	p.mu.Unlock()
	p.stopSources(nil)
	select {
	case <-p.done:
	case <-ctx.Done():
	}
	select {
	case <-p.done:
		return p.Err()
	default:
	}
	stuck := p.problem(CodeStuck, `did not drain in time: it waits for "$stages$"`,
		diagnostics.With("stages", strings.Join(p.stuck(), `", "`))).CausedBy(context.Cause(ctx))
	p.abort(stuck)
	select {
	case <-p.done:
	case <-time.After(abortGrace):
	}
	return stuck
}

// stuck names the stages that are in a user's function, or else the first one
// that has not ended.
func (p *Pipeline) stuck() []string {
	var names []string
	for _, s := range p.stages {
		if slices.ContainsFunc(s.workers, (*activity).working) {
			names = append(names, s.name)
		}
	}
	if first := slices.IndexFunc(p.stages, func(s *stage) bool { return !s.ended.Load() }); names == nil && first >= 0 {
		names = append(names, p.stages[first].name)
	}
	return names
}

// Done returns a channel that is closed when the pipeline has ended, and none
// of the functions given to it runs any more.
func (p *Pipeline) Done() <-chan struct{} { return p.done }

// Err returns the first failure of the pipeline itself: a mistake in building
// it, a failed source or an abort. Dead letters are not failures.
func (p *Pipeline) Err() error {
	if err := p.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (p *Pipeline) stopSources(cause error) {
	p.endFeeding(cause)
	p.stopping.Store(true)
}

// fail stops the sources, and lets the rest drain.
func (p *Pipeline) fail(err error) {
	if p.failure.CompareAndSwap(nil, &err) && p.system != nil {
		p.system.Report(p.problem(CodeFailed, "failed").CausedBy(err))
	}
	p.stopSources(err)
}

// abort turns every message that is not yet handled into a dead letter.
func (p *Pipeline) abort(err error) {
	p.fail(err)
	p.endLife(err)
	p.aborted.Store(true)
}

func (p *Pipeline) problem(code diagnostics.Code, template string, data ...diagnostics.Field) *diagnostics.Record {
	return diagnostics.Error(code, `pipeline "$pipeline$" `+template, append(data, diagnostics.With("pipeline", p.name))...).From(p.name)
}
