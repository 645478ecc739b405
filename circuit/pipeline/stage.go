package pipeline

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// traits is what sets a kind of stage apart.
type traits struct {
	cheap  bool // never waits, so it may run on its sender's actor
	waits  bool // may wait for each message, so workers get them one by one
	serial bool // has one worker
	source bool
	sink   bool
}

// stage is a stage without its types.
type stage struct {
	traits
	pipeline *Pipeline
	name     string
	config   StageConfig
	inputs   []*stage
	readers  int
	build    func() error

	// Set by build.
	fused   bool
	workers []*activity
	links   []func() actors.LinkStats
	produce func()        // a source's goroutine
	sent    func() uint64 // a source's count

	ended                        atomic.Bool
	in, out, dead, retries, late atomic.Uint64
	held, dealt                  atomic.Int64
}

func (p *Pipeline) addStage(name string, kind traits, inputs []*stage) *stage {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started {
		panic(p.problem(CodeMisuse, `has started, so stage "$stage$" cannot be added`, diagnostics.With("stage", name)))
	}
	s := &stage{traits: kind, pipeline: p, name: name, config: p.config.stage(name), inputs: inputs}
	for _, input := range inputs {
		if input.pipeline != p {
			p.note(s.problem(CodeMisuse, "reads streams of two pipelines"))
			return s
		}
		input.readers++
	}
	switch {
	case len(p.stages) == maxStages:
		p.note(p.problem(CodeLimit, "has more than $limit$ stages", diagnostics.With("limit", maxStages)))
		return s
	case slices.ContainsFunc(p.stages, func(other *stage) bool { return other.name == name }):
		p.note(s.problem(CodeMisuse, "has the name of another"))
	}
	p.stages = append(p.stages, s)
	return s
}

// note keeps the first mistake for Start.
func (p *Pipeline) note(mistake error) {
	if p.mistake == nil {
		p.mistake = mistake
	}
}

// newStage adds a stage whose workers each run what operate makes for them.
func newStage[In, Out any](stream Stream[In], name string, kind traits, operate func(*worker[In, Out]) operator) *outlet[Out] {
	in := stream.wires()
	inputs := make([]*stage, len(in.feeds))
	for i, f := range in.feeds {
		inputs[i] = f.from
	}
	out := &outlet[Out]{stage: inputs[0].pipeline.addStage(name, kind, inputs)}
	out.stage.build = func() error { return build(in, out, operate) }
	return out
}

func build[In, Out any](in wires[In], out *outlet[Out], operate func(*worker[In, Out]) operator) error {
	s := out.stage
	switch {
	case s.config.Workers > 1 && in.hash != nil:
		return spreadByKey(in, out, operate)
	case s.config.Workers > 1:
		return spreadInOrder(in, out, operate)
	}
	w := newWorker(s, operate, out.push, out.close)
	if s.fused = s.fuses(); s.fused {
		in.feeds[0].attach(receiver[In]{push: w.handle, close: w.finish})
		return nil
	}
	return w.spawn(s.name, in.feeds)
}

// fuses reports whether the stage runs on the actor of the one before it.
func (s *stage) fuses() bool {
	if !s.cheap || s.config.Unfused || len(s.inputs) != 1 {
		return false
	}
	input := s.inputs[0]
	return !input.source && !input.config.Unfused && input.readers == 1 && input.config.Workers == 1
}

func (s *stage) check() error {
	switch {
	case s.readers == 0 && !s.sink:
		return s.problem(CodeMisuse, "has no reader; end each branch in a sink")
	case s.serial && s.config.Workers > 1:
		return diagnostics.BadSetting("stages."+s.name+".workers", "must be 1 for this kind of stage")
	}
	return nil
}

// hold counts n more pieces of state, unless that passes the limit.
func (s *stage) hold(n int) error {
	if s.held.Add(int64(n)) > int64(s.config.MaxHeld) {
		s.held.Add(int64(-n))
		return s.overLimit()
	}
	return nil
}

func (s *stage) overLimit() error {
	return Permanent(diagnostics.Error(CodeLimit, "the stage is at its max_held of $limit$", diagnostics.With("limit", s.config.MaxHeld)))
}

// attemptContext returns the context of one attempt.
func (s *stage) attemptContext() (context.Context, context.CancelFunc) {
	if s.config.Timeout == 0 {
		return s.pipeline.life, func() {}
	}
	return context.WithTimeout(s.pipeline.life, s.config.Timeout)
}

func (s *stage) problem(code diagnostics.Code, template string, data ...diagnostics.Field) *diagnostics.Record {
	return diagnostics.Error(code, `stage "$stage$" `+template, append(data, diagnostics.With("stage", s.name))...).From(s.pipeline.name + "/" + s.name)
}
