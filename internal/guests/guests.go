// Package guests has the contracts and the built modules of examples/guests, for
// tests and benchmarks. The guest in Go takes megabytes, so a test builds it.
//
// Nothing here is ever changed, so any goroutine may use it.
package guests

import (
	_ "embed"

	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/wasmpool"
)

//go:generate go run header.go
//go:generate -command cc clang --target=wasm32 -O2 -Wall -msimd128 -mbulk-memory -ffp-contract=off -nostdlib -Wl,--no-entry,--stack-first
//go:generate cc -o c.wasm ../../examples/guests/c/kernels.c
//go:generate cc -o testdata/faults.wasm testdata/faults.c
//go:generate cc -o testdata/counts_ticks.wasm testdata/stateful.c
//go:generate cc -DCOUNTS -o testdata/counts_calls.wasm testdata/stateful.c
//go:generate cc -DSPANS -o testdata/counts_spans.wasm testdata/stateful.c
//go:generate npx --yes --package assemblyscript@0.28.20 asc ../../examples/guests/assemblyscript/kernels.ts -O3 --noAssert --runtime stub --use abort= -o assemblyscript.wasm

var (
	// C has the kernels [Move], [Hunt], [Attract], [Gamble] and [Appraise].
	//
	//go:embed c.wasm
	C []byte

	// AssemblyScript has the kernels [Move] and [Hunt], as the Go guest does.
	//
	//go:embed assemblyscript.wasm
	AssemblyScript []byte
)

// Position is where an entity is.
type Position struct{ linalg.Vec3 }

// Velocity is how far an entity moves in a second.
type Velocity struct{ linalg.Vec3 }

// Move is position += velocity * step.
var Move = wasmpool.Contract{Name: "move", Ports: []layout.Port{
	layout.PortOf[Position](layout.Write),
	layout.PortOf[Velocity](layout.Read),
}}

// Star attracts entities. Softening is added to the square of each distance.
type Star struct {
	Position        linalg.Vec3
	Mass, Softening float32
}

// Attract speeds each entity up towards every star.
var Attract = wasmpool.Contract{Name: "attract", Ports: []layout.Port{
	layout.PortOf[Velocity](layout.Write),
	layout.PortOf[Position](layout.Read),
	layout.PortOf[Star](layout.Lookup),
}}

// Wolf chases one entity.
type Wolf struct {
	Prey   uint64
	Hunger int32
	Fed    bool
}

// Sheep is prey.
type Sheep struct{ Meat int32 }

// Season is a resource: how much hungrier a wolf gets in a tick.
type Season struct{ Appetite int32 }

// Cub marks a wolf until it has fed.
type Cub struct{ Born uint64 }

// Bite is a message to a sheep.
type Bite struct{ Depth int32 }

// Hunt uses every sort of port. A wolf bites its prey, or picks another if that
// is gone. It starves at a hunger of 100, and has a cub below 0.
var Hunt = wasmpool.Contract{Name: "hunt", Ports: []layout.Port{
	layout.PortOf[Wolf](layout.Write),
	{Access: layout.Entities},
	layout.PortOf[Sheep](layout.Lookup),
	{Access: layout.Holders},
	layout.PortOf[Season](layout.Resource),
	layout.PortOf[Wolf](layout.Spawn),
	{Access: layout.Despawn},
	layout.PortOf[Cub](layout.Add),
	layout.PortOf[Cub](layout.Remove),
	layout.PortOf[Bite](layout.Send),
}}

// Luck is a resource: the key to the numbers of [Gamble].
type Luck struct{ Dice random.Purpose }

// Die has some sides, and holds what was last drawn for it.
type Die struct {
	Sides, Face uint32
	Word        uint32
	Single      float32
	Double      float64
	Long        uint64
}

// Gamble draws one number of each sort from the stream of each entity.
var Gamble = wasmpool.Contract{Name: "gamble", Ports: []layout.Port{
	layout.PortOf[Die](layout.Write),
	{Access: layout.Entities},
	layout.PortOf[Luck](layout.Resource),
}}

// Order is a message into a pipeline.
type Order struct{ Cents, Items int64 }

// Price is a message out of it.
type Price struct{ CentsEach int64 }

// Appraise is a pipeline stage. It traps on an order of no items.
var Appraise = wasmpool.Contract{Name: "appraise", Ports: []layout.Port{
	layout.PortOf[Order](layout.Read),
	layout.PortOf[Price](layout.Write),
}}
