package main

import (
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A door is a listener that a test can shut, cutting off those who came by it.
type door struct {
	net.Listener
	shut  atomic.Bool
	conns sync.Map
}

func (d *door) Accept() (net.Conn, error) {
	for {
		conn, err := d.Listener.Accept()
		if err != nil || !d.shut.Load() {
			d.conns.Store(conn, nil)
			return conn, err
		}
		conn.Close()
	}
}

func start(t *testing.T, bots int) (address string, d *door) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	d = &door{Listener: listener}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	served := make(chan error)
	go func() { served <- serve(ctx, d, bots) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return "http://" + listener.Addr().String(), d
}

func TestLoad(t *testing.T) {
	address, _ := start(t, 2)
	var out strings.Builder
	l := load{url: address + "/rooms/", rooms: 3, bots: 4, moves: 10, duration: 300 * time.Millisecond}
	if err := l.run(t.Context(), &out); err != nil || !strings.HasPrefix(out.String(), "12 bots in 3 rooms") {
		t.Errorf("got %q and %v", &out, err)
	}
}
