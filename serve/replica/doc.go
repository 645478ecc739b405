// Package replica serves worlds as rooms over WebSocket, to browsers and to Go
// clients.
//
// A room is a setup function over an engine. Besides adding systems, it says
// what clients get ([Share], [ShareIf], [Presence], [ShareResource],
// [ShareEvent]), which inputs they may send ([OnInput]), and what a new [Member]
// starts with ([OnJoin]). The first of these calls adds the systems that apply
// joins, inputs and leaves, so make it before adding the systems that should see
// them in the same tick. All three are ordinary inputs of the engine: the same
// setup function replays a room's log with no handler and no client.
//
// A [Handler] opens a room when its first client comes, from a [Source] such as
// [Local], and releases it when its last member has gone or its engine fails.
// It lets nobody in until [Config.Authenticate] is set.
//
// [Dial] returns a [Client], whose copy of the world is read with [Get], [All],
// [Interpolate], [Predict], [GetResource] and [Drain], and which sends inputs
// with [Send] and [Submit]. The handler serves the same client for browsers as
// replica.js.
//
// The setup calls belong in the setup function. Any goroutine may use a Handler
// or a Client.
package replica
