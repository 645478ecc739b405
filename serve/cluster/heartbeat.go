package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

const (
	// beatsPerTimeout is how many beats a node may miss. Silence is counted in the
	// listener's own beats, so a node that was paused blames nobody for it.
	beatsPerTimeout = 10
	// forgetAfter is how long a silent address is tried, unless it is listed.
	forgetAfter = 10 * time.Minute
	maxContacts = 4 * maxMembers
)

// A beat is what a node tells every address that it knows, again and again.
type beat struct {
	Protocol       int
	Cluster, Build string
	Started        int64
	Member
	// Passing is set if the node's port was any free one, at which it will not be back.
	Passing bool
	// Hears is the address of each node that the sender hears, by ID.
	Hears map[uint64]string
}

// A contact is an address that a node beats to. The node's lock guards it.
type contact struct {
	address  string
	listed   bool // by the config or the provider
	heard    bool
	vacated  bool   // a passing node has left it, and a stranger may be given the port
	silence  int    // beats since its last frame
	beat     beat   // its last; zero if there was none, or it has left
	encoded  []byte // the same, while it is heard
	channels map[uint64]*channel
}

func (c *contact) hears(id uint64) bool { return c.beat.Hears[id] != "" }

func (c *contact) failChannels(cause error) {
	for _, channel := range c.channels {
		channel.fail(cause)
	}
	clear(c.channels)
}

func (n *Node) keepBeating() {
	interval := n.config.Timeout / beatsPerTimeout
	heart := time.NewTicker(interval)
	defer heart.Stop()
	for {
		select {
		case <-heart.C:
		case <-n.Done():
			n.mu.Lock()
			defer n.mu.Unlock()
			for _, peer := range n.peers {
				peer.failChannels(n.Err())
			}
			return
		}
		n.mu.Lock()
		for _, c := range n.contacts {
			n.beatTo(c, interval)
		}
		n.mu.Unlock()
	}
}

// beatTo sees to a contact once a beat. Here and below, the caller holds the lock.
func (n *Node) beatTo(c *contact, interval time.Duration) {
	if c.silence++; c.silence%beatsPerTimeout == 0 {
		if c.heard {
			n.report(warning(CodeMember, "node %s has been silent for %v", c.address, n.config.Timeout))
			n.lose(c, "has gone silent")
		}
		n.transport.reset(c.address)
	}
	if !c.listed && (c.vacated && c.silence >= beatsPerTimeout || time.Duration(c.silence)*interval > forgetAfter) {
		n.forget(c)
		return
	}
	n.greet(c)
	maps.DeleteFunc(c.channels, func(_ uint64, channel *channel) bool { return !channel.probe() })
}

func (n *Node) greet(c *contact) {
	if !n.leaving && n.ctx.Err() == nil && (c.listed || !c.vacated) {
		n.transport.send(c.address, frame{kind: frameBeat, from: n.id, body: n.greeting}.encode())
	}
}

// announce tells everyone of a change at once.
func (n *Node) announce() {
	n.self.Hears = map[uint64]string{}
	for id, peer := range n.peers {
		n.self.Hears[id] = peer.address
	}
	n.greeting, _ = json.Marshal(n.self) // It holds only strings and integers.
	for _, c := range n.contacts {
		n.greet(c)
	}
	n.publish()
}

// list replaces the provider's addresses. It takes the lock.
func (n *Node) list(provided []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.contacts {
		c.listed = false
	}
	for _, address := range slices.Concat(n.config.Peers, provided) {
		if c := n.contact(address); c != nil {
			c.listed = true
		}
	}
}

// contact finds or makes a contact, unless it is the node itself or one too many.
func (n *Node) contact(address string) *contact {
	c := n.contacts[address]
	if c != nil || address == n.self.Address {
		return c
	}
	if len(n.contacts) == maxContacts {
		stalest := &contact{silence: beatsPerTimeout}
		for _, other := range n.contacts {
			if !other.listed && other.silence > stalest.silence {
				stalest = other
			}
		}
		if stalest.address == "" {
			return nil
		}
		n.forget(stalest)
	}
	c = &contact{address: address, channels: map[uint64]*channel{}}
	n.contacts[address] = c
	n.greet(c)
	return c
}

func (n *Node) forget(c *contact) {
	delete(n.contacts, c.address)
	n.transport.forget(c.address)
}

func (n *Node) lose(c *contact, how string) {
	c.failChannels(failure(CodeUnreachable, "node %s %s", c.address, how))
	c.heard, c.encoded = false, nil
	delete(n.peers, c.beat.ID)
	n.announce()
}

func (n *Node) handleMembership(f frame) {
	peer := n.peers[f.from]
	switch {
	case f.kind == frameBeat && peer != nil && bytes.Equal(f.body, peer.encoded):
		peer.silence = 0
	case f.kind == frameBeat || f.kind == frameRefusal:
		var b beat
		if json.Unmarshal(f.body, &b) == nil && b.ID == f.from && !n.leaving {
			n.handleBeat(b, f)
		}
	case peer != nil:
		if f.kind == frameLeaving {
			n.transport.send(peer.address, frame{kind: frameFarewell, from: n.id}.encode())
		}
		n.report(diagnostics.Info(CodeMember, "node $address$ has left", diagnostics.With("address", peer.address)))
		peer.vacated, peer.silence = peer.beat.Passing, 0
		n.lose(peer, "has left")
		peer.beat = beat{}
	}
}

func (n *Node) handleBeat(b beat, f frame) {
	if misfit := n.misfit(b, f.kind); misfit != nil {
		n.refuse(b, f.kind, misfit)
		return
	}
	c := n.contact(b.Address)
	if c == nil {
		return
	}
	if c.heard && c.beat.ID != b.ID {
		if b.Started < c.beat.Started {
			return
		}
		n.lose(c, "has restarted")
	}
	if c.heard && c.hears(n.id) && b.Hears[n.id] == "" {
		c.failChannels(failure(CodeUnreachable, "node %s no longer hears this one", c.address))
	}
	isNew := !c.heard
	c.beat, c.encoded, c.heard, c.vacated, c.silence = b, f.body, true, false, 0
	n.peers[b.ID] = c
	for _, address := range b.Hears {
		n.contact(address)
	}
	if !isNew {
		n.publish()
		return
	}
	n.report(diagnostics.Info(CodeMember, "node $address$ has joined", diagnostics.With("address", b.Address)))
	n.announce()
}

// misfit says why this node and another cannot be in one cluster, or is nil.
func (n *Node) misfit(b beat, kind frameKind) *diagnostics.Record {
	switch {
	case b.Cluster != n.self.Cluster:
		return failure(CodeRefused, "node %s is of cluster %q, and this one of %q", b.Address, b.Cluster, n.self.Cluster)
	case b.Protocol != n.self.Protocol:
		return failure(CodeRefused, "node %s speaks protocol %d, and this one %d; close all nodes before this upgrade", b.Address, b.Protocol, n.self.Protocol)
	case b.Build != n.self.Build:
		return failure(CodeRefused, "node %s runs build %q, and this one %q; start the same program on both", b.Address, b.Build, n.self.Build)
	case kind == frameRefusal, n.peers[b.ID] == nil && len(n.peers) >= maxMembers-1:
		return failure(CodeRefused, "a cluster has at most %d nodes, so node %s and this one cannot be in one", maxMembers, b.Address)
	}
	return nil
}

// refuse ends the node if it is the newcomer: alone, and facing a cluster or an older node.
func (n *Node) refuse(b beat, kind frameKind, misfit *diagnostics.Record) {
	n.report(misfit)
	if kind == frameBeat && n.contact(b.Address) != nil {
		n.transport.send(b.Address, frame{kind: frameRefusal, from: n.id, body: n.greeting}.encode())
	}
	if len(n.peers) == 0 && (len(b.Hears) > 0 || b.Started < n.self.Started) {
		n.end(misfit)
	}
}

// leave says goodbye, so that nobody waits out a timeout, and ends the node. It takes the lock.
func (n *Node) leave(ctx context.Context) {
	defer n.end(failure(CodeClosed, "node %s is closed", n.Address()))
	n.mu.Lock()
	n.leaving = true
	for _, peer := range n.peers {
		n.transport.send(peer.address, frame{kind: frameLeaving, from: n.id}.encode())
	}
	n.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, min(n.config.Timeout, time.Second))
	defer cancel()
	for members, changed := n.view(); len(members) > 1; members, changed = n.view() {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
