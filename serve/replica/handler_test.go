package replica

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

func TestClosedByDefault(t *testing.T) {
	handler, err := NewHandler(Config{}, Local(engineConfig(), setup))
	check(t, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	_, err = Dial(patient(t), server.URL+"/den", ClientConfig{})
	if wantCode(t, err, CodeRefused); !strings.Contains(err.Error(), "Config.Authenticate") {
		t.Errorf("the client is not told why: %v", err)
	}
	check(t, handler.Close(patient(t)))
}

func TestOverTLS(t *testing.T) {
	ctx := patient(t)
	server := httptest.NewTLSServer(newSite(t, Config{}, nil).handler)
	defer server.Close()
	c, err := Dial(ctx, server.URL+"/den", ClientConfig{HTTPClient: server.Client()})
	check(t, err)
	p := player{Client: c}
	for range 10 {
		p.submit(t, 1)
	}
	if check(t, c.Close(ctx)); p.tally().Sum != 10 {
		t.Errorf("got %v", p.tally())
	}
}

func TestHandshake(t *testing.T) {
	s := newSite(t, Config{Origins: []string{"*.example.com", "https://Example.net"}}, nil)
	for _, c := range []struct {
		path, origin string
		status       int
	}{
		{"den", s.url, http.StatusSwitchingProtocols},
		{"den", "https://play.example.com", http.StatusSwitchingProtocols},
		{"den", "https://example.org", http.StatusForbidden},
		{"den", "https://example.net", http.StatusSwitchingProtocols},
		{"den", "http://example.net", http.StatusForbidden},
		{"den", "http://127.0.0.1:1", http.StatusForbidden},
		{"den", "null", http.StatusForbidden},
		{"den?id=banned", "", http.StatusForbidden},
		{"", "", http.StatusNotFound},
		{"%2e%2e", "", http.StatusNotFound},
		{strings.Repeat("x", 65), "", http.StatusNotFound},
		{"replica.js", "", http.StatusOK},
		{"replica.d.ts", "", http.StatusOK},
	} {
		//nolint:bodyclose // Dial closes it.
		ws, response, err := websocket.Dial(patient(t), s.url+c.path, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {c.origin}}})
		if response.StatusCode != c.status {
			t.Errorf("%v: got %s", c, response.Status)
		}
		if err == nil { // It has asked for no version.
			if goodbye := newRaw(t, ws).farewell(); goodbye.Advice != wire.Stop || !strings.Contains(goodbye.Text, wire.Subprotocol) {
				t.Errorf("got %v", goodbye)
			}
		}
	}
	eventually(t, "nothing is held", func() bool { return s.handler.Stats() == Stats{} })
}

func TestOtherOriginsNeverReachAuthenticate(t *testing.T) {
	s := newSite(t, Config{Authenticate: func(*http.Request, string) (string, error) {
		t.Error("Authenticate was asked")
		return "", nil
	}}, nil)
	request, answer := httptest.NewRequest(http.MethodGet, "/den", nil), httptest.NewRecorder()
	request.Header.Set("Origin", "https://example.org")
	if s.handler.ServeHTTP(answer, request); answer.Code != http.StatusForbidden || !strings.Contains(answer.Body.String(), "Config.Origins") {
		t.Errorf("got %d and %q", answer.Code, answer.Body)
	}
}

func TestCountsAreLimited(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]Config{"503": {MaxConnections: 1}, "no more rooms": {MaxRooms: 1}, "room is full": {MaxMembers: 1}} {
		s := newSite(t, config, nil)
		p, room := s.join("den"), "hall"
		if config.MaxMembers > 0 {
			room = "den"
		}
		if _, err := Dial(patient(t), s.url+room, ClientConfig{}); !errors.Is(err, CodeUnavailable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		p.cut()
		p.submit(t, 1)
	}
}

func TestMemberWhoIsAwayMakesRoom(t *testing.T) {
	s := newSite(t, Config{MaxMembers: 2}, nil)
	ann, bob := s.join("den"), s.join("den")
	bob.down.Store(true)
	bob.cut()
	ann.await(t, func() bool { member, ok := Get[Member](ann.Client, bob.Self()); return ok && !member.Here })
	if members := maps.Collect(All[Member](s.join("den").Client)); len(members) != 2 {
		t.Errorf("got %v", members)
	}
}

func TestRateIsLimited(t *testing.T) {
	t.Parallel()
	start := time.Now()
	p := newSite(t, Config{MessageRate: 100}, nil).join("den")
	for range 149 {
		check(t, Send(p.Client, Add{}))
	}
	if p.submit(t, 0); time.Since(start) < 500*time.Millisecond || p.tally().Count != 150 {
		t.Errorf("%d inputs took %v", p.tally().Count, time.Since(start))
	}
}

func TestPingsCountAsMessages(t *testing.T) {
	t.Parallel()
	ctx, start := patient(t), time.Now()
	r := newSite(t, Config{MessageRate: 100, Timeout: time.Minute}, nil).connect("den")
	r.ws.CloseRead(ctx)
	for range 150 {
		check(t, r.ws.Ping(ctx))
	}
	if took := time.Since(start); took < 500*time.Millisecond {
		t.Errorf("150 pings took %v", took)
	}
}

func TestBadMessageClosesItsConnectionOnly(t *testing.T) {
	t.Parallel()
	s := newSite(t, Config{InputBytes: 100, MessageRate: 10_000, Timeout: time.Minute}, nil)
	p := s.join("den")
	input := func(sequence, kind uint64, value ...byte) []byte {
		return (&wire.Request{Kind: wire.Input, Sequence: sequence, Type: kind, Value: value}).Append(nil)
	}
	var token byte
	for want, message := range map[string][]byte{
		"unknown kind":        {99},
		"is missing":          {},
		"left over":           {byte(wire.Leave), 0},
		"hello once":          (&wire.Request{Kind: wire.Hello}).Append(nil),
		"claims to have seen": (&wire.Request{Kind: wire.Seen, Seen: 1 << 40}).Append(nil),
		"came after":          input(2, 1, 0, 0, 0, 0),
		"no input of type":    input(1, 9),
		"not a valid Add":     input(1, 1, 0),
		"bytes follow":        input(1, 1, 0, 0, 0, 0, 0),
		"too much":            input(1, 1, 0, 0, 1, 0),
		"not a valid Status":  input(1, 0, 0xff, 0xff, 0xff, 0xff, 0x0f),
		"limit of 100":        input(1, 0, make([]byte, 101)...),
		"message is past":     make([]byte, 1<<20),
		"is text":             []byte("hello"),
	} {
		token++
		r, kind := s.connect("den").hello(token), websocket.MessageBinary
		if want == "is text" {
			kind = websocket.MessageText
		}
		check(t, r.ws.Write(patient(t), kind, message))
		if goodbye := r.farewell(); goodbye.Advice != wire.Stop || !strings.Contains(goodbye.Text, want) {
			t.Errorf("got %v, want %q", goodbye, want)
		}
	}

	cable := p.current.Load()
	r := s.connect("den").hello(0)
	pause(t, s.den())
	for i := range uint64(wire.InputWindow + 1) {
		check(t, r.ws.Write(patient(t), websocket.MessageBinary, input(i+1, 1, 0, 0, 0, 0)))
	}
	if goodbye := r.farewell(); !strings.Contains(goodbye.Text, "unacknowledged") {
		t.Errorf("got %v", goodbye)
	}
	s.den().Clock().Resume()
	if p.submit(t, 1); p.current.Load() != cable {
		t.Error("another connection was closed")
	}
}

func TestValidate(t *testing.T) {
	for key, config := range map[string]Config{
		"origins": {Origins: []string{"["}}, "max_rooms": {MaxRooms: -1}, "timeout": {Timeout: time.Millisecond},
	} {
		if _, err := NewHandler(config, only(nil)); !errors.Is(err, diagnostics.CodeBadSetting) || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
