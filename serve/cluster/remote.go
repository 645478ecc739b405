package cluster

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const (
	// inboxName is the process that frames are addressed to.
	inboxName = "atoll"
	// batchFrames keeps a batch under gRPC's 4 MiB, past which it is lost in silence.
	batchFrames = 24
	// earlyFrames may wait for a connection. Proto.Actor's queue has no bound.
	earlyFrames = 16
)

// A remoteTransport is Proto.Actor's remoting, in an actor system that holds
// nothing else for a peer to address.
type remoteTransport struct {
	system   *actor.ActorSystem
	remote   *remote.Remote
	listener listener
	ctx      context.Context
	cancel   context.CancelFunc

	mu     sync.Mutex
	routes map[string]*route
}

// A route mirrors one of Proto.Actor's endpoints.
type route struct {
	inbox     *actor.PID
	ctx       context.Context // of its stream
	cancel    context.CancelFunc
	connected bool
	early     int
}

func newProtoSystem() *actor.ActorSystem {
	return actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }),
		actor.WithDeadLetterThrottleInterval(time.Millisecond))
}

func listenRemote(config Config, to listener) (transport, error) {
	security, err := config.TLS.credentials(to.untrusted)
	if err != nil {
		return nil, err
	}
	t := &remoteTransport{system: newProtoSystem(), listener: to, routes: map[string]*route{}}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	colon := strings.LastIndexByte(config.Listen, ':')
	port, _ := strconv.Atoi(config.Listen[colon+1:]) // Validate has seen it.
	t.remote = remote.NewRemote(t.system, remote.Configure(config.Listen[:colon], port,
		remote.WithAdvertisedHost(config.Advertise),
		remote.WithEndpointWriterBatchSize(batchFrames),
		remote.WithEndpointWriterQueueSize(64),
		// A failed attempt costs two seconds of sleep, so gRPC does the retrying.
		func(c *remote.Config) { c.MaxRetryCount = 1 },
		remote.WithCallOptions(grpc.WaitForReady(true)),
		remote.WithDialOptions(
			grpc.WithTransportCredentials(security),
			grpc.WithStreamInterceptor(t.openStream),
			grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
				if err := config.checkAddress("peers", address); err != nil {
					to.untrusted(address, err)
					return nil, err
				}
				return new(net.Dialer).DialContext(ctx, "tcp", address)
			}),
			grpc.WithConnectParams(grpc.ConnectParams{
				Backoff:           backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 250 * time.Millisecond},
				MinConnectTimeout: max(2*config.Timeout, 3*time.Second),
			})),
		remote.WithServerOptions(
			grpc.Creds(security),
			grpc.StaticStreamWindowSize(2*window), grpc.StaticConnWindowSize(2*window),
			grpc.ConnectionTimeout(10*time.Second),
			// Proto.Actor's unary calls all panic.
			grpc.UnaryInterceptor(func(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
				return nil, status.Error(codes.Unimplemented, "not served")
			}),
			grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
				return guard(func() error { return serve(server, screenedStream{stream, t.address()}) })
			}))))
	t.system.ProcessRegistry.Add(inbox{to}, inboxName)
	t.system.EventStream.Subscribe(t.onEvent)
	if err := guard(func() error { t.remote.Start(); return nil }); err != nil {
		return nil, failure(CodeListen, "cannot listen on %s", config.Listen).CausedBy(err)
	}
	return t, nil
}

func (t *remoteTransport) address() string { return t.system.Address() }

func (t *remoteTransport) send(address string, data []byte) {
	t.mu.Lock()
	r := t.route(address)
	if !r.connected {
		r.early++
	}
	drop := r.ctx.Err() != nil || !r.connected && r.early > earlyFrames
	t.mu.Unlock()
	if !drop {
		t.remote.SendMessage(r.inbox, nil, wrapperspb.Bytes(data), nil, 0)
	}
}

// openStream gives a stream the context of its route: Proto.Actor's never ends.
func (t *remoteTransport) openStream(_ context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	t.mu.Lock()
	r := t.route(conn.Target())
	t.mu.Unlock()
	// After a failure Proto.Actor sleeps for two seconds, while gRPC would dial on.
	context.AfterFunc(r.ctx, func() { _ = conn.Close() })
	return open(r.ctx, desc, conn, method, options...)
}

// route finds or makes a route. The caller holds the lock.
func (t *remoteTransport) route(address string) *route {
	r := t.routes[address]
	if r == nil {
		r = &route{inbox: actor.NewPID(address, inboxName)}
		r.ctx, r.cancel = context.WithCancel(t.ctx)
		t.routes[address] = r
	}
	return r
}

func (t *remoteTransport) onEvent(event any) {
	switch event := event.(type) {
	case *remote.EndpointConnectedEvent:
		t.mu.Lock()
		if r := t.routes[event.Address]; r != nil {
			r.connected = true
		}
		t.mu.Unlock()
	case *remote.EndpointTerminatedEvent:
		t.mu.Lock()
		if r := t.routes[event.Address]; r != nil {
			r.cancel()
			delete(t.routes, event.Address)
		}
		t.mu.Unlock()
		t.listener.broken(event.Address)
	}
}

func (t *remoteTransport) reset(address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.routes[address]; r != nil && r.connected {
		r.cancel()
	}
}

func (t *remoteTransport) forget(address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.routes[address]; r != nil {
		r.cancel()
	}
}

func (t *remoteTransport) close() {
	t.cancel()
	t.remote.Shutdown(false) // The graceful way waits ten seconds for peers to hang up.
}

// An inbox is a process without a mailbox: frames are handled as they are read.
type inbox struct{ listener listener }

func (i inbox) SendUserMessage(_ *actor.PID, message any) {
	if data, ok := message.(*wrapperspb.BytesValue); ok {
		i.listener.received(data.GetValue())
	}
}

func (inbox) SendSystemMessage(*actor.PID, any) {}
func (inbox) Stop(*actor.PID)                   {}

// A screenedStream lets nothing but frames through.
type screenedStream struct {
	grpc.ServerStream
	address string
}

func (s screenedStream) RecvMsg(into any) error {
	if err := s.ServerStream.RecvMsg(into); err != nil {
		return err
	}
	message, _ := into.(*remote.RemoteMessage)
	batch := message.GetMessageBatch()
	if batch == nil {
		return nil
	}
	if !slices.Equal(batch.GetTypeNames(), []string{"google.protobuf.BytesValue"}) ||
		len(batch.GetTargets()) != 1 || batch.GetTargets()[0].GetId() != inboxName {
		return status.Error(codes.InvalidArgument, "not a message of an Atoll node")
	}
	// Proto.Actor would pass on what is sent to another name of this node.
	batch.Targets[0].Address = s.address
	return nil
}
