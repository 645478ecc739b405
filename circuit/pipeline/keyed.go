package pipeline

import (
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
)

// State is what a [Keyed] stage remembers of one key.
type State[S any] struct {
	// Value starts as zero. A change to it is undone if the message fails, but
	// not one to what it points to.
	Value  S
	forget bool
}

// Forget drops the key once this message is handled.
func (s *State[S]) Forget() { s.forget = true }

// Keyed is [Map] with a state for each key. It keeps order per key, as after
// [ByKey]. A new key past [StageConfig.MaxHeld] is a dead letter.
func Keyed[In any, K comparable, S, Out any](stream Stream[In], name string, key func(In) K,
	step func(*State[S], In) (Out, error),
) *Stage[Out, func(*State[S], In) (Out, error)] {
	var current atomic.Pointer[func(*State[S], In) (Out, error)]
	out := newStage(ByKey(stream, key), name, traits{cheap: true}, func(w *worker[In, Out]) operator {
		states, state := map[K]S{}, new(State[S])
		apply := func(value In) (out Out, err error) {
			k := key(value)
			if err := checkKey(k); err != nil {
				return out, err
			}
			last, known := states[k]
			*state = State[S]{Value: last}
			if out, err = (*current.Load())(state, value); err != nil {
				return out, err
			}
			switch {
			case state.forget && known:
				delete(states, k)
				w.stage.held.Add(-1)
			case state.forget:
			case known:
				states[k] = state.Value
			default:
				if err = w.stage.hold(1); err == nil {
					states[k] = state.Value
				}
			}
			return out, err
		}
		return operator{process: func() error { return mapAll(w, apply) }}
	})
	return &Stage[Out, func(*State[S], In) (Out, error)]{out, swappable(out.stage, &current, step)}
}

// checkKey refuses a key that a map could store and never find.
func checkKey[K comparable](key K) error {
	if same := key; same != key {
		return Permanent(diagnostics.Error(CodeMisuse, "the key holds a NaN, so it equals no key"))
	}
	return nil
}
