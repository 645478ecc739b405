package ecs

import (
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// Sender sends messages to entities. They arrive at the next sync.
type Sender[M any] struct{ effect }

// Send sends a message. It is dropped if the target is not alive when the
// receiving system runs.
func (s Sender[M]) Send(to Target, message M) { *(*M)(s.command(sending, to)) = message }

// Inbox is the messages of each row, in the order of systems, ranges and calls.
// It selects the entities that have any.
//
// Each type of message has one receiving system. Messages wait until that runs,
// and are then gone, also those to entities that it does not select.
type Inbox[M any] [][]M

// SendTo sends a message to an entity from outside a parallel system.
func SendTo[M any](w *World, to Entity, message M) error {
	if err := w.writable(); err != nil {
		return err
	}
	c := w.typed[layout.Of[map[inboxKey]M]()]
	if c == nil || c.message.receiver == nil {
		return noReceiver(layout.Of[M]().String())
	}
	if !w.Alive(to) {
		return notAlive(to)
	}
	return w.rangeOf(to).post(to, c, unsafe.Pointer(&message))
}

func noReceiver(message string) error {
	return problem(CodeSchedule, "no system has an Inbox for $message$", message)
}

func (Sender[M]) bind(d *declaration, offset uintptr) {
	d.addSender(offset, layout.Of[M](), shapeOf[M]())
}

func (d *declaration) addSender(offset uintptr, message *layout.Type, shape *memory.Shape) {
	c := d.inboxOf(message)
	include(&d.defers, c.name)
	d.sends = append(d.sends, c)
	d.addPort(offset, port{shape: shape, component: c})
}

func (Inbox[M]) bind(d *declaration, offset uintptr) {
	c := d.inboxOf(layout.Of[M]())
	if c.message != nil && c.message.receiver != nil {
		d.failf(`has an Inbox for $message$, as system "$other$" does; send each its own type`, c.message.typ, c.message.receiver.name)
	}
	d.addTerm(term{component: c, offset: offset})
	d.receives = append(d.receives, c)
	d.enrol = append(d.enrol, func(s *system) { c.message.receiver = s })
}

// messageType makes a component an inbox: a sparse component of type []M that
// entities have only while their receiving system runs. Queries need no more.
type messageType struct {
	typ      *layout.Type
	shape    *memory.Shape
	receiver *system
}

// In the catalog, map[inboxKey]M stands for that component: a type that no user
// can name, and that reflect can build.
type inboxKey struct{}

func (d *declaration) inboxOf(message *layout.Type) *component {
	w, key := d.world, layout.For(reflect.MapOf(reflect.TypeFor[inboxKey](), message.Go()))
	if w.typed[key] == nil {
		c, err := w.addComponent(inboxPrefix+message.String(), layout.For(reflect.SliceOf(message.Go())))
		if err != nil {
			return d.checked(nil, err)
		}
		c.sparse, c.message = true, &messageType{typ: message, shape: memory.ShapeOf(message.Go())}
		put(&w.typed, key, c)
	}
	return w.typed[key]
}

// inboxPrefix starts the name of an inbox's component.
const inboxPrefix = "message "

// mailbox holds the unread messages of one type for one range.
type mailbox struct {
	inbox    *component
	to       []Entity
	messages memory.Vector
	sorted   memory.Vector // by recipient, while the receiving system runs
	usage    usage
}

func (r *entityRange) mailbox(inbox *component) *mailbox {
	box := at(r.mail, inbox.id)
	if box == nil {
		empty := memory.Vector{Shape: inbox.message.shape}
		box = &mailbox{inbox: inbox, messages: empty, sorted: empty}
		r.mail = lengthen(r.mail, inbox.id+1)
		r.mail[inbox.id] = box
	}
	return box
}

func (r *entityRange) post(to Entity, inbox *component, message unsafe.Pointer) error {
	box := r.mailbox(inbox)
	if limit := r.world.config.MaxQueued; len(box.to) >= limit {
		return pastLimit("unread in one range of "+inbox.name, "max_queued", limit)
	}
	box.to = append(box.to, to)
	box.messages.Append(message)
	return nil
}

// openMail gives each recipient its messages, by a stable counting sort.
func (r *entityRange) openMail(inbox *component) {
	box := at(r.mail, inbox.id)
	if box == nil || len(box.to) == 0 {
		return
	}
	w, set := r.world, r.set(inbox)
	listOf := func(e Entity) *memory.Slice {
		slot := uint16(e.Index() & w.mask)
		if set.rows[slot] == 0 {
			r.insertSparse(slot, inbox, unsafe.Pointer(&memory.Slice{}))
		}
		return (*memory.Slice)(set.columns[0].at(int(set.rows[slot]) - 1))
	}
	for _, e := range box.to {
		if w.Alive(e) {
			listOf(e).Cap++
		}
	}
	box.sorted.Extend(len(box.to))
	next := 0
	for i, e := range box.to {
		if !w.Alive(e) {
			continue
		}
		list := listOf(e)
		if list.Len == 0 {
			list.Data = box.sorted.At(next)
			next += list.Cap
		}
		box.sorted.Shape.Copy(box.sorted.Shape.At(list.Data, list.Len), box.messages.At(i))
		list.Len++
	}
}

func (r *entityRange) closeMail(inbox *component) {
	if box := at(r.mail, inbox.id); box != nil && len(box.to) > 0 {
		r.setOf[inbox.id].empty()
		r.dropMail(inbox)
	}
}

func (r *entityRange) dropMail(inbox *component) {
	if box := at(r.mail, inbox.id); box != nil {
		box.usage.note(len(box.to))
		box.to = box.to[:0]
		box.messages.Reset()
		box.sorted.Reset()
	}
}
