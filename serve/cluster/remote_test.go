//go:build !race

// Proto.Actor's remoting has data races of its own when it starts and stops.

package cluster

import (
	"testing"
	"time"
)

func remotePair(t testing.TB, config Config) (a, b *Node) {
	config.Timeout = 30 * time.Second
	a = got(startForTest(t, config, listenRemote))
	config.Peers = []string{a.Address()}
	b = got(startForTest(t, config, listenRemote))
	got(a.Await(t.Context(), 2))
	got(b.Await(t.Context(), 2))
	return a, b
}

func TestRemoteCarriesLargeAndManyMessages(t *testing.T) {
	t.Parallel()
	a, b := remotePair(t, Config{})
	near, far := connect(t, a, b)
	exchange(t, near, far, 0, 1, 3*window)

	const count = 2000
	go func() {
		for range count {
			_ = near.send(t.Context(), make([]byte, 8<<10)) // The receiver gets the error too.
		}
	}()
	for range count {
		got(far.receive(t.Context()))
	}

	succeed(t, a.Close(t.Context()))
	_, err := far.receive(t.Context())
	failWith(t, err, CodeUnreachable, a.Address())
}

func BenchmarkRoundTrip(b *testing.B) {
	first, second := remotePair(b, Config{})
	near, far := connect(b, first, second)
	go func() {
		for message, err := far.receive(b.Context()); err == nil; message, err = far.receive(b.Context()) {
			_ = far.send(b.Context(), message) // The next receive fails too.
		}
	}()
	for b.Loop() {
		succeed(b, near.send(b.Context(), []byte("ping")))
		got(near.receive(b.Context()))
	}
}
