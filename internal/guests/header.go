//go:build ignore

// Header writes the header of the C guest.
package main

import (
	"log"
	"os"

	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/wasmpool"
)

func main() {
	header, err := wasmpool.Header(guests.Move, guests.Attract, guests.Hunt, guests.Gamble, guests.Appraise)
	if err == nil {
		err = os.WriteFile("../../examples/guests/c/kernels.h", header, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
