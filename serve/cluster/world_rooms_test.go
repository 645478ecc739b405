package cluster

import (
	"context"
	"errors"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica"
)

type (
	climbed struct{ Steps int32 }
	climb   struct{ Steps int32 }
)

func setUpStairs(e *atoll.Engine) error {
	return errors.Join(replica.Share[climbed](e), replica.OnInput(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity, c climb) {
		before, _ := ecs.Get[climbed](w, member)
		t.Check(ecs.Set(w, member, climbed{before.Steps + c.Steps}))
	}))
}

func TestClientsFollowTheirRoom(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var (
		network fakeNetwork
		store   = newMemoryStore()
		hosts   []*Worlds
		urls    []string
	)
	for _, node := range network.startAll(t, 4, Config{Timeout: 500 * time.Millisecond}) {
		server := httptest.NewUnstartedServer(nil)
		url := "ws://" + server.Listener.Addr().String() + "/rooms"
		worlds := got(Host(ctx, node, Kind{Setup: setUpStairs, Store: store, RoomsURL: url}))
		handler := got(replica.NewHandler(replica.Config{Authenticate: replica.Anyone, Grace: time.Minute}, worlds.Rooms()))
		server.Config.Handler = handler
		server.Start()
		defer server.Close()
		defer handler.Close(ctx)
		hosts, urls = append(hosts, worlds), append(urls, url+"/tower")
	}
	owner := func() *Worlds {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if i := slices.IndexFunc(hosts, func(w *Worlds) bool { return len(w.Here()) > 0 }); i >= 0 {
				return hosts[i]
			}
		}
		panic(ctx.Err())
	}

	// Whichever node a client comes to, it ends up in the one room.
	var clients []*replica.Client
	for _, url := range urls {
		client := got(replica.Dial(ctx, url, replica.ClientConfig{Fallbacks: urls}))
		defer client.Close(ctx)
		clients = append(clients, client)
	}
	steps, self := int32(0), clients[0].Self()
	climbThrough := func(fault func()) {
		for i := range 20 {
			if steps++; i == 10 {
				fault()
			}
			succeed(t, replica.Send(clients[0], climb{1}))
			time.Sleep(5 * time.Millisecond)
		}
		got(replica.Submit(ctx, clients[0], climb{}))
		if own, _ := replica.Get[climbed](clients[0], self); own.Steps != steps {
			t.Fatalf("climbed %d steps, want %d", own.Steps, steps)
		}
		for _, client := range clients {
			succeed(t, client.Await(ctx, func() bool {
				seen, _ := replica.Get[climbed](client, self)
				return seen.Steps == steps
			}))
		}
	}
	climbThrough(func() { succeed(t, owner().node.Close(ctx)) })
	climbThrough(func() {
		dead := owner().node
		network.isolate(dead)
		dead.end(errors.New("killed"))
	})

	for _, client := range clients {
		succeed(t, client.Close(ctx))
	}
	for slices.ContainsFunc(hosts, func(w *Worlds) bool { return len(w.Here()) > 0 }) {
		succeed(t, ctx.Err())
		time.Sleep(10 * time.Millisecond)
	}
}

func TestARoomWhoseOpenerGaveUpStops(t *testing.T) {
	withRig(t, 0, func(t *testing.T, r *rig) {
		host := r.add(func(k *Kind) {
			k.Engine.Clock.Rate = 1
			k.Setup = func(e *atoll.Engine) error {
				time.Sleep(2 * time.Second)
				return setUpStairs(e)
			}
		})
		hasty, cancel := context.WithTimeout(r.ctx, time.Second)
		defer cancel()
		_, err := host.Rooms().Open(hasty, "deserted")
		failWith(t, err, context.DeadlineExceeded, "")
		got(host.Rooms().Open(r.ctx, "used"))
		time.Sleep(40 * time.Second)
		r.wantSpread([]string{"used"}, host)
	})
}
