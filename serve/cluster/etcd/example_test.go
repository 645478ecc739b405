package etcd_test

import (
	"context"
	"log"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/atoll/atoll/serve/cluster"
	"github.com/atoll/atoll/serve/cluster/etcd"
)

func Example() { //nolint:testableexamples // It needs an etcd server.
	ctx := context.Background()
	node, err := cluster.Start(ctx, cluster.Config{
		Name:     "shop",
		Provider: etcd.New(clientv3.Config{Endpoints: []string{"127.0.0.1:2379"}}),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer node.Close(ctx)
	for event := range node.Events(ctx) {
		log.Println(event.Address, event.Left)
	}
}
