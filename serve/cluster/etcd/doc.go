// Package etcd lets the nodes of a cluster find each other through etcd.
//
// Each node lists itself there under a lease, and watches the list. Whether a
// listed node is alive is still for heartbeats to say, so a cluster goes on while
// etcd is down; only new nodes have to wait for it.
//
// A provider is for one node, which alone calls it.
package etcd
