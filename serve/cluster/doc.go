// Package cluster runs worlds on several machines, so that they outlive any one.
//
// [Start] makes a process a [Node] of a cluster. It listens on loopback unless
// told otherwise, and elsewhere needs mutual TLS or an explicit opt-out. It finds
// its peers in a static list, or through a provider such as that of package etcd.
//
// [Host] has a node run its share of the worlds of a [Kind]. A world is placed by
// its name, and starts when it is first called. From any node, [Submit] sends it
// an input, which applies exactly once, and [Ask] reads it. The kind's setup
// function says which it takes, with [OnInput] and [OnAsk]. [Worlds.Rooms] serves
// worlds to the clients of package replica.
//
// Snapshots and logs go to a [Store] that all hosts share: a directory, or object
// storage through package bucket. When a node dies its worlds resume on the rest,
// with every input that was acknowledged. The store, not the network, decides who
// owns a world, so a node that was only paused or cut off can acknowledge nothing
// more. [Node.Close] hands a node's worlds over.
//
// [Lead] and [Follow] have several nodes share the ticks of one world, with the
// result of one machine, and [Distribute] and [Work] share independent jobs.
// docs/spread.md describes those, and docs/cluster.md the rest.
//
// Any goroutine may use a Node or a Worlds. A system must not wait for either.
package cluster
