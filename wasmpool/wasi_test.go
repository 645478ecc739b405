package wasmpool_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool"
)

func (s subject) randomBytes() []byte {
	address := got(s.Memory().Grow(32))(s.tb)
	s.call("randomize", uint64(address), 32)
	return got(s.Memory().Bytes(address, 32))(s.tb)
}

func (s subject) now() time.Time {
	return time.Unix(0, int64(got(s.try(s.tb.Context(), 0, "now"))(s.tb)))
}

func TestWASIGrantsNothingByDefault(t *testing.T) {
	a := openSubject(t, "system", wasmpool.Config{})
	b := a.another()
	if now := a.now(); !now.Equal(b.now()) || time.Since(now) < time.Hour {
		t.Error("the clock is real")
	}
	if random := a.randomBytes(); !bytes.Equal(random, b.randomBytes()) || bytes.Equal(random, a.randomBytes()) {
		t.Error("the random numbers differ between instances, or repeat in one")
	}
	if a.call("open_file", a.text("doc.go")...) != -1 || a.call("variables") != 0 || a.call("receive", 0, 2048, 16) != 0 {
		t.Error("the guest has files, variables or input")
	}
	a.call("nap", uint64(time.Hour))
}

func TestWASIGrants(t *testing.T) {
	dir := t.TempDir()
	succeeds(t, os.Mkdir(filepath.Join(dir, "granted"), 0o700))
	succeeds(t, os.WriteFile(filepath.Join(dir, "granted", "a.txt"), []byte("hello"), 0o600))
	succeeds(t, os.WriteFile(filepath.Join(dir, "outside.txt"), nil, 0o600))
	root := got(os.OpenRoot(filepath.Join(dir, "granted")))(t)
	defer root.Close()
	s := openSubject(t, "system", wasmpool.Config{WASI: wasmpool.WASI{Clock: true, Random: true, Files: root.FS(), Env: map[string]string{"A": "b"}}})
	if time.Since(s.now()).Abs() > time.Minute || bytes.Equal(s.randomBytes(), s.another().randomBytes()) || s.call("variables") != 1 {
		t.Error("a grant is missing")
	}
	path := s.text("a.txt")
	fd := uint64(s.call("open_file", path...))
	if n := s.call("receive", fd, 2048, 16); n != 5 || got(s.Memory().ReadString(2048, 5))(t) != "hello" {
		t.Errorf("read %d bytes", n)
	}
	if s.call("print", fd, 2048, 1) != -1 || s.call("open_file", s.text("../outside.txt")...) != -1 {
		t.Error("the guest can write, or leave its folder")
	}
	opened := 1
	for opened < 1000 && s.call("open_file", path...) != -1 {
		opened++
	}
	if opened > wasmpool.MaxOpenFiles {
		t.Errorf("opened %d files", opened)
	}

	failsWith(t, errorOf(s.another().try(t.Context(), 100_000, "nap", uint64(time.Hour))), wasmpool.CodeOutOfFuel)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	failsWith(t, errorOf(s.try(ctx, wasmpool.Unlimited, "nap", uint64(time.Hour))), wasmpool.CodeCanceled)
}

func TestPrintedLinesReachTheLog(t *testing.T) {
	var lines []string
	s := openSubject(t, "system", wasmpool.Config{Hooks: wasmpool.Hooks{Log: func(line *diagnostics.Record) {
		lines = append(lines, line.Level.String()+" "+line.Message())
	}}})
	long := strings.Repeat("x", wasmpool.MaxLogLine)
	s.call("print", append([]uint64{1}, s.text("one\n\n"+long+"y\ntwo")...)...)
	err := s.failure("die", s.text("panic: boom\nmore\n")...)
	failsWith(t, err, wasmpool.CodeTrap, `having printed "panic: boom"`, "exited with status 2")
	if want := []string{"info one", "info " + long, "info y", "info two", "warn panic: boom", "warn more"}; !slices.Equal(lines, want) {
		t.Errorf("got %.20q", lines)
	}
}

func TestWASIWorkCostsFuel(t *testing.T) {
	first := openSubject(t, "system", wasmpool.Config{})
	for function, params := range map[string][]uint64{"randomize": {0, 8 << 20}, "print": {1, 0, 8 << 20}} {
		s := first.another()
		got(s.Memory().Grow(8 << 20))(t)
		failsWith(t, errorOf(s.try(t.Context(), 10_000, function, params...)), wasmpool.CodeOutOfFuel)
	}
}
