package bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/cluster"
)

const (
	// partMark comes between the key of a file that is appended to, and the number
	// of one of its parts. Each part is an object.
	partMark = "~"
	// atOnce is how many parts of a file are read or deleted together.
	atOnce      = 32
	contentType = "application/octet-stream"
)

type store struct {
	bucket *blob.Bucket
	parts  atomic.Uint64
}

// New returns a store in a bucket, which the caller closes after the node. It
// refuses a driver that is known not to fence, with [cluster.CodeStore].
func New(bucket *blob.Bucket) (cluster.Store, error) {
	if bucket.As(new(fs.FileInfo)) {
		return nil, diagnostics.Error(cluster.CodeStore, "fileblob lets two processes both create one file, so it cannot fence; set the dir of the kind instead")
	}
	return &store{bucket: bucket}, nil
}

// keys lists, in order, the objects with a prefix and no slash after it.
func (s *store) keys(ctx context.Context, prefix string) (keys []string, err error) {
	objects := s.bucket.List(&blob.ListOptions{Prefix: prefix, Delimiter: "/"})
	for {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			slices.Sort(keys)
			return keys, nil
		}
		if err != nil {
			return nil, err
		}
		if !object.IsDir {
			keys = append(keys, object.Key)
		}
	}
}

func (s *store) List(ctx context.Context, folder string) ([]string, error) {
	names, err := s.keys(ctx, folder+"/")
	for i, key := range names {
		names[i], _, _ = strings.Cut(key[len(folder)+1:], partMark)
	}
	return slices.Compact(names), err
}

// Open reads a file of parts into memory.
func (s *store) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	object, err := s.bucket.NewReader(ctx, key, nil)
	if err == nil {
		return object, nil
	}
	if gcerrors.Code(err) != gcerrors.NotFound {
		return nil, err
	}
	keys, err := s.keys(ctx, key+partMark)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, &fs.PathError{Op: "open", Path: key, Err: fs.ErrNotExist}
	}
	parts := make([]io.Reader, len(keys))
	err = each(ctx, keys, func(ctx context.Context, i int) error {
		data, err := s.bucket.ReadAll(ctx, keys[i])
		parts[i] = bytes.NewReader(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	return io.NopCloser(io.MultiReader(parts...)), nil
}

func (s *store) Create(ctx context.Context, key string, data []byte) error {
	err := s.bucket.WriteAll(ctx, key, data, &blob.WriterOptions{ContentType: contentType, IfNotExist: true})
	if gcerrors.Code(err) == gcerrors.FailedPrecondition {
		return &fs.PathError{Op: "create", Path: key, Err: fs.ErrExist}
	}
	return err
}

func (s *store) Put(ctx context.Context, key string, write func(io.Writer) error) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	object, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{ContentType: contentType})
	if err != nil {
		return err
	}
	if err := write(object); err != nil {
		abort()
		_ = object.Close() // It says that it was aborted.
		return err
	}
	return object.Close()
}

func (s *store) Append(ctx context.Context, key string, data []byte) error {
	part := fmt.Sprintf("%s%s%016x", key, partMark, s.parts.Add(1))
	return s.bucket.WriteAll(ctx, part, data, &blob.WriterOptions{ContentType: contentType})
}

func (s *store) Delete(ctx context.Context, key string) error {
	keys, err := s.keys(ctx, key+partMark)
	if err != nil {
		return err
	}
	keys = append(keys, key)
	return each(ctx, keys, func(ctx context.Context, i int) error {
		if err := s.bucket.Delete(ctx, keys[i]); gcerrors.Code(err) != gcerrors.NotFound {
			return err
		}
		return nil
	})
}

func each(ctx context.Context, keys []string, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := range keys {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
