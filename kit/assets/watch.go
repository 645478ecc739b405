package assets

import (
	"io/fs"
	"maps"
	"sync"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// Refresh starts to reload each asset of which a file has appeared, gone or
// changed in size, time or mode. Such an asset in the cache is dropped instead.
func (l *Library) Refresh() {
	type candidate struct {
		*asset
		stamps stamps
		ended  int
	}
	l.mu.Lock()
	candidates := make([]candidate, 0, len(l.assets))
	for _, a := range l.assets {
		if a.job == nil {
			candidates = append(candidates, candidate{a, a.stamps, a.ended})
		}
	}
	l.mu.Unlock()
	for _, c := range candidates {
		if !c.stamps.outdated(l.files) {
			continue
		}
		l.mu.Lock()
		switch a := c.asset; {
		case l.assets[a.key] != a || a.job != nil || a.ended != c.ended: // Somebody was faster.
		case a.handles == 0:
			l.forget(a)
		default:
			l.enqueue(a, 0)
		}
		l.unlock()
	}
}

func (l *Library) watch() {
	ticker := time.NewTicker(l.config.Watch)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.Refresh()
		case <-l.closing:
			return
		}
	}
}

// stamp tells the states of a file apart. That of a missing file is zero.
type stamp struct {
	size, modified int64
	mode           fs.FileMode
	exists         bool
}

func stampOf(files fs.FS, path string) stamp {
	info, err := fs.Stat(files, path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode(), true}
}

type stamps map[string]stamp

func (s stamps) outdated(files fs.FS) bool {
	for path, then := range s {
		if stampOf(files, path) != then {
			return true
		}
	}
	return false
}

// watchedFiles is the file system as one load sees it. It stamps a file before
// it is read, so a change during the load causes another.
type watchedFiles struct {
	files fs.FS
	limit int64

	mu     sync.Mutex
	stamps stamps
}

func (w *watchedFiles) Open(path string) (fs.File, error) {
	now := stampOf(w.files, path)
	w.mu.Lock()
	if _, seen := w.stamps[path]; !seen {
		w.stamps[path] = now
	}
	w.mu.Unlock()
	if now.size > w.limit {
		return nil, diagnostics.Error(CodeLimit, "$path$ has $size$ bytes, and file_bytes is $limit$",
			diagnostics.With("path", path), diagnostics.With("size", now.size), diagnostics.With("limit", w.limit))
	}
	return w.files.Open(path)
}

func (w *watchedFiles) seen() stamps {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.stamps)
}

func (w *watchedFiles) size() (total int64) {
	for _, s := range w.seen() {
		total += s.size
	}
	return total
}
