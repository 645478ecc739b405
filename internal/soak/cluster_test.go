//go:build !race

package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/cluster"
)

type (
	Deposit   struct{ Cents int64 }
	Balance   struct{ Cents int64 }
	Statement struct{}
)

func setUpBank(e *atoll.Engine) error {
	return errors.Join(
		ecs.SetResource(e.World(), Balance{}),
		cluster.OnInput(e, func(t *ecs.Tick, w *ecs.World, d Deposit) {
			balance, _ := ecs.GetResource[Balance](w)
			t.Check(ecs.SetResource(w, Balance{balance.Cents + d.Cents}))
		}),
		cluster.OnAsk(e, func(w *ecs.World, _ Statement) (Balance, error) {
			balance, _ := ecs.GetResource[Balance](w)
			return balance, nil
		}))
}

// A brittleStore takes no snapshots, logs or pulses while it is down.
type brittleStore struct {
	cluster.Store
	down atomic.Bool
}

var errDown = errors.New("the store is down")

func (b *brittleStore) Put(ctx context.Context, key string, write func(io.Writer) error) error {
	if b.down.Load() {
		return errDown
	}
	return b.Store.Put(ctx, key, write)
}

func (b *brittleStore) Append(ctx context.Context, key string, data []byte) error {
	if b.down.Load() {
		return errDown
	}
	return b.Store.Append(ctx, key, data)
}

// banks is worlds on three hosts, and a fourth node that calls them.
type banks struct {
	*site
	store  brittleStore
	caller *cluster.Node
	hosts  [3]*cluster.Node
}

func (s *site) startCluster() []activity {
	b := &banks{site: s, store: brittleStore{Store: cluster.DirStore(s.t.TempDir())}}
	// The port of a node that restarts stays free at an address that nobody else
	// uses. Only Linux has those on loopback.
	listen := "127.0.0.1:0"
	if runtime.GOOS == "linux" {
		listen = fmt.Sprintf("127.%d.%d.1:0", 1+rand.N(250), rand.N(250))
	}
	b.caller = must(b.startNode(s.ctx, listen))
	s.atEnd(b.caller.Close)
	for i := range b.hosts {
		check(b.startHost(s.ctx, i, listen))
		s.atEnd(func(ctx context.Context) error { return b.hosts[i].Close(ctx) })
	}
	activities := []activity{{"the store fails", true, 10 * time.Second, b.failStore}, {"a node stops", true, 5 * time.Second, b.restartHost}}
	worlds := cluster.Reach(b.caller, "bank")
	for i := range 4 {
		activities = append(activities, b.customer(worlds, fmt.Sprint("bank-", i)))
	}
	return activities
}

func (b *banks) startNode(ctx context.Context, listen string) (*cluster.Node, error) {
	config := cluster.Config{Listen: listen, Timeout: 500 * time.Millisecond, Build: "soak", Actors: b.system}
	if b.caller != nil {
		config.Peers = []string{b.caller.Address()}
	}
	return cluster.Start(ctx, config)
}

func (b *banks) startHost(ctx context.Context, i int, listen string) error {
	node, err := b.startNode(ctx, listen)
	if err != nil {
		return err
	}
	b.hosts[i] = node
	kind := cluster.Kind{Name: "bank", Setup: setUpBank, Store: &b.store}
	kind.Engine.Clock.Rate, kind.Engine.ECS.Shards, kind.Engine.Journal.CheckpointTicks = 20, 1, 100
	for _, err = cluster.Host(ctx, node, kind); errors.Is(err, errDown) && sleep(ctx, 50*time.Millisecond); {
		_, err = cluster.Host(ctx, node, kind)
	}
	return err
}

// customer checks that a world holds exactly the deposits that were acknowledged.
func (b *banks) customer(worlds *cluster.Worlds, name string) activity {
	var total int64
	audit := func(ctx context.Context) error {
		balance, err := cluster.Ask[Balance](ctx, worlds, name, Statement{})
		if err == nil && balance.Cents != total {
			return fmt.Errorf("%s holds %d cents of %d", name, balance.Cents, total)
		}
		return err
	}
	b.atEnd(audit)
	return activity{"a deposit in " + name, false, 200 * time.Millisecond, func(ctx context.Context, random *rand.Rand) error {
		deposit := Deposit{1 + random.Int64N(1000)}
		if _, err := cluster.Submit(ctx, worlds, name, deposit); err != nil {
			return err
		}
		total += deposit.Cents
		return audit(ctx)
	}}
}

func (b *banks) failStore(ctx context.Context, random *rand.Rand) error {
	err := b.reported(ctx, func() error { b.store.down.Store(true); return nil }, cluster.CodeStore)
	sleep(ctx, upTo(random, min(time.Second, 1+*length/100)))
	b.store.down.Store(false)
	// To a host that has not seen the store work, the next outage would be no news.
	return errors.Join(err, await(ctx, "all hosts to take worlds again", func() bool {
		idle := func(m cluster.Member) bool { return m.Meta["atoll.worlds/bank"] == "" }
		return len(slices.DeleteFunc(b.caller.Members(), idle)) == len(b.hosts)
	}))
}

// restartHost gives a node the time to hand its worlds over, or none.
func (b *banks) restartHost(ctx context.Context, random *rand.Rand) error {
	i, orderly := random.IntN(len(b.hosts)), random.IntN(2) == 0
	closing, cancel := context.WithCancel(ctx)
	defer cancel()
	if !orderly {
		cancel()
	}
	gone := b.hosts[i]
	err := b.reported(ctx, func() error {
		if err := gone.Close(closing); orderly && !errors.Is(err, errDown) {
			return err
		}
		return nil // Its worlds fail over.
	}, cluster.CodeMember)
	return errors.Join(err, b.startHost(ctx, i, gone.Address()))
}
