package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	protocluster "github.com/asynkron/protoactor-go/cluster"
	protoetcd "github.com/asynkron/protoactor-go/cluster/clusterproviders/etcd"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"github.com/atoll/atoll/diagnostics"
)

// A Provider is Proto.Actor's etcd provider, for [cluster.Config.Provider], with
// a deadline on each call and a connection that is closed with the node.
type Provider struct {
	config clientv3.Config
	inner  *protoetcd.Provider
	conn   atomic.Pointer[grpc.ClientConn]
	cancel context.CancelFunc
}

// New returns a provider that connects when its node starts. The config's
// DialTimeout, by default 5 s, also bounds each call.
func New(config clientv3.Config) *Provider { return &Provider{config: config} }

// StartMember lists a node under "/atoll/CLUSTER/", and watches for others.
func (p *Provider) StartMember(c *protocluster.Cluster) error {
	return p.start(c, (*protoetcd.Provider).StartMember)
}

// StartClient watches for nodes, and lists none.
func (p *Provider) StartClient(c *protocluster.Cluster) error {
	return p.start(c, (*protoetcd.Provider).StartClient)
}

func (p *Provider) start(c *protocluster.Cluster, start func(*protoetcd.Provider, *protocluster.Cluster) error) (err error) {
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
	// The provider watches a bare prefix, so without a folder "game" would see "game2".
	if p.inner, err = protoetcd.NewWithConfig("/atoll/"+c.Config.Name, config); err == nil {
		err = start(p.inner, c)
	}
	if err != nil {
		return errors.Join(err, p.hangUp())
	}
	return nil
}

// Shutdown takes the node off the list.
func (p *Provider) Shutdown(graceful bool) error {
	return errors.Join(p.inner.Shutdown(graceful), p.hangUp())
}

func (p *Provider) hangUp() error {
	p.cancel()
	if conn := p.conn.Swap(nil); conn != nil {
		return conn.Close()
	}
	return nil
}
