package cluster

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/serve/replica"
)

// Rooms returns the worlds as rooms for a [replica.Handler]. A client that comes
// to the wrong node is sent to the [Kind.RoomsURL] of the right one. A room stops
// when its last member has left, unless it has also been called as a world.
func (w *Worlds) Rooms() replica.Source { return &rooms{worlds: w} }

type rooms struct {
	worlds *Worlds
	open   sync.Map // *atoll.Engine to its release
}

func (r *rooms) Open(ctx context.Context, name string) (*atoll.Engine, error) {
	var w *world
	err := r.worlds.persist(ctx, name, func() (err error) {
		w, err = r.reach(ctx, name)
		other, moved := errors.AsType[elsewhere](err)
		if !moved {
			return err
		}
		owner, ok := r.worlds.hostWith(other.node)
		if !ok {
			return later{err}
		}
		_, url := r.worlds.offerOf(owner)
		if url == "" {
			missing := failure(CodeModel, "room %q is on node %s, which has no rooms_url", name, owner.Address)
			r.worlds.node.report(missing)
			return missing
		}
		return &replica.Moved{URL: strings.TrimSuffix(url, "/") + "/" + name}
	})
	if err != nil {
		return nil, err
	}
	done := w.use()
	r.open.Store(w.engine, func() {
		done()
		if !w.lasting.Load() {
			w.end(errStopped)
		}
	})
	return w.engine, nil
}

func (r *rooms) reach(ctx context.Context, name string) (*world, error) {
	if h := r.worlds.host; h != nil {
		return h.reach(ctx, request{Purpose: toServe, World: name, Referred: true})
	}
	home, _ := r.worlds.home(name)
	return nil, elsewhere{home.ID}
}

func (r *rooms) Release(_ context.Context, _ string, engine *atoll.Engine) error {
	if release, ok := r.open.LoadAndDelete(engine); ok {
		release.(func())()
	}
	return nil
}
