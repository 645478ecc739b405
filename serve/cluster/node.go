package cluster

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// A Node is one process's place in a cluster. Any goroutine may use it.
type Node struct {
	config    Config
	id        uint64
	system    *actors.System
	transport transport

	ctx  context.Context // ends, with the reason, when the node closes or is refused
	end  context.CancelCauseFunc
	work sync.WaitGroup // the heart, and the handlers of channels

	closeOnce sync.Once
	closeErr  error

	// mu is taken before a channel's lock, never after.
	mu       sync.Mutex
	self     beat
	greeting []byte // self, encoded
	contacts map[string]*contact
	peers    map[uint64]*contact // the contacts that are heard, by ID
	members  []Member
	changed  chan struct{} // closed and replaced with members
	closing  bool          // Close has been called
	leaving  bool          // it has drained the node
	topics   map[string]func(*channel)
	drains   []func(context.Context) error
}

// Start listens, and joins the cluster. If there are peers it waits until one
// has answered, or for [Config.Timeout], and goes on looking for the rest. A
// cluster of another name or build refuses it, with [CodeRefused].
//
// The caller must Close the node; ctx bounds the start alone.
func Start(ctx context.Context, config Config) (*Node, error) {
	return start(ctx, config, listenRemote)
}

func start(ctx context.Context, config Config, listen func(Config, listener) (transport, error)) (*Node, error) {
	n, err := newNode(config)
	if err != nil {
		return nil, err
	}
	if err := n.listenOn(listen); err != nil {
		return nil, errors.Join(err, n.closeOwnSystem(ctx))
	}
	n.list(nil)
	n.work.Go(n.keepBeating)
	if config.Provider != nil {
		if err = n.startProvider(ctx); err != nil {
			n.config.Provider = nil
		}
	}
	if err == nil {
		err = n.meet(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close(ctx))
	}
	return n, nil
}

func newNode(config Config) (n *Node, err error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if config = config.withDefaults(); config.Build == "" {
		if config.Build, err = executableHash(); err != nil {
			return nil, diagnostics.BadSetting("build", "must be set, as the executable cannot be read").CausedBy(err)
		}
	}
	n = &Node{
		config: config, id: rand.Uint64() | 1, system: config.Actors,
		contacts: map[string]*contact{}, peers: map[uint64]*contact{},
		changed: make(chan struct{}), topics: map[string]func(*channel){},
	}
	n.ctx, n.end = context.WithCancelCause(context.Background())
	if n.system == nil {
		n.system, err = actors.NewSystem(actors.Config{})
	}
	return n, err
}

// listenOn holds back the first frames until the node knows its address.
func (n *Node) listenOn(listen func(Config, listener) (transport, error)) (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.transport, err = listen(n.config, n); err != nil {
		return err
	}
	n.self = beat{
		Protocol: protocol, Cluster: n.config.Name, Build: n.config.Build, Started: time.Now().UnixNano(),
		Passing: n.config.Advertise == "" && strings.HasSuffix(n.config.Listen, ":0"),
		Member:  Member{ID: n.id, Address: n.transport.address(), Meta: maps.Clone(n.config.Meta)},
	}
	n.announce()
	return nil
}

// meet waits for a first peer, if there may be one.
func (n *Node) meet(ctx context.Context) error {
	n.mu.Lock()
	alone := len(n.contacts) == 0
	n.mu.Unlock()
	if alone {
		return nil
	}
	patience, cancel := context.WithTimeout(ctx, n.config.Timeout)
	defer cancel()
	if _, err := n.Await(patience, 2); errors.Is(err, CodeRefused) {
		return err
	}
	return ctx.Err()
}

// Address returns the host and port at which others reach the node.
func (n *Node) Address() string { return n.transport.address() }

// ID returns the node's [Member.ID].
func (n *Node) ID() uint64 { return n.id }

// Actors returns the actor system that gets the node's diagnostics.
func (n *Node) Actors() *actors.System { return n.system }

// Done returns a channel that is closed when the node has been closed, or has
// been refused by a cluster that it found only after Start.
func (n *Node) Done() <-chan struct{} { return n.ctx.Done() }

// Err returns why Done is closed, or nil.
func (n *Node) Err() error { return context.Cause(n.ctx) }

// Close drains the node: it hands its worlds to other nodes, and leaves the
// cluster. If ctx ends first it leaves at once, and the rest fail over. Calling
// it again waits for the same result.
func (n *Node) Close(ctx context.Context) error {
	n.closeOnce.Do(func() {
		n.mu.Lock()
		drains := n.drains
		n.closing = true
		n.mu.Unlock()
		results := make([]error, len(drains))
		var draining sync.WaitGroup
		for i, drain := range drains {
			draining.Go(func() { results[i] = drain(ctx) })
		}
		draining.Wait()
		err := errors.Join(results...)
		n.leave(ctx)
		n.transport.close()
		if n.config.Provider != nil {
			n.work.Go(func() { n.closeProvider(ctx) })
		}
		n.closeErr = errors.Join(err, wait(ctx, &n.work), n.closeOwnSystem(ctx))
	})
	return n.closeErr
}

// beforeLeaving calls begin and has Close call drain, unless it is too late for both.
func (n *Node) beforeLeaving(drain func(context.Context) error, begin func()) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closing {
		return failure(CodeClosed, "node %s is closed", n.Address())
	}
	n.drains = append(n.drains, drain)
	begin()
	return nil
}

func (n *Node) closeOwnSystem(ctx context.Context) error {
	if n.config.Actors != nil {
		return nil
	}
	return n.system.Close(ctx)
}

// wait waits for a group, unless ctx ends first.
func wait(ctx context.Context, group *sync.WaitGroup) error {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (n *Node) report(record *diagnostics.Record) { n.system.Report(record.From("cluster")) }

func (n *Node) received(data []byte) {
	f, ok := decodeFrame(data)
	if !ok || f.from == n.id {
		return
	}
	if f.kind >= frameOpen {
		if c := n.channelFor(f); c != nil {
			c.handle(f)
		}
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() == nil {
		n.handleMembership(f)
	}
}

func (n *Node) broken(address string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if peer := n.contacts[address]; peer != nil {
		peer.failChannels(failure(CodeUnreachable, "the connection to node %s broke", address))
	}
}

func (n *Node) untrusted(address string, cause error) {
	if n.ctx.Err() == nil {
		n.report(warning(CodeRefused, "no trusted connection with %s", address).CausedBy(cause))
	}
}
