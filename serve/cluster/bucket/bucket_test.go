package bucket_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"testing"

	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/memblob"

	"github.com/atoll/atoll/serve/cluster"
	"github.com/atoll/atoll/serve/cluster/bucket"
)

func TestFileblobIsRefused(t *testing.T) {
	files, err := fileblob.OpenBucket(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	if _, err := bucket.New(files); !errors.Is(err, cluster.CodeStore) {
		t.Errorf("got %v", err)
	}
}

// A directory is the reference: each step must have the same result in both.
func TestABucketActsAsADirectory(t *testing.T) {
	objects := memblob.OpenBucket(nil)
	defer objects.Close()
	store, err := bucket.New(objects)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := exercise(t.Context(), store), exercise(t.Context(), cluster.DirStore(t.TempDir())); !slices.Equal(got, want) {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
}

func exercise(ctx context.Context, store cluster.Store) (results []string) {
	note := func(value any, err error) {
		results = append(results, fmt.Sprint(value, err == nil, errors.Is(err, fs.ErrExist), errors.Is(err, fs.ErrNotExist)))
	}
	put := func(text string, failure error) error {
		return store.Put(ctx, "a/put", func(out io.Writer) error {
			_, err := io.WriteString(out, text)
			return errors.Join(err, failure)
		})
	}
	keys := []string{"a/put", "a/log", "a/log2", "a/once", "a/b/deep"}
	look := func() {
		names, err := store.List(ctx, "a")
		note(slices.Sorted(slices.Values(names)), err)
		for _, key := range keys {
			var data []byte
			file, err := store.Open(ctx, key)
			if err == nil {
				data, err = io.ReadAll(file)
				err = errors.Join(err, file.Close())
			}
			note(string(data), err)
		}
	}
	look()
	for i := range 40 {
		note("append", store.Append(ctx, keys[1+i%2], fmt.Append(nil, i, " ")))
	}
	note("put", errors.Join(put("old", nil), put("new", nil), store.Create(ctx, "a/b/deep", nil)))
	note("half put", put("torn", io.ErrShortWrite))
	note("create", store.Create(ctx, "a/once", []byte("first")))
	note("create again", store.Create(ctx, "a/once", []byte("second")))
	for _, key := range keys {
		look()
		note("delete", errors.Join(store.Delete(ctx, key), store.Delete(ctx, key)))
	}
	return results
}

// These names are stored for good.
func TestTheObjectsOfAFile(t *testing.T) {
	ctx, objects := t.Context(), memblob.OpenBucket(nil)
	defer objects.Close()
	store, err := bucket.New(objects)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(store.Create(ctx, "a/once", []byte("whole")),
		store.Append(ctx, "a/log", []byte("one")), store.Append(ctx, "a/log", []byte("two"))); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"a/once": "whole", "a/log~0000000000000001": "one", "a/log~0000000000000002": "two"} {
		if got, err := objects.ReadAll(ctx, key); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", key, got, err, want)
		}
	}
}
