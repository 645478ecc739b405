package replica

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

func TestMessagesOfEachSizeAreFramed(t *testing.T) {
	ctx, sizes := patient(t), []int{0, 1, 125, 126, 127, 65535, 65536, 1 << 20}
	text := bytes.Repeat([]byte("0123456"), 1<<18)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		out := new(socket)
		ws, err := websocket.Accept(hijacker{w, out}, r, nil)
		if err != nil {
			return
		}
		for _, size := range sizes {
			out.put(appendMessage(nil, text[:size/2], nil, text[size/2:size]))
		}
		<-ws.CloseRead(ctx).Done()
	}))
	defer server.Close()
	ws, _, err := websocket.Dial(ctx, server.URL, nil) //nolint:bodyclose // Dial closes it.
	check(t, err)
	defer func() { _ = ws.CloseNow() }()
	ws.SetReadLimit(-1)
	for _, size := range sizes {
		kind, message, err := ws.Read(ctx)
		if check(t, err); kind != websocket.MessageBinary || !bytes.Equal(message, text[:size]) {
			t.Fatalf("%d bytes came as %d of %v", size, len(message), kind)
		}
	}
}

// Whether the reader, a sweep or the library gets a message is a matter of its
// form and of chance, and must not show.
func TestMessagesKeepTheirOrderWhoeverReadsThem(t *testing.T) {
	t.Parallel()
	type Text struct {
		Number  uint32
		Padding string
	}
	var applied uint32
	engine := newEngine(t, engineConfig())
	check(t, OnInput(engine, func(_ *ecs.Tick, _ *ecs.World, _ ecs.Entity, text Text) {
		if applied++; text.Number != applied || strings.Trim(text.Padding, "x") != "" {
			t.Errorf("input %d is %v", applied, text)
		}
	}))
	run(t, engine)
	s, ctx := newSite(t, Config{MessageRate: 1 << 20, Timeout: time.Minute}, only(engine)), patient(t)
	r := s.connect("den").hello(1)
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeps, stop := context.WithCancel(ctx)
	defer stop()
	den := s.handler.room("den")
	den.mu.Lock()
	conns := slices.Collect(maps.Values(den.conns))
	den.mu.Unlock()
	sweeping.Go(func() {
		for ; sweeps.Err() == nil; runtime.Gosched() {
			conns[0].socket.sweep()
		}
	})

	random := rand.New(rand.NewPCG(1, 2))
	for number := uint32(1); number <= 1000; number++ {
		value, err := layout.Encode(nil, &Text{number, strings.Repeat("x", []int{0, 3, 60, 110, 300}[random.IntN(5)])})
		check(t, err)
		input := wire.Request{Kind: wire.Input, Seen: r.seen, Sequence: uint64(number), Type: 3, Value: value}
		if random.IntN(8) > 0 {
			r.write(input)
		} else { // as fragments
			w, err := r.ws.Writer(ctx, websocket.MessageBinary)
			check(t, err)
			_, err = w.Write(input.Append(nil))
			check(t, errors.Join(err, w.Close()))
		}
		for number%25 == 0 && r.frame.Applied < input.Sequence {
			r.read()
			r.write(wire.Request{Kind: wire.Seen, Seen: r.seen})
			if r.goodbye.Advice != 0 {
				t.Fatal(r.goodbye)
			}
		}
	}
}

// unread returns a connection whose reader never runs, and its other end.
func unread(t *testing.T, take func(message []byte) bool) (*conn, net.Conn) {
	if !hasDescriptors {
		t.Skip("sockets here are only read by the library")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	t.Cleanup(func() { _ = client.Close() })
	server, err := listener.Accept()
	check(t, err)
	t.Cleanup(func() { _ = server.Close() })
	c := &conn{socket: socket{idle: true}, hangUp: time.NewTimer(time.Hour)}
	c.socket.open(server)
	c.socket.start(take)
	return c, client
}

// hello is the masked "Hello" of RFC 6455, section 5.7, without its first byte.
const hello = "\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58"

func TestRunningRoomSweepsItsSockets(t *testing.T) {
	var swept atomic.Bool
	c, client := unread(t, func([]byte) bool { swept.Store(true); return true })
	s := newSite(t, Config{Timeout: time.Minute}, nil)
	s.join("den")
	den := s.handler.room("den")
	den.mu.Lock()
	c.link = wire.MaxNumber + 1 // No member has it.
	den.conns[c.link] = c
	den.mu.Unlock()
	_, err := io.WriteString(client, "\x82"+hello)
	check(t, err)
	eventually(t, "the room has read the message", swept.Load)
}

func TestSweepReadsForAReaderThatDoesNotRun(t *testing.T) {
	var got []string
	c, client := unread(t, func(message []byte) bool { got = append(got, string(message)); return true })
	s := &c.socket
	_, err := io.WriteString(client, "\x82"+hello+"\x82"+hello+"\x81"+hello) // twice as binary, and then as text
	check(t, err)
	eventually(t, "the reader is called", func() bool { s.sweep(); return s.interrupted })
	if !slices.Equal(got, []string{"Hello", "Hello"}) || string(s.unread) != "\x81"+hello {
		t.Errorf("took %q and left %q", got, s.unread)
	}
}
