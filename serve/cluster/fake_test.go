package cluster

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
)

// A fakeNetwork joins nodes in memory, where Proto.Actor's own data races do not
// get in the way. It works inside a synctest bubble.
type fakeNetwork struct {
	mu    sync.Mutex
	ends  map[string]*fakeEnd
	first string
	drop  func(from, to string, f frame) bool
}

type fakeEnd struct {
	network *fakeNetwork
	name    string
	queue   [][]byte
	arrived chan struct{}
	closed  chan struct{}
}

// start adds a node, which joins the first unless config has peers. It is closed with the test.
func (w *fakeNetwork) start(t testing.TB, config Config) *Node {
	t.Helper()
	n, err := w.tryStart(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func (w *fakeNetwork) tryStart(t testing.TB, config Config) (*Node, error) {
	if config.Peers == nil && w.first != "" {
		config.Peers = []string{w.first}
	}
	return startForTest(t, config, w.listen)
}

// startAll starts count nodes, and waits until they all know each other.
func (w *fakeNetwork) startAll(t testing.TB, count int, config Config) []*Node {
	t.Helper()
	nodes := make([]*Node, count)
	for i := range nodes {
		nodes[i] = w.start(t, config)
	}
	for _, n := range nodes {
		if _, err := n.Await(t.Context(), count); err != nil {
			t.Fatal(err)
		}
	}
	return nodes
}

func startForTest(t testing.TB, config Config, listen func(Config, listener) (transport, error)) (*Node, error) {
	if config.Build == "" {
		config.Build = "test"
	}
	silent := zerolog.Nop()
	system, err := actors.NewSystem(actors.Config{Logger: &silent})
	if err != nil {
		return nil, err
	}
	config.Actors = system
	n, err := start(t.Context(), config, listen)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), time.Minute)
		defer cancel()
		if n != nil {
			_ = n.Close(ctx) // A test that cares has closed it.
		}
		if err := system.Close(ctx); err != nil {
			t.Error(err)
		}
	})
	return n, err
}

// lose has the network drop the frames that match, until the next call.
func (w *fakeNetwork) lose(drop func(from, to string, f frame) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop = drop
}

// isolate cuts a node off, until lose(nil).
func (w *fakeNetwork) isolate(n *Node) {
	w.lose(func(from, to string, _ frame) bool { return from == n.Address() || to == n.Address() })
}

func (w *fakeNetwork) listen(config Config, to listener) (transport, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	end := &fakeEnd{network: w, name: config.Advertise, arrived: make(chan struct{}, 1), closed: make(chan struct{})}
	if end.name == "" {
		end.name = fmt.Sprintf("127.0.0.1:%d", 7001+len(w.ends))
	}
	if w.ends == nil {
		w.ends, w.first = map[string]*fakeEnd{}, end.name
	}
	w.ends[end.name] = end
	go end.deliver(to)
	return end, nil
}

func (e *fakeEnd) deliver(to listener) {
	for {
		select {
		case <-e.closed:
			return
		case <-e.arrived:
		}
		e.network.mu.Lock()
		queue := e.queue
		e.queue = nil
		e.network.mu.Unlock()
		for _, data := range queue {
			to.received(data)
		}
	}
}

func (e *fakeEnd) send(address string, data []byte) {
	w := e.network
	w.mu.Lock()
	defer w.mu.Unlock()
	f, _ := decodeFrame(data)
	if to := w.ends[address]; to != nil && (w.drop == nil || !w.drop(e.name, address, f)) {
		to.queue = append(to.queue, data)
		notify(to.arrived)
	}
}

func (e *fakeEnd) address() string { return e.name }
func (e *fakeEnd) reset(string)    {}
func (e *fakeEnd) forget(string)   {}
func (e *fakeEnd) close()          { close(e.closed) }
