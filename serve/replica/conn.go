package replica

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

const (
	// linger is how long a client has to read a goodbye and hang up.
	linger = time.Second
	// burst is the time whose messages a client may send all at once.
	burst = time.Second
	// envelopeBytes is more than a request adds to an input.
	envelopeBytes = 64
)

// A conn is the server's end of a connection. Its goroutine reads it, and its
// room writes to it.
type conn struct {
	handler *Handler
	id      string
	serial  uint64 // counts the handler's handshakes
	link    uint64 // names the connection in the world; random, as servers change
	key     sessionKey
	hangUp  *time.Timer

	dismissed  atomic.Bool
	member     atomic.Uint64 // an entity, from the welcome on
	resentTo   atomic.Uint64 // the last input that an earlier connection may have sent too
	acked      atomic.Uint64
	sent, seen atomic.Uint64 // frames

	viewer                  // belongs to the room
	posted []*atoll.Receipt // under the room's mutex

	socket socket

	// These belong to the reader, which lends them to a sweep of its socket.
	fault    error
	room     *room
	in       inbox
	sequence uint64
	doors    []door        // by type of input
	paidTo   time.Duration // when the messages so far would have arrived at the full rate
}

func (c *conn) serve(ws *websocket.Conn, name string) {
	var random [8]byte
	_, _ = rand.Read(random[:]) // It never fails.
	c.link = binary.LittleEndian.Uint64(random[:])%wire.MaxNumber + 1
	c.in = newInbox(ws, c.handler.config.InputBytes+envelopeBytes)
	c.hangUp = time.AfterFunc(c.handler.config.Timeout, func() { _ = ws.CloseNow() }) // Nothing is left to try.
	stop := context.AfterFunc(c.handler.closing, func() { c.dismiss(wire.Retry, "the server is closing") })
	defer stop()

	err := guard(func() error { return c.converse(name) })
	if c.room != nil {
		c.room.forget(c)
	}
	if errors.Is(err, diagnostics.CodePanic) {
		c.report(err)
		c.dismiss(wire.Stop, "the input cannot be read")
	} else if errors.Is(err, CodeProtocol) {
		c.report(err)
		c.dismiss(wire.Stop, err.Error())
	}
	// Closing with unread data could reset the connection, and lose the goodbye.
	if c.dismissed.Load() {
		c.in.discard()
	}
	_ = ws.CloseNow() // It may be closed already.
	c.hangUp.Stop()
}

func (c *conn) report(err error) {
	if c.room != nil {
		c.room.engine.Actors().Report(diagnostics.Warn(CodeProtocol, `a client "$id$" sent a bad message and was dropped`,
			diagnostics.With("id", c.id)).CausedBy(err).From(c.room.name))
	}
}

// dismiss says goodbye. Any goroutine may call it, and only the first call counts.
func (c *conn) dismiss(advice wire.Advice, text string) {
	if c.dismissed.CompareAndSwap(false, true) {
		c.socket.put(appendMessage(nil, wire.Goodbye{Advice: advice, Text: text}.Append(nil)))
		c.hangUp.Reset(linger)
	}
}

// behind reports whether the client should get no frame now.
func (c *conn) behind() bool {
	unseen := c.sent.Load() - c.seen.Load()
	if !c.synced { // A full state waits until there is room for the deltas after it.
		return unseen > wire.FrameWindow/2 || c.socket.backlog() > 0
	}
	return unseen >= wire.FrameWindow || c.socket.backlog() > c.handler.config.BacklogBytes
}

// converse reads requests until the socket fails, one is bad, or the connection
// is dismissed.
func (c *conn) converse(name string) error {
	if c.in.ws.Subprotocol() != wire.Subprotocol {
		return failure(CodeProtocol, "this server speaks the subprotocol %s only", wire.Subprotocol)
	}
	message, err := c.in.next()
	if err != nil {
		return err
	}
	hello, err := parseRequest(message)
	if err != nil {
		return err
	}
	if hello.Kind != wire.Hello {
		return failure(CodeProtocol, "the first message must be a hello")
	}
	// From here on, the room looks out for silence.
	if c.hangUp.Stop(); c.dismissed.Load() {
		c.hangUp.Reset(linger)
	}
	hash := sha256.Sum256(append(hello.Token[:], c.id...))
	c.key, c.sequence = sessionKey(hash[:]), hello.Acked
	c.acked.Store(hello.Acked)
	c.enter(name)
	return c.listen()
}

// listen handles what comes after the hello.
func (c *conn) listen() error {
	c.socket.start(c.take)
	for c.listening() {
		time.Sleep(c.debt())
		if c.socket.skim(); c.listening() && c.debt() <= 0 {
			var message []byte
			message, c.fault = c.in.next()
			c.take(message)
		}
	}
	return c.fault
}

func (c *conn) listening() bool { return c.fault == nil && !c.dismissed.Load() }

// take handles a message, and reports whether the next may follow at once.
func (c *conn) take(message []byte) (more bool) {
	if !c.listening() {
		return false
	}
	c.fault = guard(func() error { return c.handle(message) })
	return c.charge() <= 0 && c.listening()
}

// enter puts the connection into a room, or dismisses it.
func (c *conn) enter(name string) {
	for !c.dismissed.Load() {
		r := c.handler.room(name)
		if r == nil {
			c.dismiss(wire.Retry, "the server takes no more rooms")
			return
		}
		if <-r.opened; r.refusal != nil {
			c.dismiss(r.refusal.Advice, r.refusal.Text)
			return
		}
		if r.admit(c) {
			c.room, c.doors = r, make([]door, len(r.model.newDoors))
			return
		}
		<-r.gone
	}
}

func parseRequest(message []byte) (wire.Request, error) {
	request, err := wire.ParseRequest(message)
	if err != nil {
		return request, failure(CodeProtocol, "a request cannot be read").CausedBy(err)
	}
	return request, nil
}

// charge counts a message against the client's rate, and returns the debt.
func (c *conn) charge() time.Duration {
	now := time.Since(c.handler.epoch)
	c.paidTo = max(c.paidTo, now) + time.Second/time.Duration(c.handler.config.MessageRate)
	return c.paidTo - now - burst
}

// debt is how long the reader must rest, which pushes back through TCP.
func (c *conn) debt() time.Duration { return c.paidTo - time.Since(c.handler.epoch) - burst }

func (c *conn) handle(message []byte) error {
	request, err := parseRequest(message)
	if err != nil {
		return err
	}
	member := ecs.Entity(c.member.Load())
	switch {
	case request.Kind == wire.Hello || member == 0:
		return failure(CodeProtocol, "a client says hello once, and then waits for the welcome")
	case request.Kind == wire.Leave:
		_ = c.room.send(command{Kind: leaveCommand, Link: c.link, Member: member}) // Or else its grace will end.
		c.dismiss(wire.Stop, "you have left")
		return nil
	case request.Seen < c.seen.Load() || request.Seen > c.sent.Load():
		return failure(CodeProtocol, "the client claims to have seen %d frames of %d", request.Seen, c.sent.Load())
	}
	if c.seen.Store(request.Seen); request.Kind == wire.Seen {
		return nil
	}
	if err := c.vet(request); err != nil {
		return err
	}
	if c.doors[request.Type].send(c, sender{c.link, member, c.sequence}) != nil {
		c.dismiss(wire.Retry, "the room takes no inputs now")
	}
	return nil
}

// vet checks an input, and leaves it with the door of its type.
func (c *conn) vet(input wire.Request) error {
	last, acked := c.sequence, c.acked.Load()
	c.sequence = input.Sequence
	switch limit := c.handler.config.InputBytes; {
	// A client that resumes may skip the inputs that it finds acknowledged.
	case input.Sequence <= last || input.Sequence > max(last, acked)+1:
		return failure(CodeProtocol, "input %d came after input %d", input.Sequence, last)
	case input.Sequence > acked+wire.InputWindow:
		return failure(CodeProtocol, "more than %d inputs are unacknowledged", wire.InputWindow)
	case input.Type >= uint64(len(c.doors)):
		return failure(CodeProtocol, "the room has no input of type %d", input.Type)
	case len(input.Value) > limit:
		return failure(CodeProtocol, "an input of %d bytes is past the limit of %d", len(input.Value), limit)
	}
	model := c.room.model
	if c.doors[input.Type] == nil {
		c.doors[input.Type] = model.newDoors[input.Type]()
	}
	if err := c.doors[input.Type].vet(input.Value); err != nil {
		return failure(CodeProtocol, "input %d is not a valid %s", input.Sequence, model.catalog.Inputs[input.Type].Name).CausedBy(err)
	}
	return nil
}
