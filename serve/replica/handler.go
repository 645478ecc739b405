package replica

import (
	"context"
	"embed"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/internal/naming"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

//go:embed replica.js replica.d.ts
var module embed.FS

// A Handler serves rooms over WebSocket. The last element of a request's path
// is the name of a room, or "replica.js" or "replica.d.ts" for the browser's
// client. Any goroutine may call its methods.
type Handler struct {
	config Config
	source Source
	epoch  time.Time

	closing      context.Context // done once Close has been called
	startClosing context.CancelFunc
	overdue      context.Context // done once a Close has passed its deadline
	giveUp       context.CancelFunc
	work         sync.WaitGroup // connections and rooms

	mu          sync.Mutex
	rooms       map[string]*room
	connections int
	closeErr    error

	handshakes, resyncs, timeouts atomic.Uint64
}

// NewHandler returns a handler whose rooms come from source. The caller must
// Close it: [http.Server.Shutdown] does not end WebSocket connections.
func NewHandler(config Config, source Source) (*Handler, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if source == nil {
		return nil, failure(CodeModel, "a handler needs a source of rooms, such as replica.Local")
	}
	if l, ok := source.(*local); ok {
		if err := l.validate(); err != nil {
			return nil, err
		}
	}
	h := &Handler{config: config.withDefaults(), source: source, epoch: time.Now(), rooms: map[string]*room{}}
	h.closing, h.startClosing = context.WithCancel(context.Background())
	h.overdue, h.giveUp = context.WithCancel(context.Background())
	return h, nil
}

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, name := path.Split(r.URL.Path)
	if name == "replica.js" || name == "replica.d.ts" {
		serveModule(w, r, name)
		return
	}
	origin := r.Header.Get("Origin")
	if origin != "" {
		// A page may read why it is refused. One from an origin that is not let
		// in is told only that, whoever its user is.
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Allow-Credentials", "true")
	}
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case origin != "" && !h.welcomes(origin, r.Host):
		http.Error(w, "pages from this origin may not join until the server lists it in Config.Origins", http.StatusForbidden)
		return
	case !naming.Valid(name):
		http.Error(w, "a room's name is "+naming.Rule, http.StatusNotFound)
		return
	case h.config.Authenticate == nil:
		http.Error(w, "nobody may join until the server sets Config.Authenticate", http.StatusForbidden)
		return
	case !h.reserve():
		http.Error(w, "the server takes no more connections", http.StatusServiceUnavailable)
		return
	}
	var ws *websocket.Conn
	defer func() {
		if ws == nil {
			h.unreserve()
		}
	}()
	id, err := h.config.Authenticate(r, name)
	if err != nil {
		http.Error(w, "you may not join this room", http.StatusForbidden)
		return
	}
	if r.Header.Get("Upgrade") == "" {
		w.WriteHeader(http.StatusNoContent) // A page asks so whether it is refused.
		return
	}
	c := &conn{handler: h, id: id, serial: h.handshakes.Add(1)}
	ws, err = websocket.Accept(hijacker{w, &c.socket}, r, &websocket.AcceptOptions{
		Subprotocols:       []string{wire.Subprotocol},
		InsecureSkipVerify: true, // The origin has passed above.
		// The connection's reader calls these.
		OnPingReceived: func(context.Context, []byte) bool {
			time.Sleep(c.charge())
			return c.socket.backlog() <= h.config.BacklogBytes
		},
		OnPongReceived: func(context.Context, []byte) { time.Sleep(c.charge()) },
	})
	if err != nil {
		return // Accept has answered.
	}
	// Returning frees the request, and the deep stack that served it.
	go func() {
		defer h.unreserve()
		c.serve(ws, name)
	}()
}

// welcomes reports whether a page from an origin may connect to a host.
func (h *Handler) welcomes(origin, host string) bool {
	from, err := url.Parse(strings.ToLower(origin))
	if err != nil {
		return false
	}
	return strings.EqualFold(from.Host, host) || slices.ContainsFunc(h.config.Origins, func(pattern string) bool {
		name := from.Host
		if strings.Contains(pattern, "://") {
			name = from.Scheme + "://" + name
		}
		matches, _ := path.Match(strings.ToLower(pattern), name) // Validate has checked the pattern.
		return matches
	})
}

func serveModule(w http.ResponseWriter, r *http.Request, name string) {
	contentType := "text/plain; charset=utf-8"
	if path.Ext(name) == ".js" {
		contentType = "text/javascript; charset=utf-8"
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Access-Control-Allow-Origin", "*") // The code is public; rooms check origins.
	http.ServeFileFS(w, r, module, name)
}

func (h *Handler) reserve() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing.Err() != nil || h.connections == h.config.MaxConnections {
		return false
	}
	h.connections++
	h.work.Add(1)
	return true
}

func (h *Handler) unreserve() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.connections--
	h.work.Done()
}

// room returns the room with a name, which may be opening or ending, or nil if
// there may be no more.
func (h *Handler) room(name string) *room {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.rooms[name] == nil && len(h.rooms) < h.config.MaxRooms && h.closing.Err() == nil {
		r := newRoom(h, name)
		h.rooms[name] = r
		h.work.Go(func() {
			err := r.run()
			h.mu.Lock()
			defer h.mu.Unlock()
			if h.closing.Err() != nil {
				h.closeErr = errors.Join(h.closeErr, err)
			}
			delete(h.rooms, name)
			close(r.gone)
		})
	}
	return h.rooms[name]
}

// Engines returns the engines of the open rooms by name, to send them inputs or
// to inspect them. Each may be closed at any time, and then refuses calls.
func (h *Handler) Engines() map[string]*atoll.Engine {
	h.mu.Lock()
	defer h.mu.Unlock()
	engines := make(map[string]*atoll.Engine, len(h.rooms))
	for name, r := range h.rooms {
		select {
		case <-r.opened:
			if r.refusal == nil {
				engines[name] = r.engine
			}
		default:
		}
	}
	return engines
}

// Stats counts what a [Handler] holds now, and what has befallen slow clients.
type Stats struct {
	Rooms, Connections int
	// Resyncs counts the times that a client fell behind and missed frames.
	Resyncs uint64
	// Timeouts counts the clients dropped after [Config.Timeout].
	Timeouts uint64
}

// Stats returns the current counts.
func (h *Handler) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return Stats{len(h.rooms), h.connections, h.resyncs.Load(), h.timeouts.Load()}
}

// Close refuses new connections, tells all clients to reconnect, and releases
// all rooms. It returns when that is done, or when ctx ends.
func (h *Handler) Close(ctx context.Context) error {
	h.mu.Lock()
	h.startClosing()
	h.mu.Unlock()
	done := make(chan struct{})
	go func() {
		h.work.Wait()
		close(done)
	}()
	select {
	case <-done:
		return h.closeErr
	case <-ctx.Done():
		h.giveUp()
		left := h.Stats()
		return failure(CodeClosed, "%d rooms and %d connections have yet to end", left.Rooms, left.Connections).CausedBy(ctx.Err())
	}
}

// guard turns a panic in the user's code into an error.
func guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = diagnostics.Recovered(cause)
		}
	}()
	return run()
}
