package ecs

import (
	"context"
	"slices"
	"strings"
	"unsafe"

	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/layout"
)

// maxInputBytes is the most encoded bytes of the inputs that wait for one tick
// of a world with a tape, and of the results of loads that one tick takes.
const maxInputBytes = 256 << 20

// tape implements [control.Tape].
type tape struct {
	world *World
	// waiting is guarded by the mutex of the inputs, as is patient.
	waiting, current notes
	patient          bool

	logs     []tapedLog // by name
	arrivals []control.Arrival
}

// notes is arrivals, and the memory of their data.
type notes struct {
	list []control.Arrival
	data []byte
}

type tapedLog struct {
	name   string
	store  *store
	filled bool // at the end of the last tick
}

func (c controls) NewTape() (control.Tape, error) {
	w := c.world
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
	t := &tape{world: w}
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

func (t *tape) Close() {
	t.Supervise(false)
	in := &t.world.inputs
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.tape = nil
}

func (t *tape) Supervise(on bool) {
	in := &t.world.inputs
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if t.patient = on; !on && in.refusal == nil {
		in.refusal = t.world.failure
	}
}

func (t *tape) Step(ctx context.Context, step float64) ([]control.Arrival, error) {
	t.current.reset()
	t.Drained()
	err := t.world.Step(ctx, step)
	if err == nil {
		t.markLogs()
	}
	t.arrivals = append(t.arrivals, t.current.list...)
	return t.arrivals, err
}

func (t *tape) Retry(ctx context.Context, step float64, arrivals []control.Arrival) error {
	err := t.world.stepWith(ctx, step, arrivals)
	if err == nil {
		t.markLogs()
	}
	return err
}

func (t *tape) Drained() []control.Arrival {
	t.arrivals = t.arrivals[:0]
	for _, log := range t.logs {
		if log.filled && log.store.values.Len == 0 {
			t.arrivals = append(t.arrivals, control.Arrival{Kind: control.Drained, Name: log.name})
		}
	}
	return t.arrivals
}

func (t *tape) Edited() {
	drained := t.Drained()
	t.markLogs()
	for i, log := range t.logs {
		t.logs[i].filled = log.filled || slices.ContainsFunc(drained, func(a control.Arrival) bool { return a.Name == log.name })
	}
}

func (t *tape) markLogs() {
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

func (t *tape) advance() { t.waiting, t.current = t.current, t.waiting }

func (t *tape) noteSent(queue *inputQueue, value unsafe.Pointer, number uint64) error {
	schema, err := t.world.inputs.schemaOf(queue)
	if err != nil {
		return err
	}
	return t.waiting.add(control.Arrival{Kind: control.Sent, Name: queue.Name, Schema: schema, Number: number}, layout.ColumnAt(queue.typ, value, 1))
}

// noteLoad turns a result that cannot be logged into a failure, which can.
func (t *tape) noteLoad(l anyLoad, awaited bool) {
	s := l.state()
	a := control.Arrival{Kind: control.Unwanted, Name: t.world.typed[l.marker()].name, Number: s.ticket, Entity: uint64(s.entity)}
	if awaited && s.err == nil {
		schema, err := s.component.typ.Schema()
		if err == nil {
			err = t.current.add(control.Arrival{Kind: control.Loaded, Name: a.Name, Schema: schema, Number: a.Number, Entity: a.Entity}, l.result())
		}
		if err == nil {
			return
		}
		l.release()
		s.err = problem(CodeComponent, "the result cannot be logged").CausedBy(err)
	}
	if awaited {
		a.Kind, a.Data = control.NotLoaded, []byte(s.err.Error())
	}
	t.current.list = append(t.current.list, a)
}

func (n *notes) add(a control.Arrival, value layout.Column) error {
	data, err := value.Encode(n.data)
	if err != nil {
		return problem(CodeComponent, `a value of "$name$" cannot be logged`, a.Name).CausedBy(err)
	}
	if len(data) > maxInputBytes {
		return problem(CodeLimit, "the inputs of one tick would take more than $limit$ bytes", maxInputBytes)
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
