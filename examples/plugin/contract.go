package main

import (
	"embed"

	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/wasmpool"
)

//go:generate go run header.go contract.go
//go:generate -command cc clang --target=wasm32 -O2 -Wall -nostdlib -Wl,--no-entry,--stack-first guest/interest.c
//go:generate cc -DPERCENT=1 -o guest/one_percent.wasm
//go:generate cc -DPERCENT=10 -o guest/ten_percent.wasm
//go:generate cc -DPERCENT=10 -DTRAPS -o guest/traps.wasm
//go:generate cc -DPERCENT=10 -DSPINS -o guest/spins.wasm

//go:embed guest/*.wasm
var plugins embed.FS

// Account is the component that the plugin works on.
type Account struct{ Number, Cents int64 }

// contract is all that a plugin may reach.
var contract = wasmpool.Contract{Name: "interest", Ports: []layout.Port{layout.PortOf[Account](layout.Write)}}
