package assets_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/assets"
)

// ones is a kind whose values count for a byte each.
func ones(t *testing.T, budget int64, load func(path string) error) (*assets.Library, *assets.Kind[int]) {
	library, err := assets.New(fstest.MapFS{}, assets.Config{BudgetBytes: budget, Report: func(*diagnostics.Record) {}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = library.Close(context.WithoutCancel(t.Context())) })
	return library, assets.Register(library, "one", assets.Loader[int]{
		Load: func(_ context.Context, _ fs.FS, path string) (int, error) { return 1, load(path) },
		Size: func(int) int64 { return 1 },
	})
}

func TestFreedRoomIsPromisedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loads, broken atomic.Int64
		gate := make(chan struct{})
		library, kind := ones(t, 20, func(string) error {
			if loads.Add(1) > 500 {
				<-gate
			}
			if broken.Add(-1) >= 0 {
				return errors.New("damaged meanwhile")
			}
			return nil
		})
		var handles []*assets.Handle[int]
		for i := range 500 {
			handles = append(handles, kind.Get(strconv.Itoa(i)))
			synctest.Wait()
		}
		for _, h := range handles[:20] {
			h.Close()
		}
		broken.Store(3) // Their room goes to others.
		close(gate)
		synctest.Wait()
		if got := library.Stats(); loads.Load() != 523 || got.Bytes != 20 {
			t.Errorf("got %d loads and %+v, want 523 and a full budget", loads.Load(), got)
		}
	})
}

func TestDecodeStopsReadingWhatNobodyWants(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	load := assets.Decode(func(in io.Reader) ([]byte, error) {
		cancel()
		return io.ReadAll(in)
	})
	if data, err := load(ctx, fstest.MapFS{"a": {Data: make([]byte, 1<<20)}}, "a"); !errors.Is(err, context.Canceled) || len(data) > 0 {
		t.Errorf("read %d bytes, with error %v", len(data), err)
	}
}
