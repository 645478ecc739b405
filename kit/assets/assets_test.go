package assets_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/assets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// shelf is a library of texts in a folder. A text can ask its loader to misbehave.
type shelf struct {
	*assets.Library
	*assets.Kind[string]
	t    *testing.T
	dir  string
	gate chan struct{} // holds up the loads of "slow"

	mu               sync.Mutex
	loaded, released []string
	reports          []error
	writes           int64
}

func newShelf(t *testing.T, config assets.Config, pathsAndTexts ...string) *shelf {
	s := &shelf{t: t, dir: t.TempDir(), gate: make(chan struct{})}
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		s.write(pair[0], pair[1])
	}
	config.Report = func(r *diagnostics.Record) { note(s, &s.reports, error(r)) }
	var err error
	if s.Library, err = assets.New(os.DirFS(s.dir), config); err != nil {
		t.Fatal(err)
	}
	s.Kind = assets.Register(s.Library, "text", assets.Loader[string]{
		Load: s.load, Placeholder: "?", Close: func(text string) { note(s, &s.released, text) },
	})
	t.Cleanup(func() {
		if err := s.Close(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
		equal(t, "released in the end", slices.Sorted(slices.Values(s.released)), slices.Sorted(slices.Values(s.loaded)))
	})
	return s
}

func note[T any](s *shelf, list *[]T, item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, item)
}

func (s *shelf) load(ctx context.Context, files fs.FS, path string) (string, error) {
	data, err := fs.ReadFile(files, path)
	text := string(data)
	switch {
	case err != nil:
		return "", err
	case text == "damaged":
		return "", errDamaged
	case text == "panic":
		panic("no good")
	case text == "exit":
		runtime.Goexit()
	case text == "slow":
		<-s.gate
	case text == "patient":
		<-ctx.Done()
	case strings.HasPrefix(text, "see "):
		return s.load(ctx, files, text[4:])
	}
	note(s, &s.loaded, text)
	return text, nil
}

var errDamaged = errors.New("damaged")

func (s *shelf) write(path, text string) {
	s.writes++
	path = filepath.Join(s.dir, path)
	when := time.Unix(1e9+s.writes, 0)
	if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, when, when)); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shelf) expect(h *assets.Handle[string], want string, wantErr error) *assets.Handle[string] {
	s.t.Helper()
	if got, err := h.Wait(s.t.Context()); got != want || !errors.Is(err, wantErr) {
		s.t.Fatalf("%s: got %q, %v; want %q, %v", h.Path(), got, err, want, wantErr)
	}
	synctest.Wait()
	return h
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestHandlesShareAndCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(t, assets.Config{}, "a", "slow")
		first, second := s.Get("a"), s.Get(`.\x/../a`)
		equal(t, "while loading", first.Value(), "?")
		equal(t, "stats", s.Stats(), assets.Stats{Assets: 1, Loading: 1})
		close(s.gate)
		third := s.Get(s.expect(second, "slow", nil).Path())
		first.Close()
		first.Close()
		second.Close()
		s.expect(first, "?", assets.CodeClosed)
		s.expect(third, "slow", nil)
		equal(t, "loads and releases", []int{len(s.loaded), len(s.released)}, []int{1, 0})
		third.Close()
		equal(t, "released", s.released, []string{"slow"})
		equal(t, "stats", s.Stats(), assets.Stats{})
	})
}

func TestUnwantedResultIsReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(t, assets.Config{Workers: 2, CacheBytes: 100}, "a", "slow", "b", "patient", "c", "queued")
		handles := []*assets.Handle[string]{s.Get("c"), s.Get("a"), s.Get("b")}
		synctest.Wait()
		s.write("d", "never")
		s.Get("d").Close()
		handles[1].Close()
		handles[2].Close()
		synctest.Wait()
		equal(t, "released after a cancel", s.released, []string{"patient"})
		close(s.gate)
		synctest.Wait()
		equal(t, "loaded", s.loaded, []string{"queued", "patient", "slow"})
		equal(t, "released", s.released, []string{"patient", "slow"})
		equal(t, "reports", len(s.reports), 0)
	})
}

func TestFailureIsReportedOnceAndMended(t *testing.T) {
	for text, cause := range map[string]error{
		"see gone": fs.ErrNotExist, "see ../up": fs.ErrInvalid, "damaged": errDamaged,
		"panic": diagnostics.CodePanic, "exit": assets.CodeFailed, "far too long a text": assets.CodeLimit,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newShelf(t, assets.Config{Workers: 1, FileBytes: 10, Watch: time.Second}, "a", text)
			h := s.expect(s.Get("a"), "?", cause)
			time.Sleep(5500 * time.Millisecond)
			synctest.Wait()
			if len(s.reports) != 1 || !strings.HasPrefix(s.reports[0].Error(), `cannot load text "a": `) {
				t.Errorf("%s: reports are %v", text, s.reports)
			}
			s.write("a", "good")
			time.Sleep(time.Second)
			s.expect(h, "good", nil)
		})
	}
}

func TestReloadKeepsWhatIsInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(t, assets.Config{}, "a", "see b")
		h := s.expect(s.Get("a"), "?", fs.ErrNotExist)
		s.write("b", "one")
		s.Refresh()
		_, before := s.expect(h, "one", nil).Versioned()
		s.write("b", "two")
		s.Refresh()
		synctest.Wait()
		equal(t, "released before the next read", len(s.released), 0)
		if text, after := h.Versioned(); text != "two" || after <= before {
			t.Errorf("got %q in version %d, after %d", text, after, before)
		}
		equal(t, "released", s.released, []string{"one"})
		s.write("b", "damaged")
		s.Refresh()
		s.expect(h, "two", errDamaged)
	})
}

func TestBudgetEvictsThenRefusesThenRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(t, assets.Config{BudgetBytes: 10, CacheBytes: 8}, "a", "aaaa", "b", "bbbb", "c", "cccc", "d", "ddddddd")
		s.expect(s.Get("a"), "aaaa", nil).Close()
		s.expect(s.Get("b"), "bbbb", nil).Close()
		a := s.Get("a")
		equal(t, "from the cache", a.Value(), "aaaa")
		a.Close()
		c := s.expect(s.Get("c"), "cccc", nil)
		equal(t, "evicted", s.released, []string{"bbbb"})
		d := s.expect(s.Get("d"), "?", assets.CodeOverBudget)
		equal(t, "stats", s.Stats(), assets.Stats{Assets: 3, Bytes: 8, CachedBytes: 4})
		c.Close()
		s.expect(d, "ddddddd", nil).Close()
		equal(t, "stats", s.Stats(), assets.Stats{Assets: 1, Bytes: 7, CachedBytes: 7})
		s.write("d", "new")
		s.Refresh()
		s.expect(s.Get("d"), "new", nil)
	})
}

func TestCloseReturnsAtItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(t, assets.Config{Workers: 1}, "a", "held", "b", "slow", "c", "queued")
		handles := []*assets.Handle[string]{s.expect(s.Get("a"), "held", nil), s.Get("b"), s.Get("c")}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := handles[1].Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Wait gave %v", err)
		}
		if err := s.Close(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Close gave %v", err)
		}
		for _, h := range append(handles, s.Get("a")) {
			s.expect(h, "?", assets.CodeClosed).Close()
		}
		close(s.gate)
	})
}

func TestConcurrentUseNeverSeesAReleasedValue(t *testing.T) {
	dir := &shelf{t: t, dir: t.TempDir()}
	paths := []string{"a", "b", "c", "d"}
	for _, path := range paths {
		dir.write(path, "x")
	}
	library, err := assets.New(os.DirFS(dir.dir), assets.Config{BudgetBytes: 3, CacheBytes: 1, Report: func(*diagnostics.Record) {}})
	if err != nil {
		t.Fatal(err)
	}
	var live atomic.Int64
	kind := assets.Register(library, "flag", assets.Loader[*atomic.Bool]{
		Load: func(_ context.Context, files fs.FS, path string) (*atomic.Bool, error) {
			_, _ = fs.Stat(files, path)
			live.Add(1)
			return new(atomic.Bool), nil
		},
		Placeholder: new(atomic.Bool),
		Close:       func(gone *atomic.Bool) { gone.Store(true); live.Add(-1) },
	})
	var users sync.WaitGroup
	for seed := range uint64(4) {
		users.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 300 {
				h := kind.Get(paths[random.IntN(len(paths))])
				if random.IntN(3) > 0 {
					_, _ = h.Wait(t.Context())
				}
				gone := h.Value()
				library.Refresh()
				if gone.Load() || library.Stats().Bytes > 3 {
					t.Errorf("released: %v, stats: %+v", gone.Load(), library.Stats())
				}
				h.Close()
			}
		})
	}
	for i := range 200 {
		dir.write(paths[i%len(paths)], "y")
	}
	users.Wait()
	if err := library.Close(t.Context()); err != nil || live.Load() != 0 {
		t.Errorf("%d values are left; %v", live.Load(), err)
	}
}

func loadedHandle(t testing.TB) *assets.Handle[[]byte] {
	library, err := assets.New(fstest.MapFS{"a": {Data: []byte("a")}}, assets.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = library.Close(context.WithoutCancel(t.Context())) })
	h := assets.Register(library, "bytes", assets.Loader[[]byte]{
		Load: func(_ context.Context, files fs.FS, path string) ([]byte, error) { return fs.ReadFile(files, path) },
	}).Get("a")
	if _, err := h.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return h
}

func TestValueAllocatesNothing(t *testing.T) {
	h := loadedHandle(t)
	equal(t, "allocations", testing.AllocsPerRun(100, func() { h.Value() }), 0)
}

func BenchmarkValue(b *testing.B) {
	h := loadedHandle(b)
	for b.Loop() {
		h.Value()
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, config := range []assets.Config{{BudgetBytes: -1}, {CacheBytes: -1}, {FileBytes: -1}, {Workers: 1025}, {Watch: 1}} {
		if _, err := assets.New(fstest.MapFS{}, config); !errors.Is(err, diagnostics.CodeBadSetting) {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

func TestWaitWaitsForAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(t, assets.Config{Workers: 1}, "a", "slow", "b", "damaged", "c", "fine")
		equal(t, "with nothing to load", s.Wait(t.Context()), nil)
		a, missing, b, c := s.Get("a"), s.Get("z"), s.Get("b"), s.Get("c")
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		equal(t, "gives up in time", errors.Is(s.Wait(impatient), context.DeadlineExceeded), true)

		time.AfterFunc(time.Hour, func() { close(s.gate) })
		err := s.Wait(t.Context())
		equal(t, "values", []string{a.Value(), c.Value()}, []string{"slow", "fine"})
		equal(t, "failures", err, errors.Join(b.Err(), missing.Err()))
		equal(t, "cause", errors.Is(err, errDamaged) && errors.Is(err, fs.ErrNotExist), true)
		b.Close()
		missing.Close()
		equal(t, "without the failed ones", s.Wait(t.Context()), nil)
		equal(t, "closing", s.Close(t.Context()), nil)
		equal(t, "when closed", errors.Is(s.Wait(t.Context()), assets.CodeClosed), true)
	})
}
