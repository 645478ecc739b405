package cluster

import (
	"net"
	"strconv"
	"strings"

	protocluster "github.com/asynkron/protoactor-go/cluster"
	"github.com/asynkron/protoactor-go/remote"
)

// startProvider has a Proto.Actor cluster provider list the node and find its
// peers. The provider gets a member list, but not the gossip that goes with one:
// that shuts out for good a node that has been away, where a store lets it back.
func (n *Node) startProvider() error {
	system := newProtoSystem()
	system.ProcessRegistry.Address = n.Address()
	config := protocluster.Configure(n.config.Name, n.config.Provider, nil, remote.Configure("", 0))
	host := protocluster.New(system, config)
	host.Remote = remote.NewRemote(system, config.RemoteConfig) // Never started: it holds the block list.
	system.EventStream.Subscribe(func(event any) {
		topology, ok := event.(*protocluster.ClusterTopology)
		if !ok {
			return
		}
		*host.Remote.BlockList() = *remote.NewBlockList()
		var addresses []string
		for _, member := range topology.GetMembers() {
			addresses = append(addresses, net.JoinHostPort(strings.Trim(member.GetHost(), "[]"), strconv.Itoa(int(member.GetPort()))))
		}
		n.list(addresses)
	})
	if err := guard(func() error { return n.config.Provider.StartMember(host) }); err != nil {
		return failure(CodeListen, "the provider of cluster %q cannot list this node", n.config.Name).CausedBy(err)
	}
	return nil
}
