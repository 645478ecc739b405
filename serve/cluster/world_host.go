package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll/serve/internal/naming"
)

// A host runs this node's share of the worlds of one kind.
type host struct {
	worlds  *Worlds
	node    *Node
	kind    Kind
	folder  string
	storeID string
	pulses  pulses

	serving context.Context // ends when the drain begins
	stop    context.CancelFunc
	overdue context.Context // ends when the drain is over, or out of time
	giveUp  context.CancelFunc
	lives   sync.WaitGroup
	chores  sync.WaitGroup

	offering sync.Mutex // held while the node's Meta is changed
	draining bool

	mu       sync.Mutex
	running  map[string]*world
	drainErr error
}

// Host has a node run its share of the worlds of a kind, until it closes. It
// first tests that the store has a format that it reads, can fence and is that
// of the other hosts, and fails with [CodeStore] if not.
func Host(ctx context.Context, node *Node, kind Kind) (*Worlds, error) {
	if err := kind.Validate(); err != nil {
		return nil, err
	}
	if kind = kind.withDefaults(); kind.Setup == nil {
		return nil, failure(CodeModel, "the kind %q needs a Setup function", kind.Name)
	}
	worlds, folder := Reach(node, kind.Name), naming.File(kind.Name)
	h := &host{
		worlds: worlds, node: node, kind: kind, folder: folder, running: map[string]*world{},
		pulses: pulses{store: kind.Store, folder: folder + "/pulses", timeout: node.config.Timeout, seen: map[uint64]sighting{}},
	}
	worlds.host = h
	var err error
	if h.storeID, err = admit(ctx, kind.Store, folder); err != nil {
		return nil, err
	}
	if err := cmp.Or(h.checkShared(), h.pulses.write(ctx, node.id)); err != nil {
		return nil, err
	}
	h.overdue, h.giveUp = context.WithCancel(node.ctx)
	h.serving, h.stop = context.WithCancel(h.overdue)
	if err := h.begin(); err != nil {
		h.giveUp()
		return nil, err
	}
	return worlds, nil
}

func (h *host) begin() error {
	unlisten, err := h.node.listen(h.worlds.topic(), h.serve)
	if err != nil {
		return err
	}
	if err = h.offer(true); err == nil {
		err = h.node.beforeLeaving(h.drain, func() {
			h.chores.Go(h.keepPulsing)
			h.chores.Go(h.keepPlaced)
			h.chores.Go(h.keepResumed)
		})
	}
	if err != nil {
		unlisten()
	}
	return err
}

// checkShared fails if another host has a store of its own, as it has when each
// machine is left with the default directory. A world would start afresh there.
func (h *host) checkShared() error {
	members, _ := h.node.view()
	for _, member := range members {
		if id, _ := h.worlds.offerOf(member); id != "" && id != h.storeID {
			return failure(CodeStore, "node %s keeps the kind %q in another store than node %s; all its hosts must share one",
				member.Address, h.kind.Name, h.node.Address())
		}
	}
	return nil
}

// offerOf returns what a member has offered, if it hosts the kind.
func (w *Worlds) offerOf(member Member) (storeID, roomsURL string) {
	storeID, roomsURL, _ = strings.Cut(member.Meta[w.topic()], " ")
	return storeID, roomsURL
}

// offer tells the cluster whether this node takes worlds.
func (h *host) offer(takes bool) error {
	h.offering.Lock()
	defer h.offering.Unlock()
	value := ""
	if takes && !h.draining {
		value = h.storeID + " " + h.kind.RoomsURL
	}
	return h.node.setMeta(h.worlds.topic(), value)
}

// drain hands all worlds over.
func (h *host) drain(ctx context.Context) error {
	defer context.AfterFunc(ctx, h.giveUp)()
	h.offering.Lock()
	h.draining = true
	h.offering.Unlock()
	err := h.offer(false)
	h.mu.Lock()
	h.stop()
	h.mu.Unlock()
	if late := wait(ctx, &h.lives); late != nil {
		return failure(CodeClosed, "%d worlds of kind %q were not handed over in time, and will fail over", len(h.all()), h.kind.Name).CausedBy(late)
	}
	h.giveUp()
	return errors.Join(err, h.drainErr, wait(ctx, &h.chores), h.pulses.erase(ctx, h.node.id))
}

func (h *host) all() []*world {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.running))
}

// Here returns the names of the worlds that this node runs now, in order.
func (w *Worlds) Here() (names []string) {
	if w.host != nil {
		for _, world := range w.host.all() {
			if world.live() {
				names = append(names, world.name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// serve answers the calls of one peer. When it has its fill it stops reading,
// and the channel's credits hold the peer back.
func (h *host) serve(c *channel) {
	const patience = time.Minute // A caller that still waits tries again.
	ctx, cancel := context.WithCancel(h.node.ctx)
	var calls errgroup.Group
	calls.SetLimit(maxCalls)
	for r, err := receiveValue[request](ctx, c); err == nil; r, err = receiveValue[request](ctx, c) {
		calls.Go(func() error {
			bounded, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			result, err := h.handle(bounded, r)
			if result.ID = r.ID; err != nil {
				result.setError(err)
			}
			return sendValue(ctx, c, result)
		})
	}
	cancel()
	_ = calls.Wait() // The caller learns of a broken channel at its own end.
}

func (h *host) handle(ctx context.Context, r request) (result reply, err error) {
	w, err := h.reach(ctx, r)
	switch {
	case errors.Is(err, errStopped) && (r.Purpose == toStop || r.Purpose == toResume):
		return result, nil
	case err != nil && r.Purpose == toStop && errors.Is(err, CodeWorld):
		return result, later{err}
	case err != nil:
		return result, err
	case r.Purpose == toStop:
		return result, w.stopAndWait(ctx)
	}
	defer w.use()()
	if err := w.makeLasting(ctx, r.Purpose == toResume); err != nil {
		return result, later{err}
	}
	if r.Purpose == toSubmit || r.Purpose == toAsk {
		door := w.doors[r.Door]
		if door == nil {
			return result, failure(CodeModel, "worlds of kind %q do not take %s; they take %q", h.kind.Name, r.Door, slices.Sorted(maps.Keys(w.doors)))
		}
		if result, err = door(ctx, r); err != nil || r.Purpose == toSubmit {
			return result, err
		}
	}
	// No write has shown that the world is still this node's.
	if err := w.fence.check(ctx); err != nil {
		if errors.Is(err, CodeFenced) {
			w.end(err)
		}
		return reply{}, later{err}
	}
	return result, nil
}

// reach returns a running world, and starts it if it belongs here.
func (h *host) reach(ctx context.Context, r request) (*world, error) {
	w, err := h.find(r)
	if err != nil {
		return nil, err
	}
	select {
	case <-w.ready:
	case <-w.ctx.Done():
	case <-ctx.Done():
		return nil, later{ctx.Err()}
	}
	cause := context.Cause(w.ctx)
	if cause == nil {
		return w, nil
	}
	if _, moved := errors.AsType[elsewhere](cause); moved || errors.Is(cause, CodeWorld) {
		return nil, cause
	}
	if errors.Is(cause, errStopped) {
		// It has stopped only once its claim says so.
		if err := w.stopAndWait(ctx); err != nil {
			return nil, err
		}
	}
	return nil, later{cause}
}

func (h *host) find(r request) (*world, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if w := h.running[r.World]; w != nil {
		return w, nil
	}
	switch away := h.away(r.World); {
	case !naming.Valid(r.World):
		return nil, failure(CodeModel, "a world's name is %s, not %q", naming.Rule, r.World)
	case h.serving.Err() != nil:
		return nil, cmp.Or[error](away, later{errHandedOver})
	case away != nil && !r.Referred:
		return nil, away
	case len(h.running) >= h.kind.MaxWorlds:
		return nil, failure(CodeLimit, "node %s runs %d worlds of kind %q, which is its max_worlds", h.node.Address(), len(h.running), h.kind.Name)
	}
	w := newWorld(h, r.World, r.Purpose)
	h.running[w.name] = w
	h.lives.Go(w.run)
	return w, nil
}

// away returns an [elsewhere] if a world's home is another node.
func (h *host) away(name string) error {
	if home, ok := h.worlds.home(name); ok && home.ID != h.node.id {
		return elsewhere{home.ID}
	}
	return nil
}

func (h *host) remove(w *world, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.running, w.name)
	if h.serving.Err() != nil {
		h.drainErr = errors.Join(h.drainErr, err)
	}
}
