package cluster

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/atoll/atoll/layout"
)

const (
	maxInput  = 1 << 20
	maxAnswer = 64 << 20
	maxCalls  = 16_384
)

// Worlds reaches the worlds of one kind, wherever they run. A world starts when
// it is first called. Any goroutine may use it.
type Worlds struct {
	node *Node
	kind string
	host *host // nil if this node runs none

	mu    sync.Mutex
	calls int
	idle  []lane // the last is used first, so that ledgers stay small
	lines map[uint64]*line
}

// A lane has one call under way at a time, and numbers them. So a world need
// know only a lane's last input to tell a retry.
type lane struct{ id, number uint64 }

// Reach returns the worlds of a kind that other nodes [Host].
func Reach(node *Node, kind string) *Worlds {
	return &Worlds{node: node, kind: Kind{Name: kind}.withDefaults().Name, lines: map[uint64]*line{}}
}

// Submit sends an input to a world that takes its type, and returns the tick
// that applied it, once that is in the store. It tries again, across failovers,
// until ctx ends, and the input applies exactly once.
//
// After [atoll.CodeSetAside] it has not applied. After any other error it has
// applied once or not at all.
func Submit[T any](ctx context.Context, worlds *Worlds, name string, input T) (tick uint64, err error) {
	door, err := inputDoor[T]()
	if err != nil {
		return 0, err
	}
	result, err := callWith(ctx, worlds, request{Purpose: toSubmit, World: name, Door: door}, input)
	return result.Tick, err
}

// Ask returns a world's answer to a question. The answer reflects every input
// that was acknowledged before, and none that a failover could undo.
func Ask[A, Q any](ctx context.Context, worlds *Worlds, name string, question Q) (answer A, err error) {
	door, err := askDoor[Q, A]()
	if err != nil {
		return answer, err
	}
	result, err := callWith(ctx, worlds, request{Purpose: toAsk, World: name, Door: door}, question)
	if err != nil {
		return answer, err
	}
	return decodeBody[A](result.Body)
}

func callWith[T any](ctx context.Context, worlds *Worlds, r request, value T) (_ reply, err error) {
	if r.Body, err = layout.Encode(nil, &value); err != nil {
		return reply{}, err
	}
	if len(r.Body) > maxInput {
		return reply{}, failure(CodeLimit, "an input or question may have %d bytes, and this %T has %d", maxInput, value, len(r.Body))
	}
	result, _, err := worlds.call(ctx, r)
	return result, err
}

// Open starts a world unless it is running, and returns the node that runs it.
func (w *Worlds) Open(ctx context.Context, name string) (Member, error) {
	_, owner, err := w.call(ctx, request{Purpose: toOpen, World: name})
	return owner, err
}

// Stop takes a last snapshot of a world and stops it, until it is next called.
func (w *Worlds) Stop(ctx context.Context, name string) error {
	_, _, err := w.call(ctx, request{Purpose: toStop, World: name})
	return err
}

// topic is also the key in the Meta of the kind's hosts.
func (w *Worlds) topic() string { return "atoll.worlds/" + w.kind }

// hostWith returns a member if it hosts the kind.
func (w *Worlds) hostWith(id uint64) (Member, bool) {
	members, _ := w.node.view()
	member, ok := find(members, id)
	return member, ok && member.Meta[w.topic()] != ""
}

// home returns the host that should run a world: that with the highest hash of
// address and name, so a host that comes or goes moves only its own share.
func (w *Worlds) home(name string) (home Member, ok bool) {
	members, _ := w.node.view()
	topic, seed, best := w.topic(), xxh3.HashString(name), uint64(0)
	for _, member := range members {
		if score := xxh3.HashStringSeed(member.Address, seed); score >= best && member.Meta[topic] != "" {
			home, best, ok = member, score, true
		}
	}
	return home, ok
}

func (w *Worlds) takeLane() (l lane, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.calls == maxCalls {
		return l, failure(CodeLimit, "this node has %d calls to worlds of kind %q under way", maxCalls, w.kind)
	}
	w.calls++
	if last := len(w.idle) - 1; last >= 0 {
		l, w.idle = w.idle[last], w.idle[:last]
		return lane{l.id, l.number + 1}, nil
	}
	return lane{rand.Uint64(), 1}, nil
}

func (w *Worlds) returnLane(l lane) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls--
	w.idle = append(w.idle, l)
}
