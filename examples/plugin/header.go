//go:build ignore

// Header writes the header of the plugin.
package main

import (
	"log"
	"os"

	"github.com/atoll/atoll/wasmpool"
)

func main() {
	header, err := wasmpool.Header(contract)
	if err == nil {
		err = os.WriteFile("guest/interest.h", header, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
