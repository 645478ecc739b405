package cluster

import (
	"context"
	"io"
	"math/rand/v2"
	"sync"
)

const (
	// window is the cost that a sender may have under way on one channel.
	window = 4 << 20
	// frameCost is added to the size of a frame, so that empty ones are bounded too.
	frameCost   = 128
	maxMessage  = 1 << 31
	maxChannels = 1024 // with one peer
)

// A channel carries messages between two nodes, both ways, whole and in order.
// Once one may have been lost, or the peer has gone, it fails at both ends and
// for good. Any goroutine may use it.
//
// Credits bound its memory: the receiver holds the next message, of any size,
// and a window of those after it. Beyond that, send waits.
type channel struct {
	node    *Node
	id      uint64
	peer    Member
	turn    chan struct{} // held while a message is sent
	credits chan struct{} // signals more credit
	arrived chan struct{} // signals a message
	done    chan struct{} // closed once err is set

	mu  sync.Mutex
	err error
	// These count cost from the channel's start.
	sent, granted       uint64
	received, announced uint64
	partial             []byte // has the capacity of the whole message
	queue               []queued
}

type queued struct {
	message []byte
	end     uint64 // received, after its last frame
}

// listen calls serve, on a goroutine of its own, with each channel that a peer
// opens on a topic, and closes the channel when that returns. Close waits for it.
func (n *Node) listen(topic string, serve func(*channel)) (stop func(), err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.topics[topic] != nil {
		return nil, failure(CodeModel, "node %s already serves %s", n.Address(), topic)
	}
	n.topics[topic] = serve
	return sync.OnceFunc(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.topics, topic)
	}), nil
}

// dial opens a channel to another member, without waiting. If nobody listens
// there, the channel fails with [CodeUnreachable]. The caller must close it.
func (n *Node) dial(to Member, topic string) (*channel, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	peer := n.peers[to.ID]
	switch {
	case n.Err() != nil:
		return nil, n.Err()
	case peer == nil:
		return nil, failure(CodeUnreachable, "node %s is not a peer of this one", to.Address)
	case len(peer.channels) >= maxChannels:
		return nil, failure(CodeLimit, "there are %d channels to node %s already", maxChannels, to.Address)
	}
	c := n.newChannel(peer, rand.Uint64())
	c.post(frameOpen, 0, []byte(topic))
	return c, nil
}

func (n *Node) newChannel(peer *contact, id uint64) *channel {
	signal := func() chan struct{} { return make(chan struct{}, 1) }
	c := &channel{node: n, id: id, peer: peer.beat.Member, turn: signal(), credits: signal(), arrived: signal(), done: signal()}
	peer.channels[id] = c
	return c
}

// channelFor returns the channel that is to handle a frame, if there is one.
func (n *Node) channelFor(f frame) *channel {
	n.mu.Lock()
	defer n.mu.Unlock()
	peer := n.peers[f.from]
	if peer == nil || f.to != n.id || n.Err() != nil {
		return nil
	}
	peer.silence = 0
	if c := peer.channels[f.channel]; c != nil || f.kind == frameClose {
		return c
	}
	problem := "has no such channel"
	if f.kind == frameOpen {
		serve := n.topics[string(f.body)]
		if serve != nil && len(peer.channels) < maxChannels {
			c := n.newChannel(peer, f.channel)
			n.work.Go(func() {
				defer c.close()
				if err := guard(func() error { serve(c); return nil }); err != nil {
					n.report(failure(CodeUnreachable, "serving node %s failed", c.peer.Address).CausedBy(err))
					c.fail(err)
				}
			})
			return nil
		}
		problem = "does not serve " + string(f.body)
	}
	n.transport.send(peer.address, frame{kind: frameClose, from: n.id, to: f.from, channel: f.channel, body: []byte(problem)}.encode())
	return nil
}

// send returns once a copy of the message is on its way. If ctx ends in the
// middle of a message, the channel fails.
func (c *channel) send(ctx context.Context, message []byte) error {
	if uint64(len(message)) > maxMessage {
		return failure(CodeLimit, "a message between nodes may have 2 GiB, not %d bytes", len(message))
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for kind, rest := frameFirst, message; ; {
		chunk := rest[:min(len(rest), chunkSize)]
		c.mu.Lock()
		err, room := c.err, c.sent-c.granted < window
		if err == nil && room {
			c.post(kind, uint64(len(message)), chunk)
			c.sent += uint64(len(chunk)) + frameCost
			kind, rest = frameMore, rest[len(chunk):]
		}
		c.mu.Unlock()
		if err != nil || room && len(rest) == 0 {
			return err
		}
		if room {
			continue
		}
		select {
		case <-c.credits:
		case <-c.done:
		case <-ctx.Done():
			if kind == frameMore {
				c.fail(failure(CodeUnreachable, "a message to node %s was given up halfway", c.peer.Address))
			}
			return ctx.Err()
		}
	}
}

// receive returns the next message, which the caller then owns. After the last
// that arrived it returns why the channel has ended: [io.EOF] if the peer closed it.
func (c *channel) receive(ctx context.Context) ([]byte, error) {
	for {
		c.mu.Lock()
		if len(c.queue) > 0 {
			defer c.mu.Unlock()
			return c.pop(), nil
		}
		err := c.err
		c.mu.Unlock()
		if err != nil {
			return nil, err
		}
		select {
		case <-c.arrived:
		case <-c.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// close ends the channel. The peer still receives what was sent.
func (c *channel) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finish(failure(CodeClosed, "the channel to node %s is closed", c.peer.Address), "")
}

func (c *channel) fail(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finish(cause, "gave up a channel")
}

// probe lets the peer find out that the last frame was lost, and makes up for
// lost credit. It reports whether the channel is open.
func (c *channel) probe() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.grant(0)
	return c.err == nil
}

func (c *channel) handle(f frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.err != nil:
	case f.kind == frameClose && len(f.body) > 0:
		c.finish(failure(CodeUnreachable, "node %s %s", c.peer.Address, f.body), "has no such channel")
	case f.offset != c.received:
		c.finish(failure(CodeUnreachable, "a message from node %s was lost", c.peer.Address), "has missed a message")
	case f.kind == frameClose:
		c.finish(io.EOF, "")
	case f.kind == frameCredit:
		c.granted = max(c.granted, min(f.count, c.sent))
		notify(c.credits)
	case !c.assemble(f):
		c.finish(failure(CodeUnreachable, "node %s broke the rules of a channel", c.peer.Address), "got a bad frame")
	}
}

// assemble adds a frame to its message. Here and below, the caller holds the lock.
func (c *channel) assemble(f frame) (ok bool) {
	size := uint64(len(f.body))
	switch first := f.kind == frameFirst; {
	case first != (c.partial == nil), f.count > maxMessage, c.received-c.announced >= window:
		return false
	case first && f.count == size:
		c.partial = f.body[:size:size]
	case first && f.count > size:
		c.partial = append(make([]byte, 0, f.count), f.body...)
	case len(f.body) <= cap(c.partial)-len(c.partial):
		c.partial = append(c.partial, f.body...)
	default:
		return false
	}
	if c.received += size + frameCost; len(c.partial) == cap(c.partial) {
		c.queue, c.partial = append(c.queue, queued{c.partial, c.received}), nil
		notify(c.arrived)
	}
	c.grant(window / 4)
	return true
}

func (c *channel) pop() []byte {
	message := c.queue[0].message
	c.queue[0] = queued{}
	if c.queue = c.queue[1:]; len(c.queue) > 0 {
		notify(c.arrived)
	}
	c.grant(window / 4)
	return message
}

// grant gives credit for all up to the end of the next message, if that is at
// least so much more than last time.
func (c *channel) grant(least uint64) {
	credit := c.received
	if len(c.queue) > 0 {
		credit = c.queue[0].end
	}
	if c.err == nil && credit-c.announced >= least {
		c.announced = credit
		c.post(frameCredit, credit, nil)
	}
}

// finish ends the channel, and tells the peer what this node did.
func (c *channel) finish(cause error, tell string) {
	if c.err == nil {
		c.err, c.partial = cause, nil
		close(c.done)
		c.post(frameClose, 0, []byte(tell))
	}
}

func (c *channel) post(kind frameKind, count uint64, body []byte) {
	c.node.transport.send(c.peer.Address, frame{kind, c.node.id, c.peer.ID, c.id, c.sent, count, body}.encode())
}

func notify(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
