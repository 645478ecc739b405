package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

// A door takes the requests of one type into an engine.
type door func(context.Context, request) (reply, error)

// settingUp holds the doors of each engine whose [Kind.Setup] is running.
var settingUp sync.Map // *atoll.Engine to map[string]door

func addDoor(e *atoll.Engine, name string, open door) error {
	value, _ := settingUp.Load(e)
	doors, hosted := value.(map[string]door)
	if doors[name] != nil {
		return failure(CodeModel, "the world already takes %s", name)
	}
	if hosted {
		doors[name] = open
	}
	return nil
}

var wireNames sync.Map // *layout.Type to string

// wireName names a type and its fields, on which two builds may differ.
func wireName[T any]() (string, error) {
	typ := layout.Of[T]()
	if name, ok := wireNames.Load(typ); ok {
		return name.(string), nil
	}
	schema, err := typ.Schema()
	if err != nil {
		return "", failure(CodeModel, "a %v cannot be sent to a world", typ.Go()).CausedBy(err)
	}
	fields, err := json.Marshal(schema)
	name := fmt.Sprintf("%v (%08x)", typ.Go(), uint32(xxh3.Hash(fields)))
	wireNames.Store(typ, name)
	return name, err
}

func inputDoor[T any]() (string, error) {
	name, err := wireName[T]()
	return "the input " + name, err
}

func askDoor[Q, A any]() (string, error) {
	question, badQuestion := wireName[Q]()
	answer, badAnswer := wireName[A]()
	return "the question " + question + " for a " + answer, errors.Join(badQuestion, badAnswer)
}

func decodeBody[T any](body []byte) (value T, err error) {
	if rest, err := layout.Decode(body, &value); err != nil || len(rest) > 0 {
		return value, failure(CodeModel, "%d bytes are not a %T", len(body), value).CausedBy(err)
	}
	return value, nil
}

// A delivery is an input as the engine logs it.
type delivery[T any] struct {
	Lane, Number uint64
	Input        T
}

// OnInput lets [Submit] send a T to the world, and adds a system that runs apply
// once for each, however often it had to be sent. Call it in [Kind.Setup], after
// [ecs.DeclareInput] if T has changed since a log was written.
func OnInput[T any](e *atoll.Engine, apply func(t *ecs.Tick, w *ecs.World, input T)) error {
	name, err := inputDoor[T]()
	if err != nil {
		return err
	}
	seen := &ledger{lanes: map[uint64]entry{}}
	err = addDoor(e, name, func(ctx context.Context, r request) (reply, error) {
		input, err := decodeBody[T](r.Body)
		if err != nil {
			return reply{}, err
		}
		if _, err := atoll.Submit(ctx, e, delivery[T]{r.Lane, r.Number, input}); err != nil {
			return reply{}, engineFailure(err)
		}
		if last := seen.last(r.Lane); last.Number == r.Number {
			return reply{Tick: last.Tick}, nil
		}
		return reply{}, later{failure(CodeWorld, "world %q is going back to a snapshot", r.World)}
	})
	if err != nil {
		return err
	}
	label, err := ecs.DeclareEnvelope[delivery[T], T](e.World(), "cluster:")
	if err != nil {
		return err
	}
	return errors.Join(
		ecs.Keep(e.World(), label, seen.get, seen.set),
		e.Add(ecs.OnInput(label, func(t *ecs.Tick, w *ecs.World, d delivery[T]) {
			if seen.note(d.Lane, entry{d.Number, t.Number}) {
				apply(t, w, d.Input)
			}
		})))
}

// engineFailure sorts what an engine says of an input into final and passing.
func engineFailure(err error) error {
	switch {
	case errors.Is(err, atoll.CodeSetAside):
		return failure(atoll.CodeSetAside, "the input was not applied").CausedBy(err)
	case errors.Is(err, ecs.CodeLimit) && !errors.Is(err, ecs.CodeHalted):
		return failure(CodeLimit, "the world has no room for the input").CausedBy(err)
	}
	return later{err}
}

// OnAsk lets [Ask] put a Q to the world. answer runs between two ticks, and must
// only read. Call it in [Kind.Setup].
func OnAsk[Q, A any](e *atoll.Engine, answer func(w *ecs.World, question Q) (A, error)) error {
	name, err := askDoor[Q, A]()
	if err != nil {
		return err
	}
	return addDoor(e, name, func(ctx context.Context, r request) (result reply, _ error) {
		question, refusal := decodeBody[Q](r.Body)
		if refusal != nil {
			return result, refusal
		}
		err := e.View(ctx, func(w *ecs.World) error {
			result.Tick = w.Tick()
			refusal = guard(func() error {
				value, err := answer(w, question)
				if err == nil {
					result.Body, err = layout.Encode(nil, &value)
				}
				return err
			})
			return nil
		})
		if err == nil {
			err = e.AwaitSafe(ctx, result.Tick)
		}
		switch {
		case err != nil:
			return reply{}, later{err}
		case refusal != nil:
			return reply{}, failure(CodeModel, "world %q did not answer", r.World).CausedBy(refusal)
		case len(result.Body) > maxAnswer:
			return reply{}, failure(CodeLimit, "an answer may have %d bytes, not %d", maxAnswer, len(result.Body))
		}
		return result, nil
	})
}
