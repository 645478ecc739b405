package gpu

import (
	"slices"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

const (
	// maxClients is the most open clients of an actor.
	maxClients = 256
	// turnAmongEquals is how much work a client does before it yields to
	// another of its priority.
	turnAmongEquals = 8
)

// A deviceOwner is the value of the actor.
type deviceOwner struct {
	config  Config
	device  *Device
	clients []*Client
	losses  int
	// reopenPeriod is the time between attempts to replace a lost device.
	reopenPeriod time.Duration
	// loss is set while device is a lost one that waits for its successor.
	loss error
}

func (o *deviceOwner) openFirst(c *actors.Context, _ struct{}) (_ struct{}, err error) {
	onError := o.config.OnError
	o.config.OnError = func(record *diagnostics.Record) {
		c.Report(record)
		if onError != nil {
			onError(record)
		}
	}
	o.device, err = Open(o.config)
	return struct{}{}, err
}

// Stop closes the device.
func (o *deviceOwner) Stop(*actors.Context) {
	if o.device != nil {
		o.device.Close()
	}
}

func (o *deviceOwner) admit(_ *actors.Context, client *Client) (struct{}, error) {
	if len(o.clients) >= maxClients {
		return struct{}{}, failure(CodeLimit, "client %q: the limit of %d clients is reached", client.config.Name, maxClients)
	}
	o.clients = append(o.clients, client)
	return struct{}{}, nil
}

// Drained frees what a closed client has left.
func (o *deviceOwner) Drained(c *actors.Context, link actors.LinkStats) {
	i := slices.IndexFunc(o.clients, func(client *Client) bool { return client.linkID == link.ID })
	if i < 0 {
		return
	}
	client := o.clients[i]
	defer close(client.released)
	o.clients = slices.Delete(o.clients, i, i+1)
	o.device.closeObjects(func(object *object) bool { return object.owner == &client.account }, "its client was closed")
	_ = o.device.Wait() // The library frees memory when it sees that the GPU is done.
	o.noticeLoss(c)
}

func (o *deviceOwner) stats(*actors.Context, struct{}) (ActorStats, error) {
	stats := ActorStats{Device: o.device.Stats(), Losses: o.losses}
	for _, client := range o.clients {
		done := client.outcomes.done.Load()
		stats.Clients = append(stats.Clients, ClientStats{
			Name: client.config.Name, Priority: client.config.Priority,
			Bytes: client.account.bytes, BudgetBytes: client.account.budget, Objects: client.account.objects,
			Queued: int(max(0, client.sent.Load()-done)), Done: int(done), Failed: client.failed,
		})
	}
	return stats, nil
}

// takeTurn runs a client's work, at least one piece, until it should yield.
func (o *deviceOwner) takeTurn(c *actors.Context, client *Client, batch *actors.Batch[Work]) {
	ran := 0
	for work := range batch.All() {
		o.run(c, client, work)
		if ran++; c.Err() != nil || o.outranked(client, ran) {
			return
		}
	}
}

func (o *deviceOwner) outranked(client *Client, ran int) bool {
	return slices.ContainsFunc(o.clients, func(other *Client) bool {
		mine, theirs := client.config.Priority, other.config.Priority
		ahead := theirs > mine || theirs == mine && other != client && ran >= turnAmongEquals
		return ahead && other.sent.Load() > other.outcomes.done.Load()
	})
}

// run settles the work's future, however the work ends.
func (o *deviceOwner) run(c *actors.Context, client *Client, work Work) {
	err := error(errGoexit)
	defer func() {
		if err != nil {
			err = o.fail(c, client, err)
		}
		// Whoever waits for the future then finds the loss counted.
		defer client.outcomes.settle(err)
		o.noticeLoss(c)
	}()
	err = o.call(client, work)
}

var errGoexit = failure(CodeMisuse, "it called runtime.Goexit")

// call runs work on a client's account.
func (o *deviceOwner) call(client *Client, work Work) (err error) {
	d := o.device
	if err := d.Err(); err != nil {
		return err
	}
	defer d.ownAs(d.ownAs(&client.account))
	defer func() {
		if value := recover(); value != nil {
			err = diagnostics.Recovered(value)
		}
	}()
	if err := work(d); err != nil {
		return err
	}
	// A raw call's error must not fall on the next client.
	return d.check(&d.adapter)
}

// fail reports a client's error, and drops the commands it has not submitted.
func (o *deviceOwner) fail(c *actors.Context, client *Client, cause error) error {
	for _, encoder := range slices.Clone(o.device.recording) {
		if encoder.object.owner == &client.account {
			encoder.Discard()
		}
	}
	client.failed++
	record := diagnostics.Error(CodeWorkFailed, "GPU work of $client$ failed",
		diagnostics.With("client", client.config.Name)).CausedBy(cause).From(c.Name())
	c.Report(record)
	return record
}

// noticeLoss replaces a device that is lost, or that some work has closed.
func (o *deviceOwner) noticeLoss(c *actors.Context) {
	loss := o.device.end()
	if loss == nil || o.loss != nil {
		return
	}
	c.Report(loss)
	o.loss = loss
	o.losses++
	o.device.Close()
	o.reopen(c)
}

func (o *deviceOwner) reopen(c *actors.Context) {
	device, err := Open(o.config)
	if err != nil {
		c.Report(failure(CodeLost, "cannot replace the lost device yet").CausedBy(err))
		_, _ = c.After(o.reopenPeriod, o.reopen) // It fails only for an actor that is stopping.
		return
	}
	loss := o.loss
	o.device, o.loss = device, nil
	c.Report(diagnostics.Warn(CodeRestored, "a new device on $adapter$ replaces the lost one",
		diagnostics.With("adapter", device.adapter.String())).CausedBy(loss))
	for _, client := range o.clients {
		if rebuild := client.config.Rebuild; rebuild != nil {
			if err := o.call(client, func(d *Device) error { return rebuild(d, loss) }); err != nil {
				client.outcomes.note(o.fail(c, client, err))
			}
		}
	}
}
