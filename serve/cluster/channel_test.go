package cluster

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failWith(t testing.TB, err, want error, text string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v; want %v with %q", err, want, text)
	}
}

func memberOf(n *Node) Member { return Member{ID: n.ID(), Address: n.Address()} }

// connect returns both ends of a channel.
func connect(t testing.TB, from, to *Node) (near, far *channel) {
	accepted := make(chan *channel)
	defer got(to.listen("test", func(c *channel) {
		accepted <- c
		<-c.done
	}))()
	near = got(from.dial(memberOf(to), "test"))
	t.Cleanup(near.close)
	return near, <-accepted
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

// exchange has both ends send before either receives.
func exchange(t *testing.T, near, far *channel, sizes ...int) {
	for _, size := range sizes {
		message := noise(size)
		succeed(t, near.send(t.Context(), message))
		succeed(t, far.send(t.Context(), message))
		for _, end := range []*channel{near, far} {
			if arrived := got(end.receive(t.Context())); !bytes.Equal(arrived, message) {
				t.Fatalf("a message of %d bytes arrived changed, with %d", size, len(arrived))
			}
		}
	}
}

func TestMessagesOfAnySizeCrossWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nodes := new(fakeNetwork).startAll(t, 2, Config{})
		near, far := connect(t, nodes[0], nodes[1])
		exchange(t, near, far, 0, 1, chunkSize-1, chunkSize, chunkSize+1, window, 3*window, 0)
		succeed(t, near.send(t.Context(), []byte("last")))
		near.close()
		if last := got(far.receive(t.Context())); string(last) != "last" {
			t.Errorf("got %q", last)
		}
		_, err := far.receive(t.Context())
		failWith(t, err, io.EOF, "")
	})
}

func TestCreditsHoldBackASender(t *testing.T) {
	for _, size := range []int{2, 100_000} {
		synctest.Test(t, func(t *testing.T) {
			nodes := new(fakeNetwork).startAll(t, 2, Config{})
			near, far := connect(t, nodes[0], nodes[1])
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			sent, message := 0, make([]byte, size)
			for ; near.send(ctx, message) == nil; sent++ {
				message[0]++
			}
			if most := window/(size+frameCost) + 2; sent > most || sent < most-2 {
				t.Errorf("sent %d messages of %d bytes to a peer that reads none; want about %d", sent, size, most)
			}
			for i := range sent {
				if first := got(far.receive(t.Context()))[0]; first != byte(i) {
					t.Fatalf("message %d starts with %d", i, first)
				}
			}
			exchange(t, near, far, 5)
		})
	}
}

func TestLossFailsBothEnds(t *testing.T) {
	for name, test := range map[string]struct {
		drop func(f frame) bool
		text string
	}{
		"the last frame": {func(f frame) bool { return f.kind == frameFirst }, "was lost"},
		"every frame":    {func(frame) bool { return true }, "node 127.0.0.1:7001"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var network fakeNetwork
				nodes := network.startAll(t, 2, Config{})
				near, far := connect(t, nodes[0], nodes[1])
				network.lose(func(_, _ string, f frame) bool { return test.drop(f) })
				succeed(t, near.send(t.Context(), []byte("lost")))
				_, err := far.receive(t.Context())
				failWith(t, err, CodeUnreachable, test.text)
				_, err = near.receive(t.Context())
				failWith(t, err, CodeUnreachable, "")
				failWith(t, near.send(t.Context(), nil), CodeUnreachable, "")
			})
		})
	}
}

func TestATopicThatNobodyServes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nodes := new(fakeNetwork).startAll(t, 2, Config{})
		_, err := got(nodes[0].dial(memberOf(nodes[1]), "gossip")).receive(t.Context())
		failWith(t, err, CodeUnreachable, "does not serve gossip")
	})
}
