package cluster

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A memoryStore calls before, if that is set, ahead of each step.
type memoryStore struct {
	*memoryFiles
	before func(step, key string) error
}

type memoryFiles struct {
	mu    sync.Mutex
	files map[string][]byte
}

func newMemoryStore() memoryStore {
	return memoryStore{memoryFiles: &memoryFiles{files: map[string][]byte{}}}
}

func (s memoryStore) with(before func(step, key string) error) memoryStore {
	return memoryStore{s.memoryFiles, before}
}

func (s memoryStore) step(name, key string, do func() error) error {
	if s.before != nil {
		if err := s.before(name, key); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return do()
}

func (s memoryStore) List(_ context.Context, folder string) (names []string, err error) {
	err = s.step("list", folder, func() error {
		for key := range s.files {
			if path.Dir(key) == folder {
				names = append(names, path.Base(key))
			}
		}
		return nil
	})
	return names, err
}

func (s memoryStore) Open(_ context.Context, key string) (file io.ReadCloser, err error) {
	err = s.step("open", key, func() error {
		data, exists := s.files[key]
		if file = io.NopCloser(bytes.NewReader(data)); !exists {
			return fs.ErrNotExist
		}
		return nil
	})
	return file, err
}

func (s memoryStore) Create(_ context.Context, key string, data []byte) error {
	return s.step("create", key, func() error {
		if _, exists := s.files[key]; exists {
			return fs.ErrExist
		}
		s.files[key] = slices.Clone(data)
		return nil
	})
}

func (s memoryStore) Put(_ context.Context, key string, write func(io.Writer) error) error {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	return s.step("put", key, func() error { s.files[key] = data.Bytes(); return nil })
}

func (s memoryStore) Append(_ context.Context, key string, data []byte) error {
	return s.step("append", key, func() error { s.files[key] = append(s.files[key], data...); return nil })
}

func (s memoryStore) Delete(_ context.Context, key string) error {
	return s.step("delete", key, func() error { delete(s.files, key); return nil })
}

// A hastyStore looks first, and writes a moment later.
type hastyStore struct{ Store }

func (s hastyStore) Create(ctx context.Context, key string, data []byte) error {
	if _, err := s.Open(ctx, key); err == nil {
		return fs.ErrExist
	}
	time.Sleep(time.Millisecond)
	return s.Put(ctx, key, content(data))
}

// A forgetfulStore lists nothing yet.
type forgetfulStore struct{ Store }

func (forgetfulStore) List(context.Context, string) ([]string, error) { return nil, nil }

func TestAStoreThatCannotFenceIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node := new(fakeNetwork).start(t, Config{})
		for text, store := range map[string]Store{
			"4 of 4 writers each created the same file": hastyStore{newMemoryStore()},
			"not listed at once":                        forgetfulStore{newMemoryStore()},
			"read-only":                                 newMemoryStore().with(func(string, string) error { return errors.New("read-only") }),
		} {
			_, err := Host(t.Context(), node, tallyKind(store))
			failWith(t, err, CodeStore, text)
		}
	})
}

func TestHostsMustShareAStore(t *testing.T) {
	withRig(t, 1, func(t *testing.T, r *rig) {
		_, err := Host(r.ctx, r.start(t, Config{}), tallyKind(newMemoryStore()))
		failWith(t, err, CodeStore, "all its hosts must share one")

		r.isolate(r.hosts[0].node)
		late := got(Host(r.ctx, r.start(t, Config{}), tallyKind(newMemoryStore())))
		r.lose(nil)
		time.Sleep(time.Second)
		ctx, cancel := context.WithTimeout(r.ctx, time.Second)
		defer cancel()
		_, err = late.Open(ctx, "a")
		failWith(t, err, CodeStore, "all its hosts must share one")
	})
}

func TestDir(t *testing.T) {
	ctx, dir := t.Context(), dirStore(filepath.Join(t.TempDir(), "new", "store"))
	succeed(t, probe(ctx, dir, "probes"))
	succeed(t, errors.Join(dir.Append(ctx, "a/log", []byte("one ")), dir.Append(ctx, "a/log", []byte("two")), dir.Create(ctx, "a/b/c", nil)))
	failWith(t, dir.Put(ctx, "a/log", func(io.Writer) error { return io.ErrShortWrite }), io.ErrShortWrite, "")
	if data := got(readAll(ctx, dir, "a/log")); string(data) != "one two" {
		t.Errorf("read %q", data)
	}
	left := filepath.Join(string(dir), "a", unfinishedPrefix+"1")
	succeed(t, errors.Join(os.WriteFile(left, nil, 0o600), os.Chtimes(left, time.Time{}, time.Now().Add(-2*abandonedAfter))))
	if names := got(dir.List(ctx, "a")); !slices.Equal(names, []string{"log"}) {
		t.Errorf("listed %q", names)
	}
	_, err := os.Stat(left)
	failWith(t, err, fs.ErrNotExist, "")
	succeed(t, errors.Join(dir.Delete(ctx, "a/log"), dir.Delete(ctx, "a/log")))
	_, err = dir.Open(ctx, "a/log")
	failWith(t, err, fs.ErrNotExist, "")
	failWith(t, dir.Create(ctx, "../outside", nil), fs.ErrInvalid, "")
}

func TestAFormerOwnerCanAcknowledgeNothing(t *testing.T) {
	ctx, store := t.Context(), newMemoryStore()
	take := func(from fence) *fencedFiles { return got(openFiles(ctx, got(from.advance(ctx, claim{Owner: 1})))) }
	unclaimed := fence{store: store, folder: "w"}
	first := take(unclaimed)
	succeed(t, first.Put(ctx, "1.snapshot", content([]byte("first"))))
	_, err := unclaimed.advance(ctx, claim{Owner: 2})
	failWith(t, err, CodeFenced, "")

	second := take(first.fence) // It is slow to take its snapshot.
	third := take(second.fence)
	failWith(t, first.Append(ctx, "2.log", []byte("late"), true), CodeFenced, "at epoch 3")
	if names := got(third.List(ctx)); !slices.Equal(names, []string{"1.snapshot"}) {
		t.Errorf("the new owner sees %q", names)
	}
	succeed(t, third.Put(ctx, "2.snapshot", content([]byte("third"))))
	failWith(t, second.Put(ctx, "2.snapshot", content([]byte("second"))), CodeFenced, "")
	succeed(t, third.sweep(ctx))

	// A swept epoch can be claimed again, but gives no right to write.
	failWith(t, take(unclaimed).Put(ctx, "3.snapshot", content(nil)), CodeFenced, "")
	fourth := take(third.fence)
	if names := got(fourth.List(ctx)); len(names) != 1 || string(got(io.ReadAll(got(fourth.Open(ctx, names[0]))))) != "third" {
		t.Errorf("the next owner sees %q, not the third's snapshot alone", names)
	}
}
