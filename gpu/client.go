package gpu

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// Work runs on the actor, and has the device to itself until it returns. The
// objects it makes belong to its client, and are for that client's later work
// only. If it fails or panics, the client's unsubmitted commands are dropped.
// It must not wait for the actor, as by a [Future].
type Work func(*Device) error

// ClientConfig sets up a [Client]. The zero value works.
type ClientConfig struct {
	// Name appears in errors and stats. Default "client".
	Name string `toml:"name"`
	// BudgetBytes is the most memory in the client's buffers and textures.
	// Default: no limit but the device's.
	BudgetBytes int `toml:"budget_bytes"`
	// Priority is the larger, the more urgent. Clients take turns. A turn is up
	// to 256 pieces of work, 8 while an equal waits, and 1 while a more urgent
	// client does, so none starves.
	Priority int `toml:"priority"`
	// Capacity is how much work may be queued. Default: the system's for links.
	Capacity int `toml:"capacity"`
	// Rebuild runs like work, on the device that replaces a lost one and before
	// any other work there. All objects of the old device are gone, and using
	// one is an error with [CodeLost].
	Rebuild func(device *Device, loss error) error `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c ClientConfig) Validate() error {
	if c.BudgetBytes < 0 {
		return diagnostics.BadSetting("budget_bytes", fmt.Sprintf("must not be negative, as %d is", c.BudgetBytes))
	}
	return actors.LinkConfig{Capacity: c.Capacity}.Validate()
}

// Client is one user of an [Actor], with a link of its own. One goroutine at a
// time may call Submit, Do and Flush; any may call the rest.
type Client struct {
	config   ClientConfig
	link     *actors.Link[Work]
	linkID   uint64
	sent     atomic.Int64
	outcomes outcomes
	released chan struct{} // Closed when the client's objects are.

	// The actor's own.
	account account
	failed  int
}

// Connect makes a client. It lasts until it or the actor is closed.
func (a *Actor) Connect(ctx context.Context, config ClientConfig) (*Client, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config.Name = cmp.Or(config.Name, "client")
	client := &Client{
		config:   config,
		outcomes: outcomes{actor: a.ref},
		released: make(chan struct{}),
		account:  account{name: config.Name, budget: config.BudgetBytes},
	}
	link, err := actors.ConnectBatch(a.ref, func(o *deviceOwner, c *actors.Context, batch *actors.Batch[Work]) {
		o.takeTurn(c, client, batch)
	}, actors.LinkConfig{Name: config.Name, Capacity: config.Capacity})
	if err != nil {
		return nil, err
	}
	client.link, client.linkID = link, link.Stats().ID
	if _, err := actors.Ask(ctx, a.ref, (*deviceOwner).admit, client); err != nil {
		link.Close()
		return nil, err
	}
	return client, nil
}

// Submit queues work, which runs after the client's earlier work, whether that
// failed or not. It allocates nothing, and blocks only while the queue is full.
// A closure or method value that is made anew for each call does allocate.
func (c *Client) Submit(ctx context.Context, work Work) (Future, error) {
	if work == nil {
		return Future{}, failure(CodeMisuse, "client %q: the work is nil", c.config.Name)
	}
	if err := c.link.Send(ctx, work); err != nil {
		return Future{}, err
	}
	return Future{&c.outcomes, c.sent.Add(1)}, nil
}

// Do is Submit and [Future.Wait]. If ctx ends, the work may still run.
func (c *Client) Do(ctx context.Context, work Work) error {
	future, err := c.Submit(ctx, work)
	if err != nil {
		return err
	}
	return future.Wait(ctx)
}

// Flush waits until the actor and the GPU have done all the client's work. It
// returns the first failure since the last Flush, that of a Rebuild included.
func (c *Client) Flush(ctx context.Context) error {
	err := c.Do(ctx, (*Device).Wait)
	return cmp.Or(c.outcomes.takeFirstFailure(), err)
}

// Close refuses new work, and waits until the queued work is done and the
// client's objects are closed. If ctx ends first, that still happens.
func (c *Client) Close(ctx context.Context) error {
	c.link.Close()
	select {
	case <-c.released:
	case <-c.outcomes.actor.Done():
	case <-ctx.Done():
		return fmt.Errorf("closing GPU client %q: %w", c.config.Name, context.Cause(ctx))
	}
	return nil
}
