//go:build !race

package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica"
)

// A townRoom is the source of one room, whose engine runs with or without members.
type townRoom struct{ engine *atoll.Engine }

func (r townRoom) Open(context.Context, string) (*atoll.Engine, error) { return r.engine, nil }
func (townRoom) Release(context.Context, string, *atoll.Engine) error  { return nil }

// A line is a bot's way to the server, which can go dead.
type line struct {
	dead, hungUp chan struct{}

	mu    sync.Mutex
	conns []net.Conn
}

func (l *line) dial(ctx context.Context, network, address string) (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.dead:
		return nil, errors.New("the line is dead")
	default:
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	l.conns = append(l.conns, conn)
	return lineConn{conn, l}, nil
}

func (l *line) hangUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close() // Its client may have closed it.
	}
	close(l.hungUp)
}

// A lineConn carries nothing once its line is dead, and stays open until that hangs up.
type lineConn struct {
	net.Conn
	line *line
}

func (c lineConn) unlessDead(do func() (int, error)) (int, error) {
	select {
	case <-c.line.dead:
		<-c.line.hungUp
		return 0, net.ErrClosed
	default:
		return do()
	}
}

func (c lineConn) Read(data []byte) (int, error) {
	return c.unlessDead(func() (int, error) { return c.Conn.Read(data) })
}

func (c lineConn) Write(data []byte) (int, error) {
	return c.unlessDead(func() (int, error) { return c.Conn.Write(data) })
}

type room struct {
	engine  *atoll.Engine
	handler *replica.Handler
	url     string
}

func (s *site) startRoom(t *town) []activity {
	config := replica.Config{Authenticate: replica.Anyone, Timeout: time.Second, Grace: 200 * time.Millisecond}
	r := &room{engine: t.engine, handler: must(replica.NewHandler(config, townRoom{t.engine}))}
	server := httptest.NewServer(r.handler)
	r.url = server.URL + "/town"
	s.t.Cleanup(server.Close)
	s.atEnd(r.handler.Close)
	visit := activity{"a bot visits", false, 300 * time.Millisecond, r.visit}
	return []activity{visit, visit, {"a client stalls", true, 2 * time.Second, r.stall}, {"a client vanishes", true, 2 * time.Second, r.vanish}}
}

// join tries again while the town restarts.
func (r *room) join(ctx context.Context) (*replica.Client, *line, error) {
	l := &line{dead: make(chan struct{}), hungUp: make(chan struct{})}
	config := replica.ClientConfig{HTTPClient: &http.Client{Transport: &http.Transport{DialContext: l.dial}}}
	for {
		client, err := replica.Dial(ctx, r.url, config)
		if !errors.Is(err, replica.CodeUnavailable) || !sleep(ctx, 10*time.Millisecond) {
			return client, l, err
		}
	}
}

// visit sends inputs, each of which must apply once.
func (r *room) visit(ctx context.Context, random *rand.Rand) error {
	client, l, err := r.join(ctx)
	defer l.hangUp()
	if err != nil {
		return err
	}
	self := client.Self()
	for sent, count := int64(1), random.Int64N(20); sent <= count && err == nil; sent++ {
		_, err = replica.Submit(ctx, client, Wave{})
		if waves, _ := replica.Get[Waves](client, self); err == nil && client.Self() == self && waves.Count != sent {
			err = fmt.Errorf("%d waves have become %d", sent, waves.Count)
		}
	}
	// On a busy machine, even a good client can be away for longer than its grace.
	if err = errors.Join(err, client.Close(ctx)); errors.Is(err, replica.CodeSessionLost) {
		return nil
	}
	return err
}

// stall is tried again if a restart of the world drops the client before its timeout does.
func (r *room) stall(ctx context.Context, _ *rand.Rand) (err error) {
	for before := r.handler.Stats().Timeouts; err == nil && r.handler.Stats().Timeouts == before; {
		err = r.lose(ctx, false)
	}
	return err
}

func (r *room) vanish(ctx context.Context, _ *rand.Rand) error { return r.lose(ctx, true) }

// lose kills a client's line, and waits until its member has left the town.
func (r *room) lose(ctx context.Context, hangUpAtOnce bool) error {
	client, l, err := r.join(ctx)
	hangUp := sync.OnceFunc(l.hangUp)
	defer hangUp()
	if err != nil {
		return err
	}
	member := client.Self()
	if close(l.dead); hangUpAtOnce {
		hangUp()
	}
	err = await(ctx, "the member to leave", func() (gone bool) {
		return r.engine.View(ctx, func(w *ecs.World) error { gone = !w.Alive(member); return nil }) == nil && gone
	})
	hangUp()
	now, cancel := context.WithCancel(ctx)
	cancel()
	_ = client.Close(now) // It cannot say goodbye.
	return err
}
