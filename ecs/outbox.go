package ecs

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// Target is an [Entity], or a [Pending] one.
type Target interface{ target() }

// Pending is an entity that a [Spawner] will make at the next sync. The commands
// of the same system take it in place of an Entity, within the same call.
type Pending struct {
	outbox *outbox
	round  uint32
	number uint32
}

func (Entity) target()  {}
func (Pending) target() {}

// A port is one effect param of a system: what its values are and where they go.
type port struct {
	shape     *memory.Shape // of its values; nil if it has none
	bundle    *bundle
	component *component // to remove, in place of the bundle, or an inbox
	// collect is given each range's values in order, at the sync, and finish
	// runs after the last.
	collect func(values *memory.Vector, first bool) error
	finish  func(empty bool)
}

// effect is the whole of every effect param.
type effect struct {
	runner *runner
	port   uint16
}

func (d *declaration) addPort(offset uintptr, p port) {
	number := uint16(len(d.ports))
	d.ports = append(d.ports, p)
	attach(d, offset, func(r *runner) effect { return effect{r, number} })
}

// outbox holds the effects of one system in one range until the sync.
type outbox struct {
	system   *system
	round    uint32
	commands []command
	runs     []run
	spawns   []spawnRun
	buffers  []memory.Vector // by port

	tally
	born    []Entity
	patches []patch

	usage usage // effects in one tick
}

type tally struct {
	count   int // effects of all sorts
	spawned uint32
	// pending is set if anything refers to a spawn, whose handle born will hold.
	pending bool
}

type operation uint8

const (
	despawning operation = iota
	adding
	claiming
	removing
	sending
)

type command struct {
	target    Entity // or, if pending, the number of a spawn
	value     uint32 // its place in the port's buffer
	port      uint16
	operation operation
	pending   bool
}

// run is consecutive commands whose targets are in one range.
type run struct{ home, from, to uint32 }

// spawnRun is consecutive spawns from one port.
type spawnRun struct {
	port         uint16
	first, count uint32
}

// patch is a place in a buffered value where the handle of a spawn belongs.
type patch struct {
	port          uint16
	value, number uint32
	offset        uint32
}

// claimRoom counts one more effect, and returns the outbox for it.
func (r *runner) claimRoom() *outbox {
	o := r.openOutbox()
	if o.count++; o.count > r.world.config.MaxQueued {
		panic(pastLimit("effects of one system in one range", "max_queued", r.world.config.MaxQueued))
	}
	return o
}

func (r *runner) openOutbox() *outbox {
	if r.outbox == nil {
		r.findOutbox()
	}
	return r.outbox
}

func (r *runner) findOutbox() { r.outbox = r.system.outboxFor(r.tick.home) }

func (s *system) outboxFor(r *entityRange) *outbox {
	o := &s.outboxes[r.index]
	if *o == nil {
		*o = &outbox{system: s, buffers: make([]memory.Vector, len(s.ports))}
		for i, p := range s.ports {
			(*o).buffers[i].Shape = p.shape
		}
	}
	return *o
}

func (e effect) buffer() *memory.Vector { return &e.runner.openOutbox().buffers[e.port] }

// command records a command, and returns where its value goes, if it has one.
func (e effect) command(op operation, target Target) unsafe.Pointer {
	o := e.runner.claimRoom()
	buffer := &o.buffers[e.port]
	handle, pending := o.resolve(target)
	o.commands = append(o.commands, command{handle, uint32(buffer.Len), e.port, op, pending})
	if buffer.Shape == nil {
		return nil
	}
	return buffer.Extend(1)
}

// resolve returns an entity, or the number of a spawn.
func (o *outbox) resolve(target Target) (handle Entity, pending bool) {
	switch t := target.(type) {
	case Entity:
		return t, false
	case Pending:
		if t.outbox == o && t.round == o.round {
			o.pending = true
			return Entity(t.number), true
		}
	}
	panic(problem(CodeMisuse, "a command's target must be an Entity, or a Pending from the same call of the same system"))
}

// bindPending puts in the handles of spawns, once those are made.
func (o *outbox) bindPending() {
	for i := range o.commands {
		if c := &o.commands[i]; c.pending {
			c.target, c.pending = o.born[c.target], false
		}
	}
	for _, p := range o.patches {
		*(*Entity)(unsafe.Add(o.buffers[p.port].At(int(p.value)), p.offset)) = o.born[p.number]
	}
}

// split divides the commands into runs, so that routing them costs per run.
func (o *outbox) split(shift uint32) {
	for i := 0; i < len(o.commands); {
		from, home := i, o.commands[i].target.Index()>>shift
		for i++; i < len(o.commands) && o.commands[i].target.Index()>>shift == home; {
			i++
		}
		o.runs = append(o.runs, run{home, uint32(from), uint32(i)})
	}
}

func (o *outbox) reset() {
	o.usage.note(o.count)
	o.round++
	o.tally = tally{}
	o.commands, o.runs, o.spawns, o.patches = o.commands[:0], o.runs[:0], o.spawns[:0], o.patches[:0]
	for i := range o.buffers {
		if o.buffers[i].Len > 0 {
			o.buffers[i].Reset()
		}
	}
}
