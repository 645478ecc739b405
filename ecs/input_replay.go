package ecs

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"runtime"
	"strings"

	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/layout"
)

// Input holds the options of an input type, for [DeclareInput].
type Input struct {
	// Name is what logs know the type by. The default is the type as Go spells
	// it; set the old one when the type is renamed.
	Name string
	// Changes says which fields have been renamed or dropped since a log was
	// written. Fields that were added, reordered or widened need no mention.
	Changes layout.FieldChanges
}

// DeclareInput sets the options of T, before a system that takes it is added.
func DeclareInput[T any](w *World, options Input) error {
	in, typ := &w.inputs, layout.Of[T]()
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.byType[typ] != nil || in.enveloped[typ] {
		return problem(CodeComponent, "a system already takes $type$; declare an input before that is added", typ)
	}
	put(&in.declared, typ, options)
	return nil
}

// DeclareEnvelope is [DeclareInput] for a package that sends its user's T within
// a struct E, as the field Input. What was declared of T then holds for that field.
// Logs know E by the name that is returned: the prefix, and then T's.
func DeclareEnvelope[E, T any](w *World, prefix string) (name string, err error) {
	in, typ := &w.inputs, layout.Of[T]()
	if !hasInput(reflect.TypeFor[E](), typ.Go()) {
		return "", problem(CodeMisuse, "an envelope needs a field Input of type $type$, and $envelope$ has none", typ, layout.Of[E]())
	}
	in.mutex.Lock()
	inner := in.declared[typ]
	put(&in.enveloped, typ, true)
	in.mutex.Unlock()
	outer := Input{Name: prefix + cmp.Or(inner.Name, typ.String())}
	within := func(path string) string { return "Input." + strings.TrimPrefix(path, ".") }
	for path, renamed := range inner.Changes.Renamed {
		put(&outer.Changes.Renamed, within(path), renamed)
	}
	for _, path := range inner.Changes.Dropped {
		outer.Changes.Dropped = append(outer.Changes.Dropped, within(path))
	}
	return outer.Name, DeclareInput[E](w, outer)
}

func hasInput(envelope, input reflect.Type) bool {
	if envelope.Kind() != reflect.Struct {
		return false
	}
	field, _ := envelope.FieldByName("Input")
	return field.Type == input
}

// Replaying reports whether the tick under way has run before. A system that
// acts outside the world asks it so as not to act twice. Any goroutine may call it.
func (w *World) Replaying() bool { return w.inputs.replaying.Load() }

func (w *World) redrain(arrivals []control.Arrival) {
	w.readable()
	for _, a := range arrivals {
		if log := w.eventLogs.named[a.Name]; a.Kind == control.Drained && log != nil {
			log.values.Reset()
		}
	}
}

func (w *World) stepWith(ctx context.Context, step float64, arrivals []control.Arrival) error {
	if w.failure != nil {
		return w.failure
	}
	if err := w.idle("Replay"); err != nil {
		return err
	}
	in := &w.inputs
	in.given, in.current = true, true
	defer func() { in.given, w.loads.given = false, nil }()
	for _, queue := range in.queues {
		queue.current.Reset()
	}
	for i, a := range arrivals {
		if err := w.give(a); err != nil {
			return problem(CodeComponent, `input $sequence$ of tick $tick$, a "$name$", does not fit this world`,
				i+1, w.tick+1, a.Name).CausedBy(err)
		}
	}
	w.redrain(arrivals)
	return w.Step(ctx, step)
}

func (w *World) give(a control.Arrival) error {
	switch a.Kind {
	case control.Sent:
		return w.inputs.give(a)
	case control.Loaded, control.NotLoaded:
		return w.giveLoad(a)
	case control.Unwanted:
		w.loads.drop(a.Number)
	case control.Drained:
	default:
		return problem(CodeMisuse, "$kind$ is no kind of arrival", a.Kind)
	}
	return nil
}

func (in *inputs) give(a control.Arrival) error {
	for _, queue := range in.queues {
		if queue.Name == a.Name {
			value := queue.current.Extend(1)
			reflect.NewAt(queue.typ.Go(), value).Elem().SetZero()
			return queue.decoder.decode(layout.ColumnAt(queue.typ, value, 1), a, queue.Changes)
		}
	}
	return errors.New("no system takes it; if its type was renamed, give the old name to DeclareInput")
}

func (w *World) giveLoad(a control.Arrival) error {
	c, err := w.componentNamed(a.Name)
	if err != nil {
		return err
	}
	marker, ok := markerOf(c.typ)
	if !ok {
		return errors.New("it is not a Loading")
	}
	l, err := marker.standIn(w, Entity(a.Entity))
	if err != nil {
		return err
	}
	l.state().ticket = a.Number
	w.loads.given = append(w.loads.given, l)
	if a.Kind == control.NotLoaded {
		l.state().err = errors.New(string(a.Data))
		return nil
	}
	return new(decoder).decode(l.result(), a, layout.FieldChanges{})
}

// schemaOf returns the schema of an input type, if a log can hold that type.
func (in *inputs) schemaOf(queue *inputQueue) (*layout.Schema, error) {
	if queue.schema != nil {
		return queue.schema, nil
	}
	for _, other := range in.queues {
		if other != queue && other.Name == queue.Name {
			return nil, problem(CodeComponent, `two input types are named "$name$"; give one another Name with DeclareInput`, queue.Name)
		}
	}
	schema, err := queue.typ.Schema()
	if err != nil {
		return nil, problem(CodeComponent, "inputs of type $type$ cannot be logged", queue.typ).CausedBy(err)
	}
	queue.schema = schema
	return schema, nil
}

// decoder reads logged values of one type, and remembers its last converter.
type decoder struct {
	from      *layout.Schema
	converter *layout.Converter
}

func (d *decoder) decode(into layout.Column, a control.Arrival, changes layout.FieldChanges) error {
	if a.Schema == nil {
		return errors.New("it has no schema")
	}
	if a.Schema != d.from {
		if now, err := into.Type().Schema(); err == nil && now.Equal(a.Schema) {
			changes = layout.FieldChanges{}
		}
		converter, err := layout.NewConverter(a.Schema, into.Type(), changes)
		if err != nil {
			return err
		}
		*d = decoder{a.Schema, converter}
	}
	rest, err := d.converter.Decode(into, a.Data)
	if err == nil && len(rest) > 0 {
		return errors.New("it has bytes left over")
	}
	return err
}

// inSystem reports whether this goroutine is running a tick's code. It walks
// the stack, so it is only for a Send during a replay.
func inSystem() bool {
	pkg := reflect.TypeFor[World]().PkgPath()
	var callers [256]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		for _, part := range [...]string{".(*runner).", ".(*actorTurn[", ".(*World).runTick"} {
			if strings.HasPrefix(frame.Function, pkg+part) {
				return true
			}
		}
	}
	return false
}
