// Package atoll runs a world of entities and systems in fixed steps, on every
// core, with the same result on any number of them.
//
// An [Engine] joins three parts, each of which also works alone: an
// [ecs.World], a [timing.Clock] that paces it, and the [actors.System] they run
// in. A program makes one with [New], gives it systems with [Engine.Add], and
// then either calls [Engine.Step] for each tick, or leaves that to the clock
// with [Engine.Run]. [Engine.Close] ends it.
//
// # Goroutines
//
// Any goroutine may call any method of an Engine. While ticks run, the rest of
// the program reaches the world in two ways: [Send] queues an input for the
// next tick, and [Engine.View] reads the world between two ticks.
//
// A system may call Send and the clock's controls. It must not call what waits
// for its own tick to end: Step, Run, View, Add and Close return an error there.
// The same holds for every handler of an actor that takes part in ticks.
//
// # Failure
//
// A tick that fails halts its world: Run or Step returns a [diagnostics.Record]
// with the system, the tick and the cause, and so does every later call until
// [Engine.Restore] or [Engine.Load] revives it. The process, and other engines in
// the same actor system, go on.
//
// # Snapshots
//
// [Engine.Save] and [Engine.Load] move a world through a file. In memory,
// [Engine.Capture] and [Engine.Restore] roll it back, and [Engine.Fork] copies it.
//
// # Recovery
//
// With a [JournalConfig] and a call of [Engine.Recover], the engine logs each
// tick's inputs and takes checkpoints. A process that is killed then comes back
// with all that [Submit] acknowledged. A tick that fails is tried again from the
// journal, and an input that fails it again is set aside. [Engine.Record] and
// [Engine.Replay] keep and repeat one run in one file.
package atoll
