package replica

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

const (
	// maxPending bounds a client's unacknowledged inputs.
	maxPending = 4096
	// maxEvents bounds the events of one type that wait for [Drain].
	maxEvents = 4096
	// maxMessageBytes bounds what a client reads at once, and so a full state.
	maxMessageBytes = 256 << 20
)

// ClientConfig sets up a [Client]. The zero value works.
type ClientConfig struct {
	// Fallbacks are other URLs of the same room, tried in turn.
	Fallbacks []string `toml:"fallbacks"`
	// Delay is how far in the past [Interpolate] shows the world. Default 0.1 s,
	// or two ticks if that is longer.
	Delay time.Duration `toml:"delay"`
	// Timeout is how long a server may be silent before the client reconnects.
	// Default 5 s.
	Timeout time.Duration `toml:"timeout"`

	// Header goes with each handshake, for [Config.Authenticate].
	Header http.Header `toml:"-"`
	// HTTPClient makes the handshakes. Default [http.DefaultClient].
	HTTPClient *http.Client `toml:"-"`
	// OnFrame, if set, is called when the copy has changed, on the goroutine that
	// changes it. It may read the copy and call [Send], but must not wait for
	// the client.
	OnFrame func(*Client) `toml:"-"`
}

// Validate reports the first setting that is out of range.
func (c ClientConfig) Validate() error {
	return cmp.Or(within("delay", c.Delay, time.Millisecond, 10*time.Second), within("timeout", c.Timeout, time.Second, time.Hour))
}

// A Client is a member of a room, with a copy of what it may see. When its
// connection breaks it reconnects and resumes, until it is closed or refused.
// Any goroutine may use it.
type Client struct {
	config ClientConfig
	urls   []string
	token  wire.Token
	stop   context.CancelFunc
	done   chan struct{}
	nudges chan struct{} // wakes the writer

	mu      sync.Mutex
	err     error
	changed chan struct{} // made by the first to wait, and closed at the next change
	leaving bool
	session uint64
	self    ecs.Entity
	catalog catalog
	worldCopy
	events map[string][][]byte // by the name of their type, until drained

	// pending holds the inputs after number acked. The copy reflects those up
	// to number applied.
	pending        []pendingInput
	acked, applied uint64
	unfinished     error // why inputs that Close waited for were abandoned
	line
}

type pendingInput struct {
	name    string
	data    []byte
	receipt chan receipt // nil unless someone waits
}

type receipt struct {
	tick uint64
	err  error
}

// Dial joins the room at a URL such as "wss://example.com/rooms/lobby", and
// returns once the first state has arrived. It tries each URL once. The caller
// must Close the client; ctx bounds the dial alone.
func Dial(ctx context.Context, url string, config ClientConfig) (*Client, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, 5*time.Second)
	c := &Client{config: config, events: map[string][][]byte{}, urls: append([]string{url}, config.Fallbacks...), done: make(chan struct{}), nudges: make(chan struct{}, 1)}
	_, _ = rand.Read(c.token[:]) // It never fails.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	c.stop = stop
	go func() {
		defer close(c.done)
		c.fail(c.run(life))
	}()
	if err := c.Await(ctx, func() bool { return c.Self() != 0 }); err != nil {
		c.stop()
		<-c.done
		return nil, err
	}
	return c, nil
}

// Self returns the client's own entity, which has a [Member]. It changes if the
// client comes back after the room has forgotten it.
func (c *Client) Self() ecs.Entity {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.self
}

// Tick returns the tick that the copy shows.
func (c *Client) Tick() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tick
}

// Connected is false while the client is reconnecting, and once it has ended.
func (c *Client) Connected() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.welcomed
}

// Pending returns the number of inputs that are not yet acknowledged.
func (c *Client) Pending() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending)
}

// Err returns why the client has ended, or nil.
func (c *Client) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Await returns once a condition holds, which it tests whenever the copy or the
// connection has changed. It fails if the client or ctx ends first.
func (c *Client) Await(ctx context.Context, holds func() bool) error {
	for {
		c.mu.Lock()
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		changed, err := c.changed, c.err
		c.mu.Unlock()
		if holds() {
			return nil
		}
		if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Close waits until all inputs are acknowledged, and leaves the room. It returns
// an error if some that it waits for never will be. If ctx ends first, it hangs up.
func (c *Client) Close(ctx context.Context) error {
	c.mu.Lock()
	c.leaving = true
	unreachable := !c.welcomed && len(c.pending) == 0
	c.mu.Unlock()
	if c.nudge(); unreachable {
		c.stop()
	}
	select {
	case <-c.done:
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.unfinished
	case <-ctx.Done():
		err := failure(CodeClosed, "the client hung up with %d inputs unacknowledged", c.Pending()).CausedBy(ctx.Err())
		c.stop()
		<-c.done
		return err
	}
}

// Send queues an input of a type that the room takes, and never waits. It will
// apply exactly once and in order, across reconnects, while the session lasts.
func Send[T any](c *Client, input T) error { return enqueue(c, &input, nil) }

// Submit is a [Send] that waits for the acknowledgement, and returns the tick in
// which the input applied. If ctx ends first, the input stays queued.
func Submit[T any](ctx context.Context, c *Client, input T) (tick uint64, err error) {
	receipts := make(chan receipt, 1)
	if err := enqueue(c, &input, receipts); err != nil {
		return 0, err
	}
	select {
	case r := <-receipts:
		return r.tick, r.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func enqueue[T any](c *Client, input *T, receipts chan receipt) error {
	if reflect.TypeFor[T]().Kind() == reflect.Pointer {
		return failure(CodeModel, "an input is sent as a value, not as a %T", *input)
	}
	data, err := layout.Encode(nil, input)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.err != nil:
		return c.err
	case c.leaving:
		return errClientClosed()
	case len(c.pending) == maxPending:
		return failure(CodeLimit, "%d inputs are unacknowledged already", maxPending)
	case len(data) > c.catalog.MaxInputBytes:
		return failure(CodeLimit, "a %s of %d bytes is past the room's limit of %d", nameOf[T](), len(data), c.catalog.MaxInputBytes)
	}
	if _, err := agreed[T]("input", c.catalog.Inputs); err != nil {
		return err
	}
	c.pending = append(c.pending, pendingInput{nameOf[T](), data, receipts})
	c.nudge()
	return nil
}

// agreed returns the place of T in a list of the catalog.
func agreed[T any](noun string, list []description) (int, error) {
	schema, err := layout.Of[T]().Schema()
	switch i := find(list, nameOf[T]()); {
	case i < 0:
		return 0, failure(CodeModel, "the room has no %s %s", noun, nameOf[T]())
	case err != nil:
		return 0, err
	case !schema.Equal(list[i].Schema):
		return 0, failure(CodeModel, "the room's %s %s is %s, but the client's is %s", noun, nameOf[T](), list[i].Schema, schema)
	default:
		return i, nil
	}
}

func errClientClosed() error { return failure(CodeClosed, "the client is closed") }

func (c *Client) nudge() {
	select {
	case c.nudges <- struct{}{}:
	default:
	}
}

func (c *Client) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.end(err)
}

// The methods below are called with mu held.

func (c *Client) end(err error) {
	if c.err == nil {
		c.err = err
		c.abandonPending(err)
		c.stop()
		c.announce()
	}
}

func (c *Client) abandonPending(err error) {
	if c.leaving && len(c.pending) > 0 {
		c.unfinished = failure(CodeClosed, "the client closed with %d inputs unacknowledged", len(c.pending)).CausedBy(err)
	}
	for _, input := range c.pending {
		if input.receipt != nil {
			input.receipt <- receipt{err: err}
		}
	}
	c.pending = nil
}

func (c *Client) announce() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}
