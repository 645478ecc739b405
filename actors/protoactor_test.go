package actors_test

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/atoll/atoll/actors"
)

type echo struct{}

func (echo) Receive(_ *actors.Context, proto actor.Context) {
	if proto.Message() == "fail" {
		panic("asked to")
	}
	proto.Respond(proto.Message())
}

func TestJoinsAServicesOwnSystem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
			return slog.New(slog.DiscardHandler)
		}))
		system := newSystem(t, actors.Config{Join: theirs})
		ref := must(actors.Spawn(system, "echo", func() echo { return echo{} }))

		_, err := theirs.Root.RequestFuture(ref.PID(), "fail", time.Second).Result()
		wantError(t, err, actor.ErrDeadLetter)
		want[any](t, "reply", must(theirs.Root.RequestFuture(ref.PID(), "hello", time.Second).Result()), "hello")

		check(t, system.Close(t.Context()))
		want(t, "their system stopped", theirs.IsStopped(), false)
		_, registered := theirs.ProcessRegistry.GetLocal(ref.PID().Id)
		want(t, "still registered", registered, false)
	})
}

// parent has a plain Proto.Actor child, and notes what it hears of it.
type parent struct{ journal[string] }

func (p *parent) Receive(c *actors.Context, proto actor.Context) {
	if _, ended := proto.Message().(*actor.Terminated); ended {
		p.add(c.Name() + " lost a child")
		return
	}
	child := proto.Spawn(actor.PropsFromFunc(func(child actor.Context) {
		if _, stopped := child.Message().(*actor.Stopped); stopped {
			p.add("child stopped")
		}
	}))
	if proto.Message() == "brief" {
		proto.Stop(child)
	}
}

func TestPlainChildrenEndWithTheirParent(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := new(parent)
		ref := must(actors.Spawn(system, "parent", func() *parent { return p }))
		system.Proto().Root.Send(ref.PID(), "brief")
		system.Proto().Root.Send(ref.PID(), "lasting")
		synctest.Wait()
		check(t, system.Proto().Root.PoisonFuture(ref.PID()).Wait())
		wantList(t, p.all(), "child stopped", "parent lost a child", "child stopped")
	})
}

func TestPoisonDoesNotOvertakeLinks(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, gate := gated()
		ref := p.spawn(system, "slow")
		must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(1000)))
		poisoned := system.Proto().Root.PoisonFuture(ref.PID())
		close(gate)
		check(t, poisoned.Wait())
		wantList(t, p.all(), upTo(1000)...)
	})
}

func TestStopThroughThePIDAborts(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, _ := gated()
		ref := p.spawn(system, "slow")
		must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(10)))
		synctest.Wait()
		check(t, system.Proto().Root.StopFuture(ref.PID()).Wait())
		<-ref.Done()
		wantError(t, ref.Err(), actors.CodeAborted)
		want(t, "report", reported(system, actors.CodeUndelivered)[0].Message(), `actor "slow" left 9 messages behind`)
	})
}

func TestUnreceivedMessagesAreDeadLetters(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		root, ref := system.Proto().Root, new(probe).spawn(system, "deaf")
		wantError(t, root.RequestFuture(ref.PID(), "hello", time.Second).Wait(), actor.ErrDeadLetter)
		check(t, ref.Close(t.Context()))
		root.Send(ref.PID(), "again")
		want(t, "dead letters", len(reported(system, actors.CodeDeadLetter)), 2)
		time.Sleep(time.Second) // Proto.Actor's dead letter throttle ends.
	})
}

func TestSystemMessagesPassAFullControlQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		system := newSystem(t, actors.Config{ControlCapacity: 1})
		p, gate := gated()
		ref := p.spawn(system, "slow")
		for n := range 2 {
			check(t, actors.Tell(ref, (*probe).Note, n))
			synctest.Wait()
		}
		wantError(t, system.Proto().Root.RequestFuture(ref.PID(), "hello", time.Second).Wait(), actor.ErrDeadLetter)
		poisoned := system.Proto().Root.PoisonFuture(ref.PID())
		close(gate)
		check(t, poisoned.Wait())
		wantList(t, p.all(), 0, 1)
	})
}
