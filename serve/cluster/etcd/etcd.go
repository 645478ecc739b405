package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	protocluster "github.com/asynkron/protoactor-go/cluster"
	protoetcd "github.com/asynkron/protoactor-go/cluster/clusterproviders/etcd"
	"github.com/asynkron/protoactor-go/remote"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/cluster"
)

// New returns a provider for one node's [cluster.Config.Provider]. It connects
// when the node starts, and lists it under "/atoll/CLUSTER/". The config's
// DialTimeout, by default 5 s, also bounds each call.
func New(config clientv3.Config) cluster.Provider { return &provider{config: config} }

// A provider is Proto.Actor's, with a deadline on each call and a connection
// that is closed with the node.
type provider struct {
	config clientv3.Config
	inner  *protoetcd.Provider
	conn   atomic.Pointer[grpc.ClientConn]
	cancel context.CancelFunc
}

func (p *provider) Start(ctx context.Context, listing cluster.Listing) (err error) {
	config := p.config
	if len(config.Endpoints) == 0 {
		return diagnostics.BadSetting("endpoints", "must name at least one etcd server")
	}
	config.DialTimeout = cmp.Or(config.DialTimeout, 5*time.Second)
	if config.LogConfig == nil {
		config.Logger = cmp.Or(config.Logger, zap.NewNop())
	}
	config.Context, p.cancel = context.WithCancel(cmp.Or(config.Context, context.Background()))
	config.DialOptions = append(slices.Clip(config.DialOptions), grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			p.conn.Store(conn)
			ctx, cancel := context.WithTimeout(ctx, config.DialTimeout)
			defer cancel()
			// A plain error, as the client would retry a timeout of gRPC's for ever.
			if err := invoke(ctx, method, request, reply, conn, options...); err == nil || ctx.Err() == nil {
				return err
			}
			return fmt.Errorf("no answer from etcd at %q within %v", config.Endpoints, config.DialTimeout)
		}))
	defer context.AfterFunc(ctx, p.cancel)()
	// The provider watches a bare prefix, so without a folder "game" would see "game2".
	if p.inner, err = protoetcd.NewWithConfig("/atoll/"+listing.Cluster, config); err == nil {
		err = p.inner.StartMember(memberList(listing, p.inner))
	}
	if err != nil {
		return errors.Join(err, p.hangUp())
	}
	return nil
}

// memberList gives a provider the list that it updates, but not the gossip that
// goes with one: that shuts out for good a node that has been away, where a
// store lets it back.
func memberList(listing cluster.Listing, provider protocluster.ClusterProvider) *protocluster.Cluster {
	system := actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }),
		actor.WithDeadLetterThrottleInterval(time.Millisecond))
	system.ProcessRegistry.Address = listing.Address
	config := protocluster.Configure(listing.Cluster, provider, nil, remote.Configure("", 0))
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
		listing.Found(addresses)
	})
	return host
}

func (p *provider) Close(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.cancel)()
	return errors.Join(p.inner.Shutdown(true), p.hangUp())
}

func (p *provider) hangUp() error {
	p.cancel()
	if conn := p.conn.Swap(nil); conn != nil {
		return conn.Close()
	}
	return nil
}
