package wasmpool_test

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

// What a velocity's Z makes the faulty guest do.
const (
	rowTraps = -1 - iota
	rowSpins
	rowPanics
	rowLogsAndSpins
	rowOverflowsItsStack
)

func faultyGuest(t *testing.T) []byte {
	return got(os.ReadFile("../internal/guests/testdata/faults.wasm"))(t)
}

// A poolRig is a pool with what it needs, all closed with the test.
type poolRig struct {
	*wasmpool.Pool
	t      *testing.T
	loader *wasmpool.Loader
	system *actors.System
}

func openPool(t *testing.T, binary []byte, config wasmpool.PoolConfig) poolRig {
	return openPoolOn(t, openLoader(t, wasmpool.Config{}), binary, config)
}

func openPoolOn(t *testing.T, loader *wasmpool.Loader, binary []byte, config wasmpool.PoolConfig) poolRig {
	t.Helper()
	config.Actors = got(actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())}))(t)
	module := got(loader.Load(t.Context(), binary))(t)
	defer module.Close()
	pool := got(wasmpool.NewPool(t.Context(), module, config))(t)
	t.Cleanup(func() {
		succeeds(t, pool.Close(context.WithoutCancel(t.Context())))
		succeeds(t, config.Actors.Close(context.WithoutCancel(t.Context())))
	})
	return poolRig{pool, t, loader, config.Actors}
}

func (r poolRig) kernel(contract wasmpool.Contract) layout.Kernel {
	r.t.Helper()
	return got(r.Kernel(r.t.Context(), contract))(r.t)
}

func (r poolRig) isOff(kernel string) bool { return slices.Contains(r.Stats().SwitchedOff, kernel) }

func (r poolRig) reload(binary []byte) error {
	module, err := r.loader.Load(r.t.Context(), binary)
	if err != nil {
		return err
	}
	defer module.Close()
	return r.Reload(r.t.Context(), module)
}

// openWorld returns a world of tiny ranges.
func openWorld(t *testing.T, systems ...ecs.System) *ecs.World {
	t.Helper()
	w := got(ecs.NewWorld(ecs.Config{Shards: 2, RangeSize: 16, Inline: -1}))(t)
	t.Cleanup(func() { succeeds(t, w.Close(context.WithoutCancel(t.Context()))) })
	succeeds(t, w.Add(systems...))
	return w
}

type mover struct {
	ecs.Bundle
	guests.Position
	guests.Velocity
}

// spawnMovers makes entities at the origin with a speed of 1, and the given Z.
func spawnMovers(t *testing.T, w *ecs.World, n int, faults map[int]float32) []ecs.Entity {
	movers := make([]mover, n)
	for i := range movers {
		movers[i].Velocity.Vec3 = linalg.Vec3{X: 1, Z: faults[i]}
	}
	return got(ecs.SpawnAll(w, movers))(t)
}

func allMoversAt(t *testing.T, w *ecs.World, x float32) {
	t.Helper()
	for e := range w.Entities() {
		if p, _ := ecs.Get[guests.Position](w, e); p.X != x {
			t.Fatalf("after tick %d entity %v is at %v, want %v", w.Tick(), e, p.X, x)
		}
	}
}

// moveCall is a call of Move outside a world.
type moveCall struct {
	layout.Call
	positions  []guests.Position
	velocities []guests.Velocity
	err        error
	done       func(error)
}

func newMoveCall(spans, rows int) *moveCall {
	c := &moveCall{positions: make([]guests.Position, spans*rows)}
	c.Step, c.done = 1, func(err error) { c.err = err }
	c.velocities = slices.Repeat([]guests.Velocity{{Vec3: linalg.Vec3{X: 1}}}, spans*rows)
	for i := range spans {
		columns := []layout.Column{layout.ColumnOf(c.positions[i*rows:][:rows]), layout.ColumnOf(c.velocities[i*rows:][:rows])}
		c.Spans = append(c.Spans, layout.Span{Len: rows, Columns: columns})
	}
	return c
}

func (c *moveCall) run(ctx context.Context, kernel layout.Kernel) error {
	kernel.Run(ctx, &c.Call, c.done)
	return c.err
}
