package ecs

import (
	"context"
	"slices"
	"strings"
	"unsafe"

	"github.com/atoll/atoll/layout"
)

// MaxInputBytes is the most encoded bytes of the inputs that wait for one tick
// of a world with a [Tape], and of the results of loads that one tick takes.
const MaxInputBytes = 256 << 20

// ArrivalKind says what an [Arrival] is. Logs store these numbers.
type ArrivalKind uint8

const (
	// Sent is an input from [Send].
	Sent ArrivalKind = iota + 1
	// Loaded is the value that a [Load] gave.
	Loaded
	// NotLoaded is a Load that failed. Its Data is the reason, as text.
	NotLoaded
	// Unwanted is a Load that ended when no entity waited for it any more.
	Unwanted
	// Drained is an event log that was emptied since the tick before.
	Drained
)

// An Arrival is one thing that a tick took from outside the world. A state and
// the arrivals of each tick since are all that it takes to repeat a run.
type Arrival struct {
	Kind ArrivalKind
	// Name is that of the input's type, the Loading component or the event's type.
	Name string
	// Schema describes Data, if that is a value.
	Schema *layout.Schema
	// Number is what [Enqueue] returned for an input, or tells a load from others.
	Number uint64
	// Entity is the one that a load is for.
	Entity Entity
	Data   []byte
}

// A Tape steps a world and notes what each tick takes from outside. Values are
// encoded before any system sees them. It is what the engine's log is built on,
// and belongs to the goroutine that uses the world.
type Tape struct {
	world *World
	// waiting is guarded by the mutex of the inputs, as is patient.
	waiting, current notes
	patient          bool

	logs     []tapedLog // by name
	arrivals []Arrival
}

// notes is arrivals, and the memory of their data.
type notes struct {
	list []Arrival
	data []byte
}

type tapedLog struct {
	name   string
	store  *store
	filled bool // at the end of the last tick
}

// NewTape starts to note a world's arrivals, with the inputs that are waiting.
// It fails if the world has a tape, or takes an input that cannot be read back.
func NewTape(w *World) (*Tape, error) {
	in := &w.inputs
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.tape != nil {
		return nil, problem(CodeMisuse, "the world already has a tape")
	}
	for _, queue := range in.queues {
		if _, err := in.schemaOf(queue); err != nil {
			return nil, err
		}
	}
	t := &Tape{world: w}
	seen := map[*inputQueue]int{}
	for i, queue := range in.order {
		if err := t.noteSent(queue, queue.waiting.At(seen[queue]), in.taken+uint64(i)+1); err != nil {
			return nil, err
		}
		seen[queue]++
	}
	t.markLogs()
	in.tape = t
	return t, nil
}

// Close ends the noting.
func (t *Tape) Close() {
	t.Supervise(false)
	in := &t.world.inputs
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.tape = nil
}

// Supervise says whether the caller will restore the world if it halts. While
// that is so, [Send] goes on accepting inputs after a failure.
func (t *Tape) Supervise(on bool) {
	in := &t.world.inputs
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if t.patient = on; !on && in.refusal == nil {
		in.refusal = t.world.failure
	}
}

// Step is [World.Step]. It returns what the tick took, even if it failed. That
// is valid until the tape's next call.
func (t *Tape) Step(ctx context.Context, step float64) ([]Arrival, error) {
	t.current.reset()
	t.Drained()
	err := t.world.Step(ctx, step)
	if err == nil {
		t.markLogs()
	}
	t.arrivals = append(t.arrivals, t.current.list...)
	return t.arrivals, err
}

// Retry runs a tick that failed once more, on a restored world, with the given
// arrivals in place of those that are waiting. Unlike [World.Replay] it counts
// as the tick's real run.
func (t *Tape) Retry(ctx context.Context, step float64, arrivals []Arrival) error {
	err := t.world.stepWith(ctx, step, arrivals)
	if err == nil {
		t.markLogs()
	}
	return err
}

// Drained returns the arrivals for the event logs that have been emptied since
// the last tick. They are valid until the tape's next call.
func (t *Tape) Drained() []Arrival {
	t.arrivals = t.arrivals[:0]
	for _, log := range t.logs {
		if log.filled && log.store.values.Len == 0 {
			t.arrivals = append(t.arrivals, Arrival{Kind: Drained, Name: log.name})
		}
	}
	return t.arrivals
}

// Edited follows a change between two ticks. It notes the events that were
// pushed, so that a later drain of them is an arrival too.
func (t *Tape) Edited() {
	drained := t.Drained()
	t.markLogs()
	for i, log := range t.logs {
		t.logs[i].filled = log.filled || slices.ContainsFunc(drained, func(a Arrival) bool { return a.Name == log.name })
	}
}

func (t *Tape) markLogs() {
	if named := t.world.eventLogs.named; len(named) != len(t.logs) {
		t.logs = t.logs[:0]
		for name, s := range named {
			t.logs = append(t.logs, tapedLog{name: name, store: s})
		}
		slices.SortFunc(t.logs, func(a, b tapedLog) int { return strings.Compare(a.name, b.name) })
	}
	for i := range t.logs {
		t.logs[i].filled = t.logs[i].store.values.Len > 0
	}
}

func (t *Tape) advance() { t.waiting, t.current = t.current, t.waiting }

func (t *Tape) noteSent(queue *inputQueue, value unsafe.Pointer, number uint64) error {
	schema, err := t.world.inputs.schemaOf(queue)
	if err != nil {
		return err
	}
	return t.waiting.add(Arrival{Kind: Sent, Name: queue.Name, Schema: schema, Number: number}, layout.ColumnAt(queue.typ, value, 1))
}

// noteLoad turns a result that cannot be logged into a failure, which can.
func (t *Tape) noteLoad(l anyLoad, awaited bool) {
	s := l.state()
	a := Arrival{Kind: Unwanted, Name: t.world.typed[l.marker()].name, Number: s.ticket, Entity: s.entity}
	if awaited && s.err == nil {
		schema, err := s.component.typ.Schema()
		if err == nil {
			err = t.current.add(Arrival{Loaded, a.Name, schema, a.Number, a.Entity, nil}, l.result())
		}
		if err == nil {
			return
		}
		l.release()
		s.err = problem(CodeComponent, "the result cannot be logged").CausedBy(err)
	}
	if awaited {
		a.Kind, a.Data = NotLoaded, []byte(s.err.Error())
	}
	t.current.list = append(t.current.list, a)
}

func (n *notes) add(a Arrival, value layout.Column) error {
	data, err := value.Encode(n.data)
	if err != nil {
		return problem(CodeComponent, `a value of "$name$" cannot be logged`, a.Name).CausedBy(err)
	}
	if len(data) > MaxInputBytes {
		return problem(CodeLimit, "the inputs of one tick would take more than $limit$ bytes", MaxInputBytes)
	}
	a.Data, n.data = data[len(n.data):], data
	n.list = append(n.list, a)
	return nil
}

// reset keeps the memory, unless a burst has left far more than is used.
func (n *notes) reset() {
	const modest = 1 << 20
	clear(n.list)
	if cap(n.data) > modest && len(n.data) < cap(n.data)/16 {
		n.data = nil
	}
	n.list, n.data = n.list[:0], n.data[:0]
}
