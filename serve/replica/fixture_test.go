package replica

import (
	"context"
	"errors"
	"flag"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
	"github.com/atoll/atoll/timing"
)

func TestMain(m *testing.M) {
	// Most tests wait for ticks and timers, so more may overlap than there are cores.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

type (
	// A Tally tells from its hash whether each Add came once, and in order.
	Tally struct{ Count, Sum, Hash uint32 }
	Add   struct{ N uint32 }
	Spot  struct{ X float32 }
	Note  struct{ Text string }
	// A Secret is seen by those whose count has its parity.
	Secret struct{ Parity, Value uint32 }
	Status struct{ Mood string }
	Crash  struct{}
)

func (a Add) Validate() error {
	if a.N > 1000 {
		return errors.New("too much")
	}
	return nil
}

func (t Tally) plus(a Add) Tally { return Tally{t.Count + 1, t.Sum + a.N, t.Hash*31 + a.N} }

func maySee(w *ecs.World, member, e ecs.Entity) bool {
	tally, _ := ecs.Get[Tally](w, member)
	secret, _ := ecs.Get[Secret](w, e)
	return tally.Count%2 == secret.Parity
}

func setup(e *atoll.Engine) error {
	return errors.Join(
		Share[Tally](e), Share[Spot](e), Share[Note](e), ShareIf[Secret](e, maySee), Presence[Status](e),
		OnJoin(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity) { t.Check(ecs.Set(w, member, Tally{})) }),
		OnInput(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity, add Add) {
			tally, _ := ecs.Get[Tally](w, member)
			t.Check(ecs.Set(w, member, tally.plus(add)))
		}),
		OnInput(e, func(*ecs.Tick, *ecs.World, ecs.Entity, Crash) { panic("crash") }),
	)
}

func engineConfig() atoll.Config {
	silent := zerolog.Nop()
	return atoll.Config{Clock: timing.Config{Rate: 200}, Actors: actors.Config{Logger: &silent}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err, code error) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got %v, want %v", err, code)
	}
}

// patient outlasts the test's own context, so that cleanups can use it.
func patient(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}

// A site is a handler on loopback, and a source that remembers its engines.
type site struct {
	Source
	t       testing.TB
	handler *Handler
	url     string
	engines sync.Map
}

// byQuery takes the client's word for who it is.
func byQuery(r *http.Request, _ string) (string, error) {
	if id := r.URL.Query().Get("id"); id != "banned" {
		return id, nil
	}
	return "", errors.New("banned")
}

func newSite(t testing.TB, config Config, source Source) *site {
	t.Helper()
	return newSiteOn(t, config, source, bare)
}

func bare(l net.Listener) net.Listener    { return l }
func wrapped(l net.Listener) net.Listener { return wrapping{l} }

// A wrapping listener hides that its connections are TCP, as TLS does. They then
// take the path of systems other than Unix.
type wrapping struct{ net.Listener }

func (w wrapping) Accept() (net.Conn, error) {
	conn, err := w.Listener.Accept()
	return struct{ net.Conn }{conn}, err
}

func newSiteOn(t testing.TB, config Config, source Source, wrap func(net.Listener) net.Listener) *site {
	t.Helper()
	if source == nil {
		source = Local(engineConfig(), setup)
	}
	if config.Authenticate == nil {
		config.Authenticate = byQuery
	}
	s, ctx := &site{Source: source, t: t}, patient(t)
	var err error
	s.handler, err = NewHandler(config, s)
	check(t, err)
	server := httptest.NewUnstartedServer(s.handler)
	server.Listener = wrap(server.Listener)
	server.Start()
	s.url = server.URL + "/rooms/"
	t.Cleanup(func() {
		if err := s.handler.Close(ctx); err != nil && !errors.Is(err, atoll.CodeInputsLost) {
			t.Error(err)
		}
		server.Close()
	})
	return s
}

func (s *site) Open(ctx context.Context, room string) (*atoll.Engine, error) {
	engine, err := s.Source.Open(ctx, room)
	s.engines.Store(room, engine)
	return engine, err
}

func (s *site) den() *atoll.Engine {
	stored, _ := s.engines.Load("den")
	engine, _ := stored.(*atoll.Engine)
	return engine
}

func (s *site) view(read func(*ecs.World) error) {
	s.t.Helper()
	check(s.t, s.den().View(patient(s.t), read))
}

// A player is a client on a network that the test controls.
type player struct {
	*Client
	*network
}

func (s *site) join(path string, fallbacks ...string) player {
	s.t.Helper()
	n, ctx := &network{}, patient(s.t)
	client, err := Dial(ctx, s.url+path, ClientConfig{
		Fallbacks: fallbacks, Timeout: time.Minute,
		HTTPClient: &http.Client{Transport: &http.Transport{DialContext: n.dial, DisableKeepAlives: true}},
	})
	check(s.t, err)
	s.t.Cleanup(func() {
		n.cut()
		client.stop()
		<-client.done
	})
	return player{client, n}
}

func (p player) await(t testing.TB, holds func() bool) {
	t.Helper()
	check(t, p.Await(patient(t), holds))
}

func (p player) submit(t testing.TB, n uint32) uint64 {
	t.Helper()
	tick, err := Submit(patient(t), p.Client, Add{n})
	check(t, err)
	return tick
}

func (p player) tally() Tally {
	tally, _ := Get[Tally](p.Client, p.Self())
	return tally
}

type network struct {
	down, deaf, mute atomic.Bool // no new connection; no bytes in; no bytes out
	current          atomic.Pointer[cable]
}

type cable struct {
	net.Conn
	*network
	closed atomic.Bool
}

func (n *network) dial(ctx context.Context, kind, address string) (net.Conn, error) {
	if n.down.Load() {
		return nil, errors.New("the network is down")
	}
	conn, err := new(net.Dialer).DialContext(ctx, kind, address)
	if err != nil {
		return nil, err
	}
	c := &cable{Conn: conn, network: n}
	n.current.Store(c)
	return c, nil
}

func (n *network) cut() { _ = n.current.Load().Close() }

func (c *cable) wait(stalled *atomic.Bool) error {
	for ; !c.closed.Load(); time.Sleep(time.Millisecond) {
		if !stalled.Load() {
			return nil
		}
	}
	return net.ErrClosed
}

func (c *cable) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if err := c.wait(&c.deaf); err != nil {
		return 0, err
	}
	return n, err
}

func (c *cable) Write(b []byte) (int, error) {
	if err := c.wait(&c.mute); err != nil {
		return 0, err
	}
	return c.Conn.Write(b)
}

func (c *cable) Close() error {
	c.closed.Store(true)
	return c.Conn.Close()
}

// agrees reports whether a client's copy is what it may see, asking the world
// entity by entity.
func (s *site) agrees(p player) (same bool) {
	s.view(func(w *ecs.World) error {
		same = sameValues[Member](w, p, nil) && sameValues[Tally](w, p, nil) && sameValues[Spot](w, p, nil) &&
			sameValues[Note](w, p, nil) && sameValues[Status](w, p, nil) && sameValues[Secret](w, p, maySee)
		return nil
	})
	return same
}

func sameValues[T any](w *ecs.World, p player, visible Rule) bool {
	want := map[ecs.Entity]T{}
	for e := range w.Entities() {
		if value, ok := ecs.Get[T](w, e); ok && (visible == nil || visible(w, p.Self(), e)) {
			want[e] = value
		}
	}
	return reflect.DeepEqual(maps.Collect(All[T](p.Client)), want)
}

// A raw connection speaks the protocol by hand.
type raw struct {
	discard
	t       testing.TB
	ws      *websocket.Conn
	inbox   inbox
	parser  wire.Parser
	in, out []byte
	seen    uint64
	frame   wire.Frame
	goodbye wire.Goodbye
}

func (s *site) connect(path string) *raw {
	s.t.Helper()
	//nolint:bodyclose // Dial closes it.
	ws, _, err := websocket.Dial(patient(s.t), s.url+path, &websocket.DialOptions{Subprotocols: []string{wire.Subprotocol}})
	check(s.t, err)
	s.t.Cleanup(func() { _ = ws.CloseNow() })
	return newRaw(s.t, ws)
}

func newRaw(t testing.TB, ws *websocket.Conn) *raw {
	return &raw{t: t, ws: ws, inbox: newInbox(ws, 1<<30)}
}

func (r *raw) write(request wire.Request) {
	r.out = request.Append(r.out[:0])
	check(r.t, r.ws.Write(context.Background(), websocket.MessageBinary, r.out))
}

func (r *raw) read() {
	var err error
	r.in, err = r.inbox.next()
	check(r.t, err)
	check(r.t, r.parser.Parse(r.in, r))
}

func (r *raw) hello(token byte) *raw {
	r.write(wire.Request{Kind: wire.Hello, Token: wire.Token{token}})
	r.read()
	return r
}

func (r *raw) farewell() wire.Goodbye {
	for r.goodbye.Advice == 0 {
		r.read()
	}
	_ = r.ws.CloseNow()
	return r.goodbye
}

func (r *raw) Frame(f wire.Frame) error {
	r.frame, r.seen = f, r.seen+1
	return nil
}

func (r *raw) Goodbye(g wire.Goodbye) error {
	r.goodbye = g
	return nil
}

// sourceFunc is a source whose engines belong to the test.
type sourceFunc func() (*atoll.Engine, error)

func (f sourceFunc) Open(context.Context, string) (*atoll.Engine, error) { return f() }
func (sourceFunc) Release(context.Context, string, *atoll.Engine) error  { return nil }

func only(e *atoll.Engine) Source { return sourceFunc(func() (*atoll.Engine, error) { return e, nil }) }

func newEngine(t testing.TB, config atoll.Config) *atoll.Engine {
	t.Helper()
	ctx := patient(t)
	e, err := atoll.New(config)
	check(t, err)
	t.Cleanup(func() { _ = e.Close(ctx) }) // Some tests halt it.
	check(t, setup(e))
	return e
}

func run(t testing.TB, e *atoll.Engine) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { _ = e.Run(t.Context()) }) // Some tests halt it.
}

func pause(t testing.TB, e *atoll.Engine) {
	t.Helper()
	e.Clock().Pause()
	check(t, e.Clock().Settle(patient(t)))
}
