package wasmpool_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

type hunting struct {
	Wolves  ecs.Write[guests.Wolf]
	Flock   ecs.All[guests.Sheep]
	Sheep   ecs.Lookup[guests.Sheep]
	Season  ecs.Resource[guests.Season]
	Spawn   ecs.Spawner[guests.Wolf]
	Despawn ecs.Despawner
	Add     ecs.Adder[guests.Cub]
	Remove  ecs.Remover[guests.Cub]
	Bite    ecs.Sender[guests.Bite]
}

func huntInGo(t *ecs.Tick, q *hunting) {
	for i := range q.Wolves {
		wolf, self := &q.Wolves[i], t.Entity(i)
		sheep, found := q.Sheep.Get(ecs.Entity(wolf.Prey))
		wolf.Hunger, wolf.Fed = wolf.Hunger+q.Season.Value.Appetite-sheep.Meat, found
		if found {
			q.Bite.Send(ecs.Entity(wolf.Prey), guests.Bite{Depth: 1})
			q.Remove.Remove(self)
		} else if n := uint64(len(q.Flock.Entities)); n > 0 {
			wolf.Prey = uint64(q.Flock.Entities[(uint64(self)+t.Number)%n])
		}
		if wolf.Hunger >= 100 {
			q.Despawn.Despawn(self)
		} else if wolf.Hunger < 0 {
			wolf.Hunger = 50
			q.Add.Add(q.Spawn.Spawn(guests.Wolf{Hunger: 50}), guests.Cub{Born: t.Number})
		}
	}
}

func bleed(t *ecs.Tick, flock ecs.Write[guests.Sheep], bites ecs.Inbox[guests.Bite], die ecs.Despawner) {
	for i := range flock {
		for _, bite := range bites[i] {
			flock[i].Meat -= 3 * bite.Depth
		}
		if flock[i].Meat <= 0 {
			die.Despawn(t.Entity(i))
		}
	}
}

func moveInGo(t *ecs.Tick, positions ecs.Write[guests.Position], velocities ecs.Read[guests.Velocity]) {
	for i := range positions {
		positions[i].AddScaled(velocities[i].Vec3, float32(t.Step))
	}
}

// pasture runs a world, and returns its plan and then its state after each tick.
func pasture(t *testing.T, move, hunt ecs.System) (history []string, populations []int) {
	w := openWorld(t, move, hunt, ecs.Each3("bleed", bleed))
	succeeds(t, ecs.SetResource(w, guests.Season{Appetite: 9}))
	for i := range int32(150) {
		got(ecs.Spawn(w, guests.Sheep{Meat: 10 + i%40}))(t)
		got(ecs.Spawn(w, guests.Wolf{Hunger: i % 90}))(t)
		got(ecs.Spawn(w, mover{Velocity: guests.Velocity{Vec3: linalg.Vec3{X: float32(i) / 7, Y: -1e-3, Z: 3}}}))(t)
	}
	history = append(history, got(w.Plan())(t).String())
	for range 30 {
		succeeds(t, w.Step(t.Context(), 1.0/60))
		history, populations = append(history, got(w.Checksum())(t).String()), append(populations, w.Len())
	}
	return history, populations
}

func buildGoGuest(t *testing.T, folder string) []byte {
	if testing.Short() {
		t.Skip("builds a Go program")
	}
	path := filepath.Join(t.TempDir(), "guest.wasm")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildmode=c-shared", "-o", path, folder)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return got(os.ReadFile(path))(t)
}

func TestGuestsGiveTheWorldOfTheSameSystemsInGo(t *testing.T) {
	want, populations := pasture(t, ecs.Each2("move", moveInGo), ecs.Each("hunt", huntInGo))
	if slices.Max(populations) <= 450 || slices.Min(populations) >= 300 {
		t.Fatalf("the model has too few births or deaths to prove anything: %v", populations)
	}
	for language, binary := range map[string]func(*testing.T) []byte{
		"C":              func(*testing.T) []byte { return guests.C },
		"AssemblyScript": func(*testing.T) []byte { return guests.AssemblyScript },
		"Go":             func(t *testing.T) []byte { return buildGoGuest(t, "../examples/guests/go") },
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			binary, loader := binary(t), openLoader(t, wasmpool.Config{})
			for _, workers := range []int{1, 5} {
				pool := openPoolOn(t, loader, binary, wasmpool.PoolConfig{Workers: workers})
				history, _ := pasture(t, ecs.OnKernel("move", pool.kernel(guests.Move)), ecs.OnKernel("hunt", pool.kernel(guests.Hunt)))
				if !slices.Equal(history, want) {
					t.Errorf("%d workers:\ngot  %q\nwant %q", workers, history, want)
				}
				for i, w := range pool.Stats().Workers {
					if w.Spans == 0 || w.Instances != 1 {
						t.Errorf("worker %d of %d: %+v, want some spans in one instance", i, workers, w)
					}
				}
			}
		})
	}
}

func TestAGoGuestWhoseStructHasAnotherSizeFails(t *testing.T) {
	t.Parallel()
	pool := openPool(t, buildGoGuest(t, "./testdata/misfit"), wasmpool.PoolConfig{Workers: 1})
	failsWith(t, newMoveCall(1, 4).run(t.Context(), pool.kernel(guests.Move)), wasmpool.CodeKernelFailed,
		"port 0, write Position, has values of 12 bytes, and the guest's Go type has 8")
}

func TestSIMDGuestsGiveTheBitsOfScalarGo(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 2})
	move, attract := pool.kernel(guests.Move), pool.kernel(guests.Attract)
	stars := make([]guests.Star, 300)
	for i := range stars {
		stars[i] = guests.Star{Position: linalg.Vec3{X: float32(i), Y: float32(i%7) / 3}, Mass: float32(i%5) + 0.1, Softening: 0.3}
	}
	for _, rows := range []int{1, 3, 4, 22, 67} {
		call := newMoveCall(1, rows)
		call.Step = 0.1
		for i := range rows {
			call.velocities[i].Y = float32(i) / 3
		}
		want := slices.Clone(call.velocities)
		succeeds(t, call.run(t.Context(), move))
		columns := call.Spans[0].Columns
		call.Spans[0].Columns = []layout.Column{columns[1], columns[0], layout.ColumnOf(stars)}
		succeeds(t, call.run(t.Context(), attract))
		for i := range want {
			p := want[i].Times(0.1)
			for _, star := range stars {
				d := star.Position.Minus(p)
				squared := star.Softening + float32(d.X*d.X) + float32(d.Y*d.Y) + float32(d.Z*d.Z)
				want[i].AddScaled(d, float32(star.Mass*0.1)/(squared*float32(math.Sqrt(float64(squared)))))
			}
		}
		if !slices.Equal(call.velocities, want) {
			t.Errorf("%d rows:\ngot  %v\nwant %v", rows, call.velocities, want)
		}
	}
}

func TestAGuestIsAPipelineStage(t *testing.T) {
	// A fault costs its message alone, under either policy.
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 2, OnFault: wasmpool.FaultSwitchOff})
	var orders []guests.Order
	var want []guests.Price
	for i := range int64(3000) {
		if orders = append(orders, guests.Order{Cents: 1000 * i, Items: i % 1000}); i%1000 != 0 {
			want = append(want, guests.Price{CentsEach: 1000 * i / (i % 1000)})
		}
	}
	p := pipeline.New(pool.system, "shop", pipeline.Config{Stages: map[string]pipeline.StageConfig{"appraise": {Workers: 3}}})
	var dead []string
	p.OnDeadLetter(func(letter pipeline.DeadLetter) error {
		dead = append(dead, fmt.Sprint(letter.Message, errors.Is(letter.Cause, wasmpool.CodeTrap)))
		return nil
	})
	stage := pipeline.Kernel[guests.Price](pipeline.FromSeq(p, "orders", slices.Values(orders)), "appraise", pool.kernel(guests.Appraise))
	prices := pipeline.ToSeq(stage, "prices")
	succeeds(t, p.Start())
	if prices := slices.Collect(prices); !slices.Equal(prices, want) {
		t.Errorf("got %d prices, which are not the %d wanted", len(prices), len(want))
	}
	succeeds(t, p.Close(t.Context()))
	if slices.Sort(dead); fmt.Sprint(dead) != "[{0 0} true {1000000 0} true {2000000 0} true]" {
		t.Errorf("dead letters: %q", dead)
	}
	if off := pool.Stats().SwitchedOff; len(off) > 0 {
		t.Errorf("switched off: %q", off)
	}
}

func TestAnIdlePoolClosesUnderAContextThatHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 8})
		succeeds(t, newMoveCall(8, 4).run(t.Context(), pool.kernel(guests.Move)))
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		succeeds(t, pool.Close(ended))
		succeeds(t, pool.loader.Close(ended))
	})
}

func TestASteadyCallOfAKernelAllocatesNothing(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 1})
	batch, move := newMoveCall(1, 256), pool.kernel(guests.Move)
	w := openWorld(t, ecs.OnKernel("hunt", pool.kernel(guests.Hunt)),
		ecs.Each1("endure", func(*ecs.Tick, ecs.Inbox[guests.Bite]) {}))
	succeeds(t, ecs.SetResource(w, guests.Season{Appetite: 9}))
	succeeds(t, ecs.SpawnN(w, 100, guests.Wolf{Prey: uint64(got(ecs.Spawn(w, guests.Sheep{Meat: 9}))(t))}))
	for name, call := range map[string]func() error{
		"a batch":             func() error { return batch.run(t.Context(), move) },
		"a tick with effects": func() error { return w.Step(t.Context(), 1) },
	} {
		if count := testing.AllocsPerRun(200, func() { succeeds(t, call()) }); count != 0 {
			t.Errorf("%s allocates %v times", name, count)
		}
	}
}
