// Benchmarks measures Atoll beside its baselines and peers, interleaved in
// one run, and holds each figure against its target.
//
//	go run -C benchmarks . [--quick] [--json] [--only TEXT] [GROUP...]
//
// Each group is one file here that calls [measure.Register].
package main

import (
	"os"

	"github.com/atoll/atoll/benchmarks/internal/measure"
)

func main() {
	os.Exit(measure.Main(os.Args[1:], os.Stdout, os.Stderr))
}
