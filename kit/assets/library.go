package assets

import (
	"container/list"
	"context"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
)

// Library holds the assets of one file system.
type Library struct {
	files   fs.FS
	config  Config
	closing chan struct{}
	running sync.WaitGroup

	mu       sync.Mutex
	assets   map[key]*asset
	cache    list.List         // of the assets without a handle, longest unused first
	queue    list.List         // of the assets whose job waits for a worker
	starved  map[*asset]int64  // what the budget refused, with the bytes that it needs
	versions map[*version]bool // all that are yet to be released
	workers  int
	jobs     int
	loads    uint64
	bytes    int64 // of current versions
	cached   int64 // the part of bytes that is in cache
	promised int64 // free bytes that jobs of starved assets count on
	least    int64 // no starved asset needs less
	closed   bool
	deferred []func() // users' code, which runs once the lock is free
}

type key struct {
	kind *kind
	path string
}

type asset struct {
	key
	current atomic.Pointer[version]
	handles int
	job     *job          // the load that is queued or running
	cached  *list.Element // its place in the cache
	stamps  stamps        // of the latest load to end
	ended   int           // counts those loads
	err     error
}

// version is the result of one load.
type version struct {
	value   any // a *T
	number  uint64
	size    int64
	release func()
	holders int // the handles that last gave it, and the asset while it is current
}

// New returns an empty library. The caller must Close it.
func New(files fs.FS, config Config) (*Library, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	l := &Library{
		files: files, config: config.withDefaults(), closing: make(chan struct{}),
		assets: map[key]*asset{}, starved: map[*asset]int64{}, versions: map[*version]bool{},
	}
	if config.Watch > 0 {
		l.running.Go(l.watch)
	}
	return l, nil
}

// Stats describes a library at one moment.
type Stats struct {
	// Assets counts those with a handle or in the cache, and Loading those of
	// them that are queued or being loaded.
	Assets, Loading int
	// Bytes is what counts against the budget, and CachedBytes its part without a handle.
	Bytes, CachedBytes int64
}

// Stats returns the library's counts, as for a loading screen.
func (l *Library) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Stats{len(l.assets), l.jobs, l.bytes, l.cached}
}

// Close cancels the loads and releases every value, whether it has handles or
// not. It waits for the loaders that are running until ctx ends; what one of
// them returns later is released then.
func (l *Library) Close(ctx context.Context) error {
	l.mu.Lock()
	if !l.closed {
		l.closed = true
		close(l.closing)
		clear(l.starved)
		for _, a := range l.assets {
			l.forget(a)
			a.err = a.failure(errClosed())
		}
		for v := range l.versions {
			l.discard(v)
		}
	}
	l.unlock()
	stopped := make(chan struct{})
	go func() {
		l.running.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
		return nil
	case <-ctx.Done():
		return diagnostics.Error(CodeClosed, "a loader is still running").CausedBy(context.Cause(ctx))
	}
}

func errClosed() error { return diagnostics.Error(CodeClosed, "the library is closed") }

func (k key) failure(cause error) *diagnostics.Record {
	return diagnostics.Error(CodeFailed, `cannot load $kind$ "$path$"`,
		diagnostics.With("kind", k.kind.name), diagnostics.With("path", k.path)).CausedBy(cause)
}

// unlock frees the lock, and then runs what was deferred while it was held.
func (l *Library) unlock() {
	deferred := l.deferred
	l.deferred = nil
	l.mu.Unlock()
	for _, run := range deferred {
		run()
	}
}

func (l *Library) acquire(k key) *asset {
	l.mu.Lock()
	defer l.unlock()
	a := l.assets[k]
	switch {
	case a != nil:
		l.uncache(a)
	case l.closed:
		a = &asset{key: k, err: k.failure(errClosed())}
	case len(l.assets)-l.cache.Len() == maxAssets:
		a = &asset{key: k}
		l.fail(a, diagnostics.Error(CodeLimit, "the library has $limit$ assets", diagnostics.With("limit", maxAssets)))
	default:
		if len(l.assets) == maxAssets {
			l.evict()
		}
		a = &asset{key: k}
		l.assets[k] = a
		l.enqueue(a, 0)
	}
	a.handles++
	return a
}

// release takes away one of an asset's handles.
func (l *Library) release(a *asset) {
	if a.handles--; a.handles > 0 || l.assets[a.key] != a {
		return
	}
	if v := a.current.Load(); v != nil && a.job == nil && a.err == nil && l.config.CacheBytes >= max(v.size, 1) {
		a.cached = l.cache.PushBack(a)
		l.cached += v.size
	} else {
		l.forget(a)
	}
	for l.cached > l.config.CacheBytes {
		l.evict()
	}
	l.feedStarved()
}

func (l *Library) evict() { l.forget(l.cache.Front().Value.(*asset)) }

func (l *Library) uncache(a *asset) {
	if a.cached != nil {
		l.cache.Remove(a.cached)
		a.cached = nil
		l.cached -= a.size()
	}
}

// forget takes an asset out of the library.
func (l *Library) forget(a *asset) {
	l.uncache(a)
	l.endJob(a)
	l.replace(a, nil)
	delete(l.starved, a)
	delete(l.assets, a.key)
}

func (a *asset) size() int64 {
	if v := a.current.Load(); v != nil {
		return v.size
	}
	return 0
}

func (l *Library) replace(a *asset, v *version) {
	l.bytes -= a.size()
	l.letGo(a.current.Swap(v))
	l.bytes += a.size()
}

func (l *Library) letGo(v *version) {
	if v != nil {
		if v.holders--; v.holders == 0 && l.versions[v] {
			l.discard(v)
		}
	}
}

func (l *Library) discard(v *version) {
	delete(l.versions, v)
	if v.release == nil {
		return
	}
	l.deferred = append(l.deferred, func() {
		defer func() {
			if value := recover(); value != nil {
				l.config.Report(diagnostics.Error(CodeFailed, "cannot release an asset").CausedBy(diagnostics.Recovered(value)))
			}
		}()
		v.release()
	})
}
