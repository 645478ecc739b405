package bucket_test

import (
	"context"
	"fmt"
	"log"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/memblob"

	"github.com/atoll/atoll/serve/cluster"
	"github.com/atoll/atoll/serve/cluster/bucket"
)

func Example() {
	ctx := context.Background()
	objects, err := blob.OpenBucket(ctx, "mem://") // or "s3://worlds?region=eu-west-1"
	if err != nil {
		log.Fatal(err)
	}
	defer objects.Close()
	store, err := bucket.New(objects)
	if err != nil {
		log.Fatal(err)
	}
	kind := cluster.Kind{Name: "account", Store: store} // for cluster.Host

	for range 2 {
		fmt.Println(kind.Store.Create(ctx, "claim", nil))
	}
	// Output:
	// <nil>
	// create claim: file already exists
}
