package cluster

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
)

// A Member is a node that this one hears, and is heard by, or this one itself.
type Member struct {
	// ID is new each time that a node starts.
	ID      uint64
	Address string
	// Meta is the node's [Config.Meta], and must not be changed. Keys that start
	// with "atoll." are this package's.
	Meta map[string]string
}

// An Event is a member that has joined or left. One that was silent for a while
// may join again.
type Event struct {
	Member
	Left bool
}

// Members returns the members, in the order of their addresses. Nodes may
// disagree on them for a moment, and for as long as the network is split.
func (n *Node) Members() []Member {
	members, _ := n.view()
	return slices.Clone(members)
}

// view returns the members, to read only, and a channel that is closed when
// they or their Meta have changed.
func (n *Node) view() ([]Member, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.members, n.changed
}

// Await waits until there are at least count members, and returns them.
func (n *Node) Await(ctx context.Context, count int) ([]Member, error) {
	for n.Err() == nil {
		members, changed := n.view()
		if len(members) >= count {
			return slices.Clone(members), nil
		}
		select {
		case <-changed:
		case <-n.Done():
		case <-ctx.Done():
			return nil, failure(CodeUnreachable, "cluster %q has %d of %d nodes", n.config.Name, len(members), count).CausedBy(ctx.Err())
		}
	}
	return nil, n.Err()
}

// Events yields a join for each member, and then the changes, until ctx or the
// node ends. A reader that falls behind misses those that cancel out.
func (n *Node) Events(ctx context.Context) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var known []Member
		for {
			members, changed := n.view()
			for _, event := range changes(known, members) {
				if !yield(event) {
					return
				}
			}
			known = members
			select {
			case <-changed:
			case <-n.Done():
				return
			case <-ctx.Done():
				return
			}
		}
	}
}

func changes(before, after []Member) (events []Event) {
	for _, member := range before {
		if _, stays := find(after, member.ID); !stays {
			events = append(events, Event{member, true})
		}
	}
	for _, member := range after {
		if _, stays := find(before, member.ID); !stays {
			events = append(events, Event{member, false})
		}
	}
	return events
}

func find(members []Member, id uint64) (Member, bool) {
	if i := slices.IndexFunc(members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return members[i], true
	}
	return Member{}, false
}

// setMeta changes one key of the node's Meta, or removes it if value is empty.
func (n *Node) setMeta(key, value string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	meta := map[string]string{}
	maps.Copy(meta, n.self.Meta)
	if meta[key] = value; value == "" {
		delete(meta, key)
	}
	if size := metaSize(meta); size > maxMetaBytes {
		return failure(CodeLimit, "a node may tell %d bytes of itself, and %q makes it %d", maxMetaBytes, key, size)
	}
	n.self.Meta = meta
	n.announce()
	return nil
}

// publish works out the members again. The caller holds the lock.
func (n *Node) publish() {
	members := []Member{n.self.Member}
	for _, peer := range n.peers {
		if peer.hears(n.id) {
			members = append(members, peer.beat.Member)
		}
	}
	slices.SortFunc(members, func(a, b Member) int { return cmp.Compare(a.Address, b.Address) })
	if slices.EqualFunc(members, n.members, func(a, b Member) bool { return a.ID == b.ID && maps.Equal(a.Meta, b.Meta) }) {
		return
	}
	n.members = members
	close(n.changed)
	n.changed = make(chan struct{})
}

// outvoted reports whether a former member has surely lost its place: another
// has its address, or most of the cluster is here and none of them is in touch.
func (n *Node) outvoted(gone Member) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	lost := n.contacts[gone.Address]
	switch {
	case gone.Address == n.self.Address:
		return gone.ID != n.id
	case lost == nil:
		return false
	case lost.beat.ID != gone.ID:
		return lost.heard
	}
	for _, member := range n.members {
		hearsIt := lost.heard
		if peer := n.peers[member.ID]; peer != nil {
			hearsIt = peer.hears(gone.ID)
		}
		if hearsIt && (!lost.heard || lost.hears(member.ID)) {
			return false
		}
	}
	known := 1
	for _, other := range n.contacts {
		if other.beat.ID != 0 {
			known++
		}
	}
	return 2*len(n.members) > known
}
