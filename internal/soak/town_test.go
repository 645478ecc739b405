//go:build !race

package soak

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/wasmpool"
)

var software = gpu.Config{Adapter: "software"}

// A town is one engine with the whole model, and what its systems run on.
type town struct {
	engine *atoll.Engine
	scene  *render.Scene
	clerk  *actors.Ref[*clerk]
	loader *wasmpool.Loader
	pool   *wasmpool.Pool
	gpu    *gpu.Actor // nil on a machine without one

	folder string // of its assets
	assets *assets.Library
}

func (s *site) findGPU() {
	if os.Getenv("XDG_RUNTIME_DIR") == "" {
		s.t.Setenv("XDG_RUNTIME_DIR", s.t.TempDir()) // Mesa complains without it.
	}
	device, err := gpu.Open(software)
	switch s.hasGPU = err == nil; {
	case s.hasGPU:
		device.Close()
	case os.Getenv("CI") == "true":
		s.t.Fatal(err)
	default:
		s.t.Log("going on without a GPU:", err)
	}
}

func guest(name string) []byte {
	return must(os.ReadFile("../../examples/plugin/guest/" + name + ".wasm"))
}

func guestWithHash(_ context.Context, hash string) ([]byte, error) {
	for _, name := range []string{"one_percent", "ten_percent", "traps", "spins"} {
		if binary := guest(name); fmt.Sprintf("%x", sha256.Sum256(binary)) == hash {
			return binary, nil
		}
	}
	return nil, errors.New("no such guest")
}

func (s *site) buildTown(config atoll.Config) *town {
	ctx, t := s.ctx, &town{}
	t.loader = must(wasmpool.NewLoader(ctx, wasmpool.Config{}))
	s.atEnd(t.loader.Close)
	first := must(t.loader.Load(ctx, guest("one_percent")))
	t.pool = must(wasmpool.NewPool(ctx, first, wasmpool.PoolConfig{
		Workers: 2, SpanFuel: 100_000, OnFault: wasmpool.FaultSwitchOff, KeepModules: 1, Fetch: guestWithHash, Actors: s.system,
	}))
	s.atEnd(t.pool.Close)
	t.clerk = must(actors.Spawn(s.system, "clerk", func() *clerk { return new(clerk) },
		actors.Supervise(actors.Supervision{MaxRestarts: 1000, MaxBackoff: 10 * time.Millisecond})))
	onKernels := []ecs.System{ecs.OnKernel("interest", must(t.pool.Kernel(ctx, interest))), ecs.OnActor("stamp", t.clerk, (*clerk).stamp)}
	if s.hasGPU {
		t.gpu = must(gpu.Spawn(ctx, s.system, software))
		s.atEnd(t.gpu.Close)
		systems := must(gpu.NewSystems(ctx, t.gpu, gpu.ClientConfig{Name: config.Name}))
		s.atEnd(systems.Close)
		onKernels = append(onKernels, ecs.OnKernel("warm", must(systems.Compile(ctx, warm))))
	}

	config.ActorSystem, config.Seed, config.Journal.ChecksumTicks = s.system, strconv.FormatUint(*seed, 10), 30
	config.ECS.RangeSize, config.ECS.Inline = 16, -1 // So that every shard has work.
	t.engine = must(atoll.New(config))
	s.atEnd(t.engine.Close)
	t.scene = newScene(t.engine.World())
	must(ecs.Spawn(t.engine.World(), Account{700, 1000}))
	check(errors.Join(addRoom(t.engine), addCitizens(t.engine), addYard(t.engine), t.engine.Add(onKernels...)))
	return t
}

// startTown runs a town by the clock. A twin on other shards replays its
// recording as that is written, so the verdict needs no time after the run.
func (s *site) startTown() *town {
	folder, library := s.openAssets()
	player := must(audio.Start(s.system, io.Discard, audio.Config{Clips: must(audio.FromLibrary(s.ctx, library, clipFile))}))
	s.atEnd(player.Close)
	twin := s.buildTown(atoll.Config{Name: "twin", ECS: ecs.Config{Shards: 2}})
	t := s.buildTown(atoll.Config{
		Name: "town", ECS: ecs.Config{Shards: 3}, Journal: atoll.JournalConfig{Dir: s.t.TempDir(), CheckpointTicks: 100},
	})
	check(player.Attach(t.engine.World()))
	t.folder, t.assets = folder, library
	must(t.engine.Recover(s.ctx))

	var (
		running, replaying errgroup.Group
		replayed           atoll.Replayed
	)
	recording, recorder := io.Pipe()
	replaying.Go(func() error {
		log, err := atoll.OpenRecording(recording)
		if err == nil {
			replayed, err = twin.engine.Replay(s.ctx, log)
		}
		return errors.Join(err, recording.Close())
	})
	stopRecording := must(t.engine.Record(s.ctx, recorder))
	ticking, stopTicking := context.WithCancel(s.ctx)
	running.Go(func() error { return t.engine.Run(ticking) })

	s.atEnd(func(ctx context.Context) error {
		stopTicking()
		if err := errors.Join(running.Wait(), stopRecording(ctx), recorder.Close(), replaying.Wait()); err != nil {
			return err
		}
		ours, theirs := t.checksum(ctx), twin.checksum(ctx)
		s.t.Logf("checksum %v, and %v after a replay of %+v", ours, theirs, replayed)
		if ours != theirs || replayed.Inputs == 0 {
			return errors.New("the replay is not the run")
		}
		return errors.Join(t.everyShardWorked(), twin.everyShardWorked())
	})
	return t
}

func (t *town) checksum(ctx context.Context) (sum ecs.Checksum) {
	check(t.engine.View(ctx, func(w *ecs.World) (err error) {
		sum, err = w.Checksum()
		return err
	}))
	return sum
}

func (t *town) everyShardWorked() error {
	for i, shard := range t.engine.World().Shards() {
		if shard.Tasks == 0 {
			return fmt.Errorf("shard %d of the %s did nothing", i, t.engine.Config().Name)
		}
	}
	return nil
}

func (t *town) reload(ctx context.Context, name string) error {
	module, err := t.loader.Load(ctx, guest(name))
	if err != nil {
		return err
	}
	defer module.Close()
	return t.pool.Reload(ctx, module)
}

func (t *town) faults(s *site) []activity {
	faults := []activity{
		{"a system panics on an input", true, 5 * time.Second, func(ctx context.Context, _ *rand.Rand) error {
			return s.reported(ctx, func() error {
				_, err := atoll.Submit(ctx, t.engine, Poison{})
				return wantCode(err, atoll.CodeSetAside)
			}, atoll.CodeRestarted, atoll.CodeSetAside)
		}},
		{"an actor panics", true, time.Second, func(ctx context.Context, _ *rand.Rand) error {
			return s.reported(ctx, func() error { return actors.Tell(t.clerk, (*clerk).faint, struct{}{}) }, actors.CodePanic)
		}},
		{"a guest traps, and another spins", true, time.Second, func(ctx context.Context, random *rand.Rand) error {
			return errors.Join(
				s.reported(ctx, func() error { return t.reload(ctx, "traps") }, wasmpool.CodeTrap),
				s.reported(ctx, func() error { return t.reload(ctx, "spins") }, wasmpool.CodeOutOfFuel),
				s.reported(ctx, func() error { return t.reload(ctx, []string{"one_percent", "ten_percent"}[random.IntN(2)]) }, wasmpool.CodeReloaded))
		}},
	}
	if !s.hasGPU {
		return faults
	}
	return append(faults, activity{"a shader is bad", true, time.Second, func(ctx context.Context, random *rand.Rand) error {
		client, err := t.gpu.Connect(ctx, gpu.ClientConfig{Name: "amateur"})
		if err != nil {
			return err
		}
		return errors.Join(s.reported(ctx, func() error {
			return wantCode(client.Do(ctx, func(d *gpu.Device) error {
				_, err := d.NewShader("bad", fmt.Sprintf("fn f() { nothing_%d(); }", random.Uint32()))
				return err
			}), gpu.CodeShader)
		}, gpu.CodeShader), client.Close(ctx))
	}})
}

func wantCode(err error, code diagnostics.Code) error {
	if errors.Is(err, code) {
		return nil
	}
	return errors.Join(fmt.Errorf("no error with the code %w", code), err)
}
