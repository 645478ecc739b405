package pipeline

import (
	"context"
	"errors"

	"github.com/atoll/atoll/diagnostics"
)

// DeadLetter is a message that will reach no sink.
type DeadLetter struct {
	// Stage is where the message ended.
	Stage string
	// Message is the value that the stage was given.
	Message any
	// Cause has [CodeFailed] or [CodeAborted], and the stage's own error among
	// its causes. [diagnostics.Trace] lists them.
	Cause *diagnostics.Record
}

// OnDeadLetter sets what takes the dead letters. Call it before Start. Without
// it, they go to the system's diagnostics, which keep the latest only.
//
// Calls never overlap, and hold up the stage that failed. An error aborts the
// pipeline, and that message is never acknowledged.
func (p *Pipeline) OnDeadLetter(take func(DeadLetter) error) { p.deadLetter = take }

// Permanent marks an error that no retry would mend. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanentError{err}
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// catch, when deferred, turns a panic into a permanent error.
func catch(err *error) {
	if value := recover(); value != nil {
		*err = permanentError{diagnostics.Recovered(value)}
	}
}

func protect(f func() error) (err error) {
	defer catch(&err)
	return f()
}

// wrapper is a message of this package's own, around the user's.
type wrapper interface{ unwrap() any }

// bury ends a message as a dead letter.
func bury[T any](s *stage, m message[T], cause *diagnostics.Record) {
	s.dead.Add(1)
	letter := DeadLetter{s.name, m.value, cause}
	if w, ok := letter.Message.(wrapper); ok {
		letter.Message = w.unwrap()
	}
	p := s.pipeline
	if p.deadLetter != nil {
		err := protect(func() error {
			p.burying.Lock()
			defer p.burying.Unlock()
			return p.deadLetter(letter)
		})
		if err == nil {
			m.ticket.fail(cause)
			return
		}
		p.abort(p.problem(CodeAborted, "cannot keep a dead letter").CausedBy(err))
	}
	p.system.Report(diagnostics.Warn(cause.Code, "dead letter", diagnostics.With("message", letter.Message)).From(cause.Source).CausedBy(cause))
	if p.deadLetter == nil {
		m.ticket.fail(cause)
	}
}

// abandon buries messages that an abort or a stopped actor has overtaken.
func abandon[T any](s *stage, messages []message[T], err error) {
	if abort := context.Cause(s.pipeline.life); abort != nil && !errors.Is(err, abort) {
		err = errors.Join(abort, err)
	}
	cause := s.problem(CodeAborted, "gave the message up").CausedBy(err)
	for _, m := range messages {
		bury(s, m, cause)
	}
}
