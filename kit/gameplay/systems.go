package gameplay

import "github.com/atoll/atoll/ecs"

// Signal is a message to an entity's instance of the script whose facts are an
// F. Send it with an [ecs.Sender] or [ecs.SendTo].
type Signal[F any] struct{ Name string }

type instances[F any] struct {
	Progress ecs.Write[Progress[F]]
	Facts    ecs.Read[F]
	Effects  ecs.Emitter[Effect]
}

type signalled[F any] struct {
	Progress ecs.Write[Progress[F]]
	Facts    ecs.Read[F]
	Signals  ecs.Inbox[Signal[F]]
	Effects  ecs.Emitter[Effect]
}

// Add runs a script for each entity that has the components F and Progress[F],
// in two parallel systems: one with the name, which advances it by a step, and
// name+" signals". They push each [Effect] as an event, for the game to drain.
//
// A world has one such script for each type F.
func Add[F any](w *ecs.World, name string, script *Script[F]) error {
	return w.Add(
		ecs.Each(name, func(t *ecs.Tick, q *instances[F]) {
			script.each(t, q.Progress, q.Facts, q.Effects.Push, nil)
		}),
		ecs.Each(name+" signals", func(t *ecs.Tick, q *signalled[F]) {
			script.each(t, q.Progress, q.Facts, q.Effects.Push, q.Signals)
		}),
	)
}

// each gives the instances of a span their signals or, with none, advances them.
func (s *Script[F]) each(t *ecs.Tick, progress []Progress[F], facts []F, push func(Effect), signals [][]Signal[F]) {
	work := s.turns.Get().(*factsTurn[F])
	defer s.turns.Put(work)
	for i := range progress {
		emit := func(e Effect) {
			e.Entity = t.Entity(i)
			push(e)
		}
		work.given = facts[i]
		work.load(progress[i].state)
		if signals == nil {
			t.Check(work.advance(t.Step, emit))
		} else {
			for _, signal := range signals[i] {
				t.Check(work.deliver(signal.Name, emit))
			}
		}
		progress[i].state = work.state
	}
}
