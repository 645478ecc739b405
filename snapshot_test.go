package atoll_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/timing"
)

type Savings struct{ Coins int }

func earning(coins int) func(*atoll.Engine) error {
	return func(engine *atoll.Engine) error {
		return engine.Add(ecs.Each1("earn", func(_ *ecs.Tick, all ecs.Write[Savings]) {
			for i := range all {
				all[i].Coins += coins
			}
		}))
	}
}

func ExampleEngine_Fork() {
	ctx := context.Background()
	engine, _ := atoll.New(atoll.Config{})
	defer engine.Close(ctx)
	_ = earning(1)(engine)
	saver, _ := ecs.Spawn(engine.World(), Savings{100})

	whatIf, _ := engine.Fork(ctx, earning(5))
	defer whatIf.Close(ctx)
	for _, e := range []*atoll.Engine{engine, whatIf} {
		_ = e.Step(ctx)
		fmt.Println(ecs.Get[Savings](e.World(), saver))
	}
	// Output:
	// {101} true
	// {105} true
}

func ExampleEngine_Restore() {
	ctx := context.Background()
	engine, _ := atoll.New(atoll.Config{})
	defer engine.Close(ctx)
	_ = earning(1)(engine)
	saver, _ := ecs.Spawn(engine.World(), Savings{})

	var earlier ecs.State
	_ = engine.Capture(ctx, &earlier)
	_ = engine.Step(ctx)
	_ = engine.Restore(ctx, &earlier)
	savings, _ := ecs.Get[Savings](engine.World(), saver)
	fmt.Println(engine.World().Tick(), savings)
	// Output: 0 {0}
}

func newBank(t *testing.T, config atoll.Config) *atoll.Engine {
	engine := newEngine(t, config)
	check(t, earning(1)(engine))
	return engine
}

func TestLoadRefusesAnotherDefinition(t *testing.T) {
	config, path := atoll.Config{Model: "bank", Seed: "1"}, filepath.Join(t.TempDir(), "bank.atoll")
	engine := newBank(t, config)
	_, err := ecs.Spawn(engine.World(), Savings{7})
	check(t, err)
	check(t, engine.SaveFile(t.Context(), path))
	for word, change := range map[string]func(*atoll.Config){
		`model "bank"`: func(c *atoll.Config) { c.Model = "zoo" },
		"Reseed":       func(c *atoll.Config) { c.Seed = "2" },
		"step":         func(c *atoll.Config) { c.Clock = timing.Config{Rate: 20} },
		"range_size":   func(c *atoll.Config) { c.ECS.RangeSize = 8 },
	} {
		other := config
		change(&other)
		expect(t, newBank(t, other).LoadFile(t.Context(), path), ecs.CodeSnapshot, word, path)
	}
	config.Seed, config.Migration.Reseed = "2", true
	branch := newBank(t, config)
	if check(t, branch.LoadFile(t.Context(), path)); branch.World().Len() != 1 {
		t.Error("the branch is empty")
	}
}

func TestAFailedSaveLeavesTheFile(t *testing.T) {
	engine, folder := newBank(t, atoll.Config{}), t.TempDir()
	path := filepath.Join(folder, "bank.atoll")
	check(t, engine.SaveFile(t.Context(), path))
	check(t, ecs.SetResource(engine.World(), struct{ Vault chan int }{}))
	expect(t, engine.SaveFile(t.Context(), path), ecs.CodeComponent, "Vault")
	check(t, newBank(t, atoll.Config{}).LoadFile(t.Context(), path))
	if entries, _ := os.ReadDir(folder); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestSaveAndLoadWhileRunning(t *testing.T) {
	engine := newBank(t, atoll.Config{Clock: timing.Config{Rate: 2000}})
	saver, err := ecs.Spawn(engine.World(), Savings{})
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ran := start(ctx, engine)
	for range 50 {
		var file bytes.Buffer
		check(t, engine.Save(ctx, &file))
		check(t, engine.Load(ctx, &file))
		check(t, engine.View(ctx, func(w *ecs.World) error {
			if savings, _ := ecs.Get[Savings](w, saver); uint64(savings.Coins) != w.Tick() {
				return fmt.Errorf("%d coins after %d ticks", savings.Coins, w.Tick())
			}
			return nil
		}))
	}
	stop()
	check(t, <-ran)
}

func TestALoadRevivesAHaltedEngine(t *testing.T) {
	broken := true
	engine := newEngine(t, atoll.Config{}, onOrder(func(order) {
		if broken {
			panic("broken")
		}
	}))
	var file bytes.Buffer
	check(t, engine.Save(t.Context(), &file))
	check(t, atoll.Send(engine, order{}))
	expect(t, engine.Step(t.Context()), ecs.CodeHalted)
	expect(t, engine.Save(t.Context(), new(bytes.Buffer)), ecs.CodeHalted)
	broken = false
	check(t, engine.Load(t.Context(), &file))
	check(t, atoll.Send(engine, order{}))
	check(t, engine.Step(t.Context()))
}

func TestTheSafeTickFollowsARestore(t *testing.T) {
	engine := newEngine(t, atoll.Config{}, onOrder(func(order) { panic("broken") }))
	var early, late ecs.State
	check(t, engine.Capture(t.Context(), &early))
	check(t, engine.Step(t.Context()))
	check(t, engine.Capture(t.Context(), &late))
	check(t, atoll.Send(engine, order{}))
	expect(t, engine.Step(t.Context()), ecs.CodeHalted)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, state := range []*ecs.State{&early, &late} {
		check(t, engine.Restore(t.Context(), state))
		if engine.SafeTick() != state.Tick() {
			t.Errorf("tick %d is safe after a restore to %d", engine.SafeTick(), state.Tick())
		}
		if err := engine.AwaitSafe(ended, state.Tick()+1); !errors.Is(err, context.Canceled) {
			t.Errorf("the wait for the tick after %d ended with %v", state.Tick(), err)
		}
	}
}
