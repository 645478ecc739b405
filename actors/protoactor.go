package actors

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/atoll/atoll/diagnostics"
)

// Proto.Actor gives an actor its PID, its watchers and its remote messages.
// Starting, restarting and stopping stay with the cell: Proto.Actor's own let a
// poison pill overtake the links, strand messages when the supervisor gives up,
// and revive an actor that panics while stopping.

func (s *System) newProtoSystem() *actor.ActorSystem {
	logger := s.config.Logger.Level(max(s.config.Logger.GetLevel(), zerolog.WarnLevel))
	proto := actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(zerolog.NewSlogHandler(logger)) }),
		// Its throttle keeps a goroutine for this long, even past Close.
		actor.WithDeadLetterThrottleInterval(time.Millisecond),
	)
	proto.EventStream.Subscribe(func(event any) {
		dead, ok := event.(*actor.DeadLetterEvent)
		if !ok {
			return
		}
		switch dead.Message.(type) {
		case actor.SystemMessage, *actor.PoisonPill, *actor.DeadLetterResponse:
		default:
			s.Report(deadLetter(dead.PID.GetId(), dead.Message))
		}
	})
	return proto
}

func deadLetter(to string, message any) *diagnostics.Record {
	return diagnostics.Warn(CodeDeadLetter, `nobody at "$to$" receives a $type$`,
		diagnostics.With("to", to), diagnostics.With("type", fmt.Sprintf("%T", message)))
}

// register gives the actor its PID.
func (c *cell) register() error {
	proto := c.system.proto
	props := actor.PropsFromFunc(c.receive, actor.WithMailbox(func() actor.Mailbox { return mailbox{c} }))
	_, err := proto.Root.SpawnNamed(props, c.name+proto.ProcessRegistry.NextId())
	return err
}

// unregister frees the PID, and tells those who watch it.
func (c *cell) unregister() {
	c.pending |= signalSystem
	c.systemTurn()
	c.invoker.InvokeSystemMessage(&actor.Stop{})
}

// systemTurn handles Proto.Actor's system messages, such as Watch.
func (c *cell) systemTurn() bool {
	if c.pending&signalSystem == 0 {
		return false
	}
	for {
		c.mu.Lock()
		message, ok := popFront(&c.protoMsg)
		c.mu.Unlock()
		if !ok {
			c.pending &^= signalSystem
			return true
		}
		c.invoker.InvokeSystemMessage(message)
	}
}

// receive is the actor as Proto.Actor sees it.
func (c *cell) receive(proto actor.Context) {
	receiver, receives := c.value.(Receiver)
	switch proto.Message().(type) {
	case *actor.Stopping, *actor.Stopped:
	case *actor.Terminated, actor.AutoRespond:
		if receives {
			receiver.Receive(&c.context, proto)
		}
	default:
		if receives {
			receiver.Receive(&c.context, proto)
			return
		}
		c.report(deadLetter(c.name, proto.Message()).From(c.name))
		c.bounce(proto.Sender())
	}
}

// bounce spares the sender of a request the wait for its timeout.
func (c *cell) bounce(sender *actor.PID) {
	if sender != nil {
		c.system.proto.Root.Send(sender, &actor.DeadLetterResponse{Target: c.pid})
	}
}

// mailbox is the cell as an actor.Mailbox.
type mailbox struct{ cell *cell }

func (m mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.cell.invoker, m.cell.pid = invoker, invoker.(actor.Context).Self()
}

func (mailbox) Start() {}

func (m mailbox) UserMessageCount() int {
	m.cell.mu.Lock()
	defer m.cell.mu.Unlock()
	return len(m.cell.control.letters)
}

func (m mailbox) PostUserMessage(envelope any) {
	c := m.cell
	_, message, _ := actor.UnwrapEnvelope(envelope)
	switch message := message.(type) {
	case *actor.PoisonPill:
		c.drain()
		return
	case actor.MessageBatch: // Its parts and then itself, as in Proto.Actor's mailbox.
		for _, part := range message.GetMessages() {
			m.PostUserMessage(part)
		}
	}
	l := protoLetter{c, envelope}
	switch c.enqueue(l) {
	case accepted:
	case refusedFull:
		l.abandon(c.overflow())
	case refusedClosed:
		c.report(deadLetter(c.name, message).From(c.name))
		l.abandon(nil)
	}
}

func (m mailbox) PostSystemMessage(message any) {
	c := m.cell
	switch message.(type) {
	case *actor.Started, *actor.Restart, actor.MailboxMessage:
	case *actor.Stop:
		c.abort(c.record(CodeAborted, `actor "$actor$" was stopped through its PID`))
	default:
		c.mu.Lock()
		c.protoMsg = append(c.protoMsg, message)
		c.mu.Unlock()
		c.signal(signalSystem)
	}
}

type protoLetter struct {
	to       *cell
	envelope any
}

func (l protoLetter) deliver(*Context) { l.to.invoker.InvokeUserMessage(l.envelope) }
func (l protoLetter) abandon(error)    { l.to.bounce(actor.UnwrapEnvelopeSender(l.envelope)) }
