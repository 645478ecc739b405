package atoll_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

// The bank is the model of the journal's tests. Each deposit opens an account,
// so the accounts tell which inputs were applied, how often and when.
type (
	deposit struct {
		ID     int
		Memo   []byte
		Poison bool
	}
	account struct {
		ID      int
		Opened  uint64
		Balance float64
	}
	opened struct{ ID int }
)

func bankSystems() []ecs.System {
	return []ecs.System{
		ecs.OnInput("open", func(t *ecs.Tick, w *ecs.World, in deposit) {
			balance := 1.0
			for i, b := range in.Memo {
				balance += float64(b)
				in.Memo[i] = 0 // The log must have the input as it was sent.
			}
			_, err := ecs.Spawn(w, account{in.ID, w.Tick() + 1, balance})
			t.Check(errors.Join(err, ecs.Push(w, opened{in.ID})))
			if in.Poison {
				panic("poisoned deposit")
			}
		}),
		ecs.Each1("interest", func(_ *ecs.Tick, accounts ecs.Write[account]) {
			for i := range accounts {
				accounts[i].Balance += accounts[i].Balance / (1 << 20)
			}
		}),
	}
}

func bankConfig(journal atoll.JournalConfig) atoll.Config {
	config := atoll.Config{Model: "bank", Clock: flatOut, Journal: journal, ECS: ecs.Config{RangeSize: 16}}
	config.Actors.Logger = new(zerolog.Nop())
	return config
}

func bankEngine(t testing.TB, journal atoll.JournalConfig, more ...ecs.System) *atoll.Engine {
	t.Helper()
	engine := newEngine(t, bankConfig(journal), append(bankSystems(), more...)...)
	ecs.Peek[opened](engine.World())
	return engine
}

func openBank(t testing.TB, journal atoll.JournalConfig, more ...ecs.System) (*atoll.Engine, atoll.Recovery) {
	t.Helper()
	engine := bankEngine(t, journal, more...)
	recovery, err := engine.Recover(t.Context())
	check(t, err)
	return engine, recovery
}

// trade runs n ticks with one deposit each, and waits until they are safe.
func trade(t testing.TB, engine *atoll.Engine, n int) {
	t.Helper()
	for range n {
		id := int(engine.World().Tick()) + 1
		check(t, atoll.Send(engine, deposit{ID: id, Memo: []byte{byte(id), 7}}))
		check(t, engine.Step(t.Context()))
	}
	check(t, engine.AwaitSafe(t.Context(), engine.World().Tick()))
}

// accountsOf returns the tick at which each ID was applied, and fails if any was twice.
func accountsOf(t testing.TB, engine *atoll.Engine) map[int]uint64 {
	t.Helper()
	found := map[int]uint64{}
	check(t, engine.View(t.Context(), func(w *ecs.World) error {
		for e := range w.Entities() {
			if a, ok := ecs.Get[account](w, e); ok {
				if found[a.ID] != 0 {
					t.Errorf("deposit %d was applied twice", a.ID)
				}
				found[a.ID] = a.Opened
			}
		}
		return nil
	}))
	return found
}

func stateSum(t testing.TB, engine *atoll.Engine) (sum ecs.Checksum) {
	t.Helper()
	check(t, engine.View(t.Context(), func(w *ecs.World) (err error) { sum, err = w.Checksum(); return err }))
	return sum
}

// crashImage copies a directory that nothing is writing to, as a kill would leave it.
func crashImage(t testing.TB, dir string) string {
	t.Helper()
	image := t.TempDir()
	check(t, os.CopyFS(image, os.DirFS(dir)))
	return image
}

func filesIn(t testing.TB, dir, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	check(t, err)
	return files
}

func alterFile(t testing.TB, path string, alter func([]byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, alter(data), 0o600))
}

func flipMiddle(data []byte) []byte {
	data[len(data)/2] ^= 0x10
	return data
}

func reportsOf(t testing.TB, engine *atoll.Engine, code diagnostics.Code) []*diagnostics.Record {
	t.Helper()
	check(t, engine.Close(t.Context())) // Reports travel through an actor.
	return slices.DeleteFunc(engine.Actors().Diagnostics().Records(), func(r *diagnostics.Record) bool { return r.Code != code })
}

// hookedStore calls a function before each write, which may block or fail it.
type hookedStore struct {
	*atoll.Dir
	before func(name string, sync bool) error
}

func newHookedStore(t testing.TB, dir string, before func(name string, sync bool) error) hookedStore {
	t.Helper()
	store, err := atoll.OpenDir(dir)
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return hookedStore{store, before}
}

func (s hookedStore) Put(ctx context.Context, name string, write func(io.Writer) error) error {
	if err := s.before(name, true); err != nil {
		return err
	}
	return s.Dir.Put(ctx, name, write)
}

func (s hookedStore) Append(ctx context.Context, name string, data []byte, sync bool) error {
	if err := s.before(name, sync); err != nil {
		return errors.Join(err, s.Dir.Append(ctx, name, data[:len(data)/2], false))
	}
	return s.Dir.Append(ctx, name, data, sync)
}

func isLog(name string) bool { return strings.HasSuffix(name, ".log") }
