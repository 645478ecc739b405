// Plugin lets a WebAssembly guest pay interest on 1,000 accounts, and replaces it
// while the world runs: with a better one, a file cut short, one that traps, one
// that spins, and a good one again.
//
//	go run ./examples/plugin
//
// The bad ones fail at account 700, and no account keeps what they paid before
// that. Each failure is printed as its chain of causes.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/wasmpool"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// bank is a world with a plugin.
type bank struct {
	engine *atoll.Engine
	loader *wasmpool.Loader
	pool   *wasmpool.Pool
	out    io.Writer
	shown  int // of the pool's changes
}

func run(ctx context.Context, out io.Writer) (err error) {
	b := &bank{out: out}
	config := atoll.Config{ECS: ecs.Config{RangeSize: 128}, Actors: actors.Config{Logger: new(zerolog.Nop())}}
	if b.engine, err = atoll.New(config); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.engine.Close(ctx)) }()
	if b.loader, err = wasmpool.NewLoader(ctx, wasmpool.Config{MemoryBytes: 4 << 20}); err != nil {
		return err
	}
	defer b.loader.Close(ctx)
	first, err := b.loader.Load(ctx, plugin("one_percent"))
	if err != nil {
		return err
	}
	limits := wasmpool.PoolConfig{SpanFuel: 1_000_000, OnFault: wasmpool.FaultSwitchOff, Actors: b.engine.Actors()}
	if b.pool, err = wasmpool.NewPool(ctx, first, limits); err != nil {
		return err
	}
	defer b.pool.Close(ctx)
	if err := b.open(ctx); err != nil {
		return err
	}

	for _, name := range []string{"", "ten_percent", "cut short", "traps", "", "spins", "one_percent"} {
		if name != "" {
			fmt.Fprintf(out, "\nupload: %s\n", name)
			if err := b.upload(ctx, plugin(name)); err != nil {
				fmt.Fprintln(out, "refused, and the old plugin stays:", err)
			}
		}
		if err := b.tick(ctx); err != nil {
			return err
		}
	}
	return nil
}

func plugin(name string) []byte {
	if name == "cut short" {
		return plugin("one_percent")[:100]
	}
	binary, _ := plugins.ReadFile("guest/" + name + ".wasm") // A missing one is refused as empty.
	return binary
}

// open makes the plugin a system, and spawns the accounts.
func (b *bank) open(ctx context.Context) error {
	kernel, err := b.pool.Kernel(ctx, contract)
	if err != nil {
		return err
	}
	accounts := make([]Account, 1000)
	for i := range accounts {
		accounts[i] = Account{Number: int64(i), Cents: 10_000}
	}
	_, err = ecs.SpawnAll(b.engine.World(), accounts)
	return errors.Join(err, b.engine.Add(ecs.OnKernel("interest", kernel)))
}

// upload may be called from any goroutine, such as an HTTP handler's, while
// ticks run.
func (b *bank) upload(ctx context.Context, binary []byte) error {
	module, err := b.loader.Load(ctx, binary)
	if err != nil {
		return err
	}
	defer module.Close()
	return b.pool.Reload(ctx, module)
}

// tick runs one tick, and prints what came of it.
func (b *bank) tick(ctx context.Context) error {
	if err := b.engine.Step(ctx); err != nil {
		return err
	}
	for _, change := range b.pool.Changes()[b.shown:] {
		b.shown++
		if change.Code == wasmpool.CodeSwitchedOff {
			printChain(b.out, change)
		}
	}
	return b.engine.View(ctx, func(w *ecs.World) error {
		var total int64
		for e := range w.Entities() {
			account, _ := ecs.Get[Account](w, e)
			total += account.Cents
		}
		_, err := fmt.Fprintf(b.out, "tick %d: the accounts hold %d cents\n", w.Tick(), total)
		return err
	})
}

// printChain prints a record and its causes, from the root cause on.
func printChain(out io.Writer, last *diagnostics.Record) {
	for i, record := range diagnostics.Trace(last) {
		line := "  so " + record.Message()
		if i == 0 {
			line = record.Error()
		}
		if record.HasTick {
			line += fmt.Sprintf(" (tick %d)", record.Tick)
		}
		fmt.Fprintln(out, line)
		for frame := range strings.Lines(record.Stack) {
			fmt.Fprintln(out, "      in", strings.TrimSpace(frame))
		}
	}
}
