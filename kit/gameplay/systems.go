package gameplay

import "github.com/atoll/atoll/ecs"

// Signal is a message to an entity's instance of the script whose facts are an
// F. Send it with an [ecs.Sender] or [ecs.Post].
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
			for i := range q.Progress {
				t.Check(script.Advance(&q.Progress[i], q.Facts[i], t.Step, func(e Effect) {
					e.Entity = t.Entity(i)
					q.Effects.Push(e)
				}))
			}
		}),
		ecs.Each(name+" signals", func(t *ecs.Tick, q *signalled[F]) {
			for i, signals := range q.Signals {
				for _, signal := range signals {
					t.Check(script.Signal(&q.Progress[i], q.Facts[i], signal.Name, func(e Effect) {
						e.Entity = t.Entity(i)
						q.Effects.Push(e)
					}))
				}
			}
		}),
	)
}
