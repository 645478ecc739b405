//go:build !race

package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/cluster"
)

type (
	Deposit   struct{ Cents int64 }
	Balance   struct{ Cents int64 }
	Statement struct{}
)

func account(e *atoll.Engine) error {
	return errors.Join(
		ecs.SetResource(e.World(), Balance{}),
		cluster.OnInput(e, func(t *ecs.Tick, w *ecs.World, d Deposit) {
			balance, _ := ecs.GetResource[Balance](w)
			t.Check(ecs.SetResource(w, Balance{balance.Cents + d.Cents}))
		}),
		cluster.OnAsk(e, func(w *ecs.World, _ Statement) (Balance, error) {
			balance, _ := ecs.GetResource[Balance](w)
			return balance, nil
		}),
	)
}

// Two nodes share the accounts, and one leaves. Each would be a process of its own.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "accounts")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	join := func(peers ...string) (*cluster.Node, *cluster.Worlds) {
		node, err := cluster.Start(ctx, cluster.Config{Peers: peers})
		if err != nil {
			log.Fatal(err)
		}
		accounts, err := cluster.Host(ctx, node, cluster.Kind{Name: "account", Setup: account, Dir: dir})
		if err != nil {
			log.Fatal(err)
		}
		return node, accounts
	}

	first, accounts := join()
	tick, err := cluster.Submit(ctx, accounts, "savings", Deposit{250})
	if err != nil {
		log.Fatal(err)
	}
	second, accounts := join(first.Address())
	defer second.Close(ctx)
	if err := first.Close(ctx); err != nil {
		log.Fatal(err)
	}
	balance, err := cluster.Ask[Balance](ctx, accounts, "savings", Statement{})
	fmt.Println(tick > 0, balance, err)
	// Output: true {250} <nil>
}
