package bucket_test

import (
	"context"
	"fmt"
	"log"

	"gocloud.dev/blob/memblob"

	"github.com/atoll/atoll/serve/cluster"
	"github.com/atoll/atoll/serve/cluster/bucket"
)

func Example() {
	objects := memblob.OpenBucket(nil) // or blob.OpenBucket(ctx, "s3://worlds?region=eu-west-1")
	defer objects.Close()
	store, err := bucket.New(objects)
	if err != nil {
		log.Fatal(err)
	}
	kind := cluster.Kind{Name: "account", Store: store} // for cluster.Host

	for range 2 {
		fmt.Println(kind.Store.Create(context.Background(), "claim", nil))
	}
	// Output:
	// <nil>
	// create claim: file already exists
}
