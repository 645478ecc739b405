//go:build !race

package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/cluster"
)

type Height struct{ Metres float64 }

func newForest() (*atoll.Engine, error) {
	engine, err := atoll.New(atoll.Config{ECS: ecs.Config{RangeSize: 64}})
	if err != nil {
		return nil, err
	}
	return engine, engine.Add(ecs.Each1("grow", func(_ *ecs.Tick, trees ecs.Write[Height]) {
		for i := range trees {
			trees[i].Metres += 0.5
		}
	}))
}

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// The two nodes would be on two machines.
func ExampleLead() {
	ctx := context.Background()
	helper := orExit(cluster.Start(ctx, cluster.Config{Timeout: time.Minute}))
	defer helper.Close(ctx)
	err := cluster.Follow(helper, "forest", func(_ context.Context, _ []byte, follow func(*atoll.Engine) error) error {
		engine := orExit(newForest())
		defer engine.Close(ctx)
		return follow(engine)
	})

	node := orExit(cluster.Start(ctx, cluster.Config{Timeout: time.Minute, Peers: []string{helper.Address()}}))
	defer node.Close(ctx)
	engine := orExit(newForest())
	defer engine.Close(ctx)
	trees := orExit(ecs.SpawnAll(engine.World(), make([]Height, 256)))
	err = errors.Join(err, cluster.AwaitFollowers(ctx, node, "forest", 1))
	spread := orExit(cluster.Lead(ctx, node, engine, cluster.SpreadConfig{Name: "forest"}))
	defer spread.Close(ctx)

	err = errors.Join(err, engine.Step(ctx), engine.View(ctx, func(w *ecs.World) error {
		fmt.Println(ecs.Get[Height](w, trees[255]))
		return nil
	}))
	for _, share := range orExit(spread.Shares(ctx)) {
		fmt.Println(share.Entities, "trees")
	}
	fmt.Println(err)
	// Output:
	// {0.5} true
	// 128 trees
	// 128 trees
	// <nil>
}
