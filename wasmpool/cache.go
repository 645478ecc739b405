package wasmpool

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"

	"github.com/atoll/atoll/diagnostics"
)

// cacheEntry matches the names that wazero gives to the files of its cache.
var cacheEntry = regexp.MustCompile(`^[0-9a-f]{64}$`)

// compileCached compiles a module or reads it from the disk cache.
func (l *Loader) compileCached(ctx context.Context, binary []byte) (wazero.CompiledModule, error) {
	compiled, err := l.runtime.CompileModule(ctx, binary)
	if l.cache != nil && err != nil && strings.HasPrefix(err.Error(), "compilationcache:") {
		// An entry is damaged, and wazero does not say which.
		trimCache(l.config.CacheDir, -1)
		compiled, err = l.runtime.CompileModule(ctx, binary)
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, diagnostics.Error(CodeUnreadable, "cannot use the cache in $dir$",
			diagnostics.With("dir", l.config.CacheDir)).CausedBy(err)
	}
	if err != nil {
		return nil, moduleError(err)
	}
	if l.cache != nil {
		trimCache(l.config.CacheDir, l.config.CacheBytes)
	}
	return compiled, nil
}

// trimCache keeps the newest entries that fit in size bytes. It passes over
// errors: another process may be at the same work, and the next load tries again.
func trimCache(dir string, size int64) {
	type entry struct {
		path string
		fs.FileInfo
	}
	var entries []entry
	paths, _ := fs.Glob(os.DirFS(dir), "wazero-*/*")
	for _, path := range paths {
		path = filepath.Join(dir, path)
		if info, err := os.Stat(path); err == nil && cacheEntry.MatchString(info.Name()) {
			entries = append(entries, entry{path, info})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	for _, e := range entries {
		if size -= e.Size(); size < 0 {
			_ = os.Remove(e.path)
		}
	}
}
