package wasmpool_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

func engineConfig() atoll.Config {
	return atoll.Config{ECS: ecs.Config{Shards: 2, RangeSize: 16, Inline: -1}, Actors: actors.Config{Logger: new(zerolog.Nop())}}
}

// An engineRig is an engine whose one system is a guest's Move.
type engineRig struct {
	*atoll.Engine
	pool poolRig
}

func openEngine(t *testing.T, config atoll.Config, binary []byte, limits wasmpool.PoolConfig) engineRig {
	t.Helper()
	limits.Workers = 2
	r := engineRig{got(atoll.New(config))(t), openPool(t, binary, limits)}
	t.Cleanup(func() { _ = r.Close(context.WithoutCancel(t.Context())) }) // Some tests halt it.
	succeeds(t, r.Add(ecs.OnKernel("move", r.pool.kernel(guests.Move))))
	return r
}

func (r engineRig) run(ticks int) ecs.Checksum {
	t := r.pool.t
	t.Helper()
	for range ticks {
		succeeds(t, r.Step(t.Context()))
	}
	return got(r.World().Checksum())(t)
}

func (r engineRig) save() *bytes.Reader {
	var saved bytes.Buffer
	succeeds(r.pool.t, r.Save(r.pool.t.Context(), &saved))
	return bytes.NewReader(saved.Bytes())
}

func hashOf(binary []byte) string { return fmt.Sprintf("%x", sha256.Sum256(binary)) }

// fetching returns a Fetch that has one module.
func fetching(binary []byte) func(context.Context, string) ([]byte, error) {
	return func(_ context.Context, hash string) ([]byte, error) {
		if hash != hashOf(binary) {
			return nil, fs.ErrNotExist
		}
		return binary, nil
	}
}

func TestASnapshotKeepsAKernelSwitchedOff(t *testing.T) {
	limits := wasmpool.PoolConfig{OnFault: wasmpool.FaultSwitchOff}
	first := openEngine(t, engineConfig(), faultyGuest(t), limits)
	last := spawnMovers(t, first.World(), 50, map[int]float32{49: rowTraps})[49]
	first.run(1)
	succeeds(t, ecs.Set(first.World(), last, guests.Velocity{Vec3: linalg.Vec3{X: 1}})) // It would not trap again.

	second, mended := openEngine(t, engineConfig(), faultyGuest(t), limits), openEngine(t, engineConfig(), guests.C, limits)
	succeeds(t, errors.Join(second.Load(t.Context(), first.save()), mended.Load(t.Context(), first.save())))
	if first.run(3) != second.run(3) {
		t.Error("the loaded world goes another way")
	}
	allMoversAt(t, second.World(), 0)

	mended.run(1)
	if p, _ := ecs.Get[guests.Position](mended.World(), last); p.X == 0 {
		t.Error("another module is switched off too")
	}
	warnings := mended.pool.system.Diagnostics().Records()
	if len(warnings) != 1 {
		t.Fatalf("the bus holds %v, want one warning", warnings)
	}
	failsWith(t, warnings[0], wasmpool.CodeNoModule, `kernel "move"`, hashOf(faultyGuest(t)))
}

func TestASnapshotKeepsAReload(t *testing.T) {
	first := openEngine(t, engineConfig(), guests.C, wasmpool.PoolConfig{})
	spawnMovers(t, first.World(), 50, nil)
	succeeds(t, first.pool.reload(faultyGuest(t)))
	first.run(1)

	lacking := openEngine(t, engineConfig(), guests.C, wasmpool.PoolConfig{Fetch: fetching(guests.C)})
	if err := lacking.Load(t.Context(), first.save()); !errors.Is(err, wasmpool.CodeNoModule) || !errors.Is(err, fs.ErrNotExist) || lacking.World().Len() != 0 {
		t.Errorf("got %v and %d entities, want the error of Fetch and none", err, lacking.World().Len())
	}
	wrong := openEngine(t, engineConfig(), guests.C, wasmpool.PoolConfig{Fetch: func(context.Context, string) ([]byte, error) { return guests.C, nil }})
	failsWith(t, wrong.Load(t.Context(), first.save()), ecs.CodeSnapshot, "what was fetched has the SHA-256 "+hashOf(guests.C))

	second := openEngine(t, engineConfig(), guests.C, wasmpool.PoolConfig{Fetch: fetching(faultyGuest(t))})
	succeeds(t, second.Load(t.Context(), first.save()))
	if first.run(3) != second.run(3) {
		t.Error("the loaded world goes another way")
	}
}

func TestASnapshotOfAnUntouchedKernelLoadsWithoutIt(t *testing.T) {
	first := openEngine(t, engineConfig(), guests.C, wasmpool.PoolConfig{})
	spawnMovers(t, first.World(), 50, nil)
	first.run(2)
	inGo := engineRig{got(atoll.New(engineConfig()))(t), first.pool}
	defer inGo.Close(t.Context())
	succeeds(t, inGo.Add(ecs.Each2("move", func(t *ecs.Tick, p ecs.Write[guests.Position], v ecs.Read[guests.Velocity]) {
		for i := range p {
			p[i].AddScaled(v[i].Vec3, float32(t.Step))
		}
	})))
	succeeds(t, inGo.Load(t.Context(), first.save()))
	if first.run(2) != inGo.run(2) {
		t.Error("the world in Go goes another way")
	}
}

// eventful runs ticks with a reload at 3 and 9, and a switch-off at 6 for a lack
// of fuel that only this run has.
func eventful(t *testing.T, r engineRig) ecs.Checksum {
	r.run(2)
	succeeds(t, r.pool.reload(faultyGuest(t)))
	r.run(3)
	succeeds(t, ecs.Send(r.World(), crowd(1000)))
	r.run(3)
	succeeds(t, r.pool.reload(guests.C))
	return r.run(2)
}

const eventfulChanges = "wasmpool.reloaded at 3, wasmpool.switched_off at 6, wasmpool.reloaded at 9, "

// crowd is an input that spawns so many movers.
type crowd int

func openCrowded(t *testing.T, config atoll.Config, limits wasmpool.PoolConfig) engineRig {
	limits.OnFault, config.ECS.RangeSize = wasmpool.FaultSwitchOff, 1024
	r := openEngine(t, config, guests.C, limits)
	succeeds(t, r.Add(ecs.OnInput("crowd", func(_ *ecs.Tick, w *ecs.World, n crowd) { spawnMovers(t, w, int(n), nil) }, ecs.Before("move"))))
	spawnMovers(t, r.World(), 3, nil)
	return r
}

func TestAReplayRepeatsReloadsAndSwitchOffs(t *testing.T) {
	var log bytes.Buffer
	first := openCrowded(t, engineConfig(), wasmpool.PoolConfig{SpanFuel: 400})
	stop := got(first.Record(t.Context(), &log))(t)
	want := eventful(t, first)
	succeeds(t, stop(t.Context()))
	replay := func(r engineRig) error {
		return errorOf(r.Replay(t.Context(), got(atoll.OpenRecording(bytes.NewReader(log.Bytes())))(t)))
	}

	if err := replay(openCrowded(t, engineConfig(), wasmpool.PoolConfig{})); !errors.Is(err, wasmpool.CodeNoModule) ||
		!strings.Contains(err.Error(), hashOf(faultyGuest(t))) || !strings.Contains(err.Error(), "tick 3") {
		t.Errorf("got %v, want the tick and the hash of the module that is missing", err)
	}

	second := openCrowded(t, engineConfig(), wasmpool.PoolConfig{})
	got(second.pool.loader.Load(t.Context(), faultyGuest(t)))(t)
	succeeds(t, replay(second))
	for _, r := range []engineRig{first, second} {
		if got := describeChanges(r.pool.Changes()); got != eventfulChanges || r.run(0) != want {
			t.Errorf("changes: %s with the checksum %v, want %v", got, r.run(0), want)
		}
	}
}

func TestRecoveryRepeatsReloadsAndSwitchOffs(t *testing.T) {
	config := engineConfig()
	config.Journal.Dir = t.TempDir()
	first := openCrowded(t, config, wasmpool.PoolConfig{SpanFuel: 400})
	got(first.Recover(t.Context()))(t)
	want := eventful(t, first)
	control.Of[ecs.Migration](first.World()).Halt(errors.New("so that closing takes no checkpoint"))
	_ = first.Close(t.Context())

	second := openCrowded(t, config, wasmpool.PoolConfig{Fetch: fetching(faultyGuest(t))})
	got(second.Recover(t.Context()))(t)
	if got := describeChanges(second.pool.Changes()); got != eventfulChanges || second.run(0) != want {
		t.Errorf("changes: %s with the checksum %v, want %v", got, second.run(0), want)
	}
}

func TestASupervisorSetsAsideAReloadThatTraps(t *testing.T) {
	config := engineConfig()
	config.Journal = atoll.JournalConfig{Dir: t.TempDir(), MaxRestarts: 1}
	r := openEngine(t, config, guests.C, wasmpool.PoolConfig{})
	unharmed := openEngine(t, engineConfig(), guests.C, wasmpool.PoolConfig{})
	for _, r := range []engineRig{r, unharmed} {
		spawnMovers(t, r.World(), 50, map[int]float32{49: rowTraps})
		got(r.Recover(t.Context()))(t)
		r.run(2)
	}
	succeeds(t, r.pool.reload(faultyGuest(t)))
	if r.run(3) != unharmed.run(3) {
		t.Error("the reload has left a trace")
	}
}

func TestVerifyCatchesAGuestThatKeepsState(t *testing.T) {
	loader := openLoader(t, wasmpool.Config{})
	for _, c := range []struct {
		guest string
		tick  uint64 // at which it is caught
	}{{"c", 0}, {"testdata/counts_ticks", 2}, {"testdata/counts_calls", 2}, {"testdata/counts_spans", 1}} {
		binary := got(os.ReadFile("../internal/guests/" + c.guest + ".wasm"))(t)
		got(loader.Load(t.Context(), binary))(t) // so that it is compiled once
		_, err := atoll.Verify(t.Context(), atoll.Trial{
			Config: engineConfig(), Ticks: 6, Shards: []int{2},
			Setup: func(e *atoll.Engine) error {
				// With one worker, nothing but Verify itself sets the runs apart.
				return e.Add(ecs.OnKernel("move", openPoolOn(t, loader, binary, wasmpool.PoolConfig{Workers: 1}).kernel(guests.Move)))
			},
			Populate: func(e *atoll.Engine) error {
				return errorOf(ecs.SpawnAll(e.World(), slices.Repeat([]mover{{}}, 16)))
			},
		})
		if c.tick == 0 {
			succeeds(t, err)
		} else if d, ok := errors.AsType[*atoll.Divergence](err); !ok || d.Tick != c.tick || d.System != "move" {
			t.Errorf("%s: got %v, want a difference in move at tick %d", c.guest, err, c.tick)
		}
	}
}
