package cluster

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/serve/internal/naming"
)

// Why a world ends when nothing is wrong. Its host's drain gives [context.Canceled].
var (
	errStopped    = errors.New("the world is stopped")
	errHandedOver = errors.New("the world is being handed over")
)

// A world is one spell of a world on this node, from its claim to its release.
type world struct {
	host *host
	name string
	why  purpose // of the call that started it

	ctx   context.Context // ends with the reason why the world is to end
	end   context.CancelCauseFunc
	ready chan struct{} // closed once it runs, and the next three are set
	gone  chan struct{} // closed once it is released, and err is set

	fence  fence
	engine *atoll.Engine
	doors  map[string]door
	err    error

	// lasting is set once the world is listed to be resumed after a failure.
	lasting atomic.Bool
	listing sync.Mutex
	users   atomic.Int64
	used    atomic.Int64 // in Unix nanoseconds
}

func newWorld(h *host, name string, why purpose) *world {
	w := &world{
		host: h, name: name, why: why, ready: make(chan struct{}), gone: make(chan struct{}), doors: map[string]door{},
		fence: fence{store: h.kind.Store, folder: h.folder + "/worlds/" + naming.File(name)},
	}
	w.ctx, w.end = context.WithCancelCause(h.serving)
	return w
}

func (w *world) live() bool {
	select {
	case <-w.ready:
		return w.ctx.Err() == nil
	default:
		return false
	}
}

func (w *world) use() (done func()) {
	w.users.Add(1)
	return func() {
		w.used.Store(time.Now().UnixNano())
		w.users.Add(-1)
	}
}

func (w *world) idleFor() time.Duration {
	if w.users.Load() > 0 {
		return 0
	}
	return time.Since(time.Unix(0, w.used.Load()))
}

// deserted is true of a room whose opener gave up while it started. No release will stop it.
func (w *world) deserted() bool {
	const patience = 30 * time.Second
	return w.why == toServe && !w.lasting.Load() && w.idleFor() > patience
}

func (w *world) listKey() string { return w.host.folder + "/running/" + naming.File(w.name) }

// makeLasting lists the world to be resumed, unless it is listed already.
func (w *world) makeLasting(ctx context.Context, listed bool) (err error) {
	if w.lasting.Load() {
		return nil
	}
	w.listing.Lock()
	defer w.listing.Unlock()
	if w.ctx.Err() != nil || w.lasting.Load() {
		return context.Cause(w.ctx)
	}
	if !listed {
		err = w.host.kind.Store.Put(ctx, w.listKey(), content(nil))
	}
	w.lasting.Store(err == nil)
	return storeFailure(w.listKey(), err)
}

func (w *world) stopAndWait(ctx context.Context) error {
	w.end(errStopped)
	select {
	case <-w.gone:
	case <-ctx.Done():
		return later{ctx.Err()}
	}
	if cause := context.Cause(w.ctx); !errors.Is(cause, errStopped) {
		return later{cause}
	}
	if w.err != nil {
		return later{w.err}
	}
	return nil
}

// run is the world's whole spell.
func (w *world) run() {
	h := w.host
	if err := w.claim(); err != nil {
		w.end(err)
	} else {
		if w.why == toStop {
			w.end(errStopped)
		} else {
			w.end(w.blame(w.tick()))
		}
		w.err = w.release()
	}
	cause := context.Cause(w.ctx)
	if errors.Is(cause, CodeWorld) {
		// Callers get the reason for a while, rather than each a new start.
		select {
		case <-time.After(h.node.config.Timeout):
		case <-h.serving.Done():
		}
	}
	h.remove(w, w.err)
	close(w.gone)
	if w.lasting.Load() && !errors.Is(cause, errStopped) && !errors.Is(cause, CodeWorld) {
		if _, ok := h.worlds.home(w.name); ok {
			_ = h.resume(h.overdue, w.name) // Its home also looks for it.
		}
	}
}

// claim makes the world this node's, unless it is a living node's.
func (w *world) claim() error {
	h := w.host
	ctx, cancel := context.WithTimeout(h.overdue, storeTimeout)
	defer cancel()
	last, held, err := w.fence.latest(ctx)
	if err = cmp.Or(err, h.checkShared()); err != nil {
		return err
	}
	if held.Stopped && (w.why == toStop || w.why == toResume) {
		return errStopped
	}
	if held.Owner != h.node.id {
		if err := h.mayTake(ctx, w.name, held); err != nil {
			return err
		}
	}
	if w.fence, err = last.advance(ctx, claim{Owner: h.node.id, Address: h.node.Address()}); err != nil {
		return err
	}
	return w.fence.check(ctx)
}

func (h *host) mayTake(ctx context.Context, name string, held claim) error {
	if _, hosts := h.worlds.hostWith(held.Owner); hosts {
		return elsewhere{held.Owner}
	}
	if err := h.away(name); err != nil || held.Owner == 0 {
		return err
	}
	if !h.node.outvoted(Member{ID: held.Owner, Address: held.Address}) {
		if alive, err := h.pulses.alive(ctx, held.Owner); alive || err != nil {
			return failure(CodeUnreachable, "node %s has the world, and takes no calls from this one", held.Address).CausedBy(err)
		}
	}
	return h.pulses.erase(ctx, held.Owner)
}

// tick recovers the world, and runs it until it is to end or fails.
func (w *world) tick() error {
	h := w.host
	files, err := openFiles(w.ctx, w.fence)
	if err != nil {
		return err
	}
	config := h.kind.Engine
	config.Name, config.Seed, config.ActorSystem = h.kind.Name+"/"+w.name, config.Seed+"/"+w.name, h.node.system
	config.Journal.Store, config.Journal.Durable = files, true
	if w.engine, err = atoll.New(config); err != nil {
		return err
	}
	settingUp.Store(w.engine, w.doors)
	err = guard(func() error { return h.kind.Setup(w.engine) })
	if settingUp.Delete(w.engine); err != nil {
		return err
	}
	recovery, err := w.engine.Recover(w.ctx)
	if err != nil {
		return err
	}
	w.used.Store(time.Now().UnixNano())
	close(w.ready)

	var tidying sync.WaitGroup
	defer tidying.Wait()
	if recovery.Found {
		tidying.Go(func() { w.tidy(files) })
	}
	return w.engine.Run(w.ctx)
}

// tidy removes what earlier owners left, once a second snapshot can stand in for it.
func (w *world) tidy(files *fencedFiles) {
	ctx := w.host.overdue
	if w.engine.Checkpoint(ctx) != nil {
		return // The engine has reported it.
	}
	if err := files.sweep(ctx); err != nil && ctx.Err() == nil {
		w.host.node.report(warning(CodeStore, "cannot remove the old files of %s", w.fence.folder).CausedBy(err))
	}
}

// blame tells the failure of a world from that of its place, and reports it.
func (w *world) blame(err error) error {
	switch {
	case w.ctx.Err() != nil:
		return context.Cause(w.ctx)
	case err == nil:
		return errStopped // Someone has closed the engine.
	case errors.Is(err, CodeFenced), errors.Is(err, CodeStore):
		return err
	}
	if lost := w.fence.check(w.ctx); lost != nil {
		return lost
	}
	broken := failure(CodeWorld, "world %q of kind %q cannot run", w.name, w.host.kind.Name).CausedBy(err)
	w.host.node.report(broken)
	return broken
}

// release closes the engine, and makes a claim that leaves the world to anyone.
func (w *world) release() (err error) {
	h, cause := w.host, context.Cause(w.ctx)
	if w.engine != nil {
		ctx, cancel := context.WithTimeout(h.overdue, w.engine.Config().StopTimeout+storeTimeout)
		defer cancel()
		if err = w.engine.Close(ctx); errors.Is(err, CodeFenced) || errors.Is(cause, CodeWorld) {
			err = nil // It has been reported, and no more is owed.
		}
	}
	ctx, cancel := context.WithTimeout(h.overdue, storeTimeout)
	defer cancel()
	stopped := errors.Is(cause, errStopped)
	lost := w.fence.check(ctx)
	if lost == nil && stopped {
		w.listing.Lock()
		lost = storeFailure(w.listKey(), h.kind.Store.Delete(ctx, w.listKey()))
		w.listing.Unlock()
	}
	if lost == nil {
		_, lost = w.fence.advance(ctx, claim{Stopped: stopped})
	}
	if errors.Is(lost, CodeFenced) && !stopped {
		return err
	}
	return errors.Join(err, lost)
}
