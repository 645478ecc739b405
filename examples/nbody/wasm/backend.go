package wasm

import (
	"cmp"
	"context"
	_ "embed"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/wasmpool"
)

//go:generate go run header.go
//go:generate clang --target=wasm32 -O2 -Wall -msimd128 -mbulk-memory -ffp-contract=off -nostdlib -Wl,--no-entry,--stack-first -o guest/gravity.wasm guest/gravity.c

//go:embed guest/gravity.wasm
var guest []byte

// Gravity describes the guest's kernel. Its ports are the params of the system in Go.
func Gravity() wasmpool.Contract {
	return wasmpool.Contract{Name: "gravity", Ports: []layout.Port{
		layout.PortOf[nbody.Field](layout.Write),
		layout.PortOf[nbody.Body](layout.Read),
		layout.PortOf[nbody.Body](layout.Lookup),
	}}
}

// Settings is the [backend] section of a world file.
type Settings struct {
	wasmpool.Config
	wasmpool.PoolConfig
}

// Validate returns an error if a setting is out of range.
func (s Settings) Validate() error { return cmp.Or(s.Config.Validate(), s.PoolConfig.Validate()) }

// Backend returns the backend named "wasm", for [nbody.Model].
func Backend() cli.Backend[nbody.Params, Settings] {
	// The guest is our own, and the work of a span grows with the bodies.
	defaults := Settings{Config: wasmpool.Config{Fuel: wasmpool.Unlimited}}
	return cli.Backend[nbody.Params, Settings]{Name: "wasm", Defaults: defaults, Setup: setUp}
}

func setUp(run *cli.Run[nbody.Params], settings Settings) error {
	ctx := context.Background()
	loader, err := wasmpool.NewLoader(ctx, settings.Config)
	if err != nil {
		return err
	}
	run.Cleanup(loader.Close)
	module, err := loader.Load(ctx, guest)
	if err != nil {
		return err
	}
	settings.Actors = run.Engine.Actors()
	settings.Workers = cmp.Or(settings.Workers, run.Config.ECS.Shards)
	pool, err := wasmpool.NewPool(ctx, module, settings.PoolConfig)
	if err != nil {
		return err
	}
	run.Cleanup(pool.Close)
	gravity, err := pool.Kernel(ctx, Gravity())
	if err != nil {
		return err
	}
	return run.Engine.Add(nbody.SystemsAround(ecs.OnKernel("gravity", gravity))...)
}
