package cluster

import "context"

// A Provider finds the peers of one node as they come and go. Package etcd has
// one. Whether a peer is alive is not for it to say: heartbeats do.
type Provider interface {
	// Start lists the node for others to find, and begins to watch for them.
	// ctx bounds the start alone.
	Start(ctx context.Context, listing Listing) error

	// Close takes the node off the list. It is called once, if Start succeeded.
	Close(ctx context.Context) error
}

// A Listing is what a node gives its [Provider].
type Listing struct {
	// Cluster is [Config.Name].
	Cluster string
	// Address is the host and port at which others reach the node.
	Address string
	// Found takes the addresses of all listed nodes, whenever they change. They
	// may include the node's own. Any goroutine may call it.
	Found func(addresses []string)
}

func (n *Node) startProvider(ctx context.Context) error {
	listing := Listing{Cluster: n.config.Name, Address: n.Address(), Found: n.list}
	if err := guard(func() error { return n.config.Provider.Start(ctx, listing) }); err != nil {
		return failure(CodeListen, "the provider of cluster %q cannot list this node", n.config.Name).CausedBy(err)
	}
	return nil
}

func (n *Node) closeProvider(ctx context.Context) {
	if err := guard(func() error { return n.config.Provider.Close(ctx) }); err != nil {
		n.report(warning(CodeListen, "the provider may list this node for a while yet").CausedBy(err))
	}
}
