package cluster

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll/serve/internal/naming"
)

// keepPulsing shows that the node is alive. One that cannot reach the store
// takes no worlds until it can again.
func (h *host) keepPulsing() {
	timeout := h.node.config.Timeout
	every := time.NewTicker(timeout / 3)
	defer every.Stop()
	for failures := 0; ; {
		select {
		case <-every.C:
		case <-h.overdue.Done():
			return
		}
		ctx, cancel := context.WithTimeout(h.overdue, timeout)
		err := h.pulses.write(ctx, h.node.id)
		cancel()
		const tolerated = 2
		if err == nil {
			if failures > tolerated {
				_ = h.offer(true) // It fitted before.
			}
			failures = 0
		} else if failures++; failures == tolerated+1 {
			h.node.report(failure(CodeStore, "this node takes no worlds of kind %q until its store works", h.kind.Name).CausedBy(err))
			_ = h.offer(false) // Less always fits.
		}
	}
}

// whenever runs a chore now, when the members change, and after each period.
func (h *host) whenever(period time.Duration, chore func(stale <-chan struct{})) {
	for h.serving.Err() == nil {
		_, changed := h.node.view()
		chore(changed)
		select {
		case <-changed:
		case <-time.After(period):
		case <-h.serving.Done():
		}
	}
}

// keepPlaced hands over the worlds whose home is now elsewhere, and stops idle ones.
func (h *host) keepPlaced() {
	h.whenever(h.node.config.Timeout, func(<-chan struct{}) {
		for _, w := range h.all() {
			switch {
			case !w.live():
			case h.away(w.name) != nil:
				w.end(errHandedOver)
			case h.kind.Idle > 0 && w.idleFor() > h.kind.Idle, w.deserted():
				w.end(errStopped)
			}
		}
	})
}

// keepResumed starts the worlds that should be running, and whose home is here.
func (h *host) keepResumed() {
	const atOnce = 32
	h.whenever(4*h.node.config.Timeout, func(stale <-chan struct{}) {
		ctx, cancel := context.WithTimeout(h.serving, storeTimeout)
		files, err := h.kind.Store.List(ctx, h.folder+"/running")
		cancel()
		if err != nil && h.serving.Err() == nil {
			h.node.report(warning(CodeStore, "cannot list the worlds of kind %q", h.kind.Name).CausedBy(err))
		}
		ctx, cancel = context.WithCancel(h.serving)
		defer cancel()
		go func() {
			select {
			case <-stale:
				cancel()
			case <-ctx.Done():
			}
		}()
		var group errgroup.Group
		group.SetLimit(atOnce)
		for _, file := range files {
			if name := naming.OfFile(file); h.away(name) == nil && !h.runsLasting(name) {
				group.Go(func() error { return h.resume(ctx, name) })
			}
		}
		if err := group.Wait(); errors.Is(err, CodeLimit) { // A world reports its own failures.
			h.node.report(warning(CodeLimit, "a world cannot be resumed").CausedBy(err))
		}
	})
}

func (h *host) runsLasting(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	w := h.running[name]
	return w != nil && w.lasting.Load()
}

// resume has a world run on whichever node it belongs.
func (h *host) resume(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*h.node.config.Timeout)
	defer cancel()
	_, _, err := h.worlds.call(ctx, request{Purpose: toResume, World: name})
	return err
}
