package gpu

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"testing"

	"go.uber.org/goleak"
)

func goroutinesStarted() uint64 {
	samples := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestCopiersAreHiredOnceAndEndWithTheDevice(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(maxCopiers))
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	d := openDevice(t)
	defer d.Close()
	sent, received := make([]byte, 6_000_000), make([]byte, 6_000_000)
	must(rand.NewChaCha8([32]byte{}).Read(sent))
	b := storageOf(d, "large", sent)
	runtime.GC() // It starts workers of its own.
	before := goroutinesStarted()
	const rounds = 8
	for round := range rounds {
		for at := 0; at < len(sent); at += copyBlockBytes / 2 {
			sent[at] = byte(round)
		}
		noError(t, b.Write(0, sent))
		if noError(t, b.Read(0, received)); !bytes.Equal(sent, received) {
			t.Fatalf("round %d came back changed", round)
		}
	}
	if started, helpers := goroutinesStarted()-before, d.transfers.copier.helpers; started >= rounds || helpers != maxCopiers-1 {
		t.Errorf("with %d helpers, the transfers started %d goroutines", helpers, started)
	}
}
