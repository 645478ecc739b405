// Package actors runs typed actors on Proto.Actor, joined by lock-free links.
//
// An actor is a Go value whose methods run one at a time. [Spawn] starts one in
// a [System]. A handler is a method expression, so an actor takes any number of
// message types with no type switch:
//
//	func (c *Counter) Add(_ *actors.Context, n int) { c.total += n }
//
//	counter, err := actors.Spawn(system, "counter", func() *Counter { return new(Counter) })
//	link, err := actors.Connect(counter, (*Counter).Add, actors.LinkConfig{})
//	err = link.Send(ctx, 1)
//
// Messages travel in two ways. A [Link] is a bounded ring with one sender, and
// allocates nothing: use it for data. [Tell] and [Ask] use the actor's control
// queue, which takes messages from any goroutine. Each keeps its own order, and
// there is no order between them.
//
// An actor has a goroutine only while it has work. A panic in a handler costs
// that one message: it becomes a record on the system's diagnostics bus, and
// the actor restarts as its [Supervision] says.
//
// Any goroutine may use a System or a [Ref]. A Link has one sender at a time.
// The methods of a [Context] are for its own actor, unless they say otherwise.
package actors
