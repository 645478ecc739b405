//go:build unix && !race

package cluster

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// slow marks a test that waits for real processes, or moves much data.
func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	t.Parallel()
}

type hostSettings struct {
	Config Config
	Dir    string
}

// A host process says where it listens and then its ID, and drains when its input ends.
func init() {
	roles["host"] = func() {
		var settings hostSettings
		if err := json.Unmarshal([]byte(os.Args[1]), &settings); err != nil {
			panic(err)
		}
		ctx := context.Background()
		node := got(start(ctx, settings.Config, func(config Config, to listener) (transport, error) {
			return listenOnFreePort(config, to, func(address string) { fmt.Println(address) })
		}))
		got(Host(ctx, node, tallyKind(DirStore(settings.Dir))))
		fmt.Println(node.ID())
		got(io.Copy(io.Discard, os.Stdin))
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		if err := node.Close(ctx); err != nil {
			panic(err)
		}
	}
}

// listenOnFreePort tells the port of a node that advertises another.
func listenOnFreePort(config Config, to listener, tell func(address string)) (end transport, err error) {
	for range 10 { // Someone else may take the port first.
		free := got(net.Listen("tcp", "127.0.0.1:0"))
		config.Listen = free.Addr().String()
		_ = free.Close()
		if end, err = listenRemote(config, to); err == nil {
			tell(config.Listen)
			break
		}
	}
	return end, err
}

type process struct {
	*exec.Cmd
	id    uint64
	input io.Closer
}

// startProcess starts a host behind a proxy.
func (s *switchboard) startProcess(t *testing.T, settings hostSettings, front *proxy) *process {
	settings.Config.Advertise = front.address()
	p := &process{Cmd: exec.CommandContext(t.Context(), got(os.Executable()), string(got(json.Marshal(settings))))}
	var log bytes.Buffer
	p.Env, p.Stderr, p.input = append(os.Environ(), "ATOLL_TEST_ROLE=host"), &log, got(p.StdinPipe())
	output := bufio.NewReader(got(p.StdoutPipe()))
	succeed(t, p.Start())
	t.Cleanup(func() {
		_ = p.Wait() // The test's context has killed it.
		if t.Failed() {
			t.Logf("node %s said:\n%s", front.address(), &log)
		}
	})
	var target string
	got(fmt.Fscanln(output, &target))
	s.locked(func() { front.target = target })
	got(fmt.Fscanln(output, &p.id))
	return p
}

// A switchboard is proxies on loopback, one for each node, through which all
// traffic goes. It can cut one node off, as a network does: bytes stop moving.
type switchboard struct {
	mu       sync.Mutex
	proxies  []*proxy
	isolated *proxy
}

type proxy struct {
	listener net.Listener
	target   string
}

func (p *proxy) address() string { return p.listener.Addr().String() }

func (s *switchboard) add(t *testing.T) *proxy {
	p := &proxy{listener: got(net.Listen("tcp", "127.0.0.1:0"))}
	t.Cleanup(func() { _ = p.listener.Close() })
	s.locked(func() { s.proxies = append(s.proxies, p) })
	go func() {
		for conn, err := p.listener.Accept(); err == nil; conn, err = p.listener.Accept() {
			go s.relay(t.Context(), p, conn)
		}
	}()
	return p
}

func (s *switchboard) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *switchboard) relay(ctx context.Context, to *proxy, near net.Conn) {
	defer near.Close()
	var target string
	s.locked(func() { target = to.target })
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	var from *proxy
	isCut := func(data []byte) (cut bool) {
		s.locked(func() {
			// A caller's first message has its own address, and no other.
			for _, p := range s.proxies {
				if from == nil && p != to && strings.Contains(string(data), p.address()) {
					from = p
				}
			}
			cut = s.isolated != nil && (s.isolated == to || s.isolated == from)
		})
		return cut
	}
	pipe := func(out, in net.Conn) {
		defer out.Close()
		data := make([]byte, 32<<10)
		for n, err := in.Read(data); err == nil; n, err = in.Read(data) {
			for isCut(data[:n]) && ctx.Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
			_, _ = out.Write(data[:n]) // The other direction sees the failure.
		}
	}
	go pipe(near, far)
	pipe(far, near)
}
