// Package cluster runs worlds on several machines.
//
// [Start] makes a process a [Node] of a cluster. It listens on loopback unless
// told otherwise, and elsewhere needs mutual TLS or an explicit opt-out. It finds
// its peers in a static list, or through a provider such as that of package etcd.
//
// Any goroutine may use a Node.
package cluster
