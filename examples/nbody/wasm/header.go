//go:build ignore

// Header writes the header of the guest.
package main

import (
	"log"
	"os"

	"github.com/atoll/atoll/examples/nbody/wasm"
	"github.com/atoll/atoll/wasmpool"
)

func main() {
	header, err := wasmpool.Header(wasm.Gravity())
	if err == nil {
		err = os.WriteFile("guest/gravity.h", header, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
