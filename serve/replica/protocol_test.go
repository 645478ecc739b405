package replica

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/coder/websocket"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

// laterServer is the welcome and first frame of a server that has learnt more.
func laterServer() []byte {
	b := wire.Welcome{Session: 1, Generation: 1, Catalog: []byte(`{"step": 0.05, "later": 1, "components": [
		{"name": "Sound", "kind": "later", "schema": "uint8"},
		{"name": "Note", "schema": ["struct", "Text", "string"], "later": 2}]}`)}.Append(nil)
	b = append(b, 9, 2, 0xff, 0xff) // a record of kind 9
	b = (&wire.Frame{Full: true, Tick: 1}).Append(b)
	for place, value := range []string{"any bytes", "\x02hi"} {
		s := wire.BeginSection(b, place)
		s.Set(0, 1, []byte(value))
		b = s.End()
	}
	return wire.EndFrame(b)
}

func serveLater(w http.ResponseWriter, r *http.Request) {
	ws, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{wire.Subprotocol}})
	if err != nil {
		return
	}
	defer func() { _ = ws.CloseNow() }()
	err = ws.Write(r.Context(), websocket.MessageBinary, laterServer())
	for message := []byte(nil); err == nil && !slices.Equal(message, []byte{byte(wire.Leave)}); {
		_, message, err = ws.Read(r.Context())
	}
}

func TestClientSkipsWhatItDoesNotKnow(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serveLater))
	defer server.Close()
	c, err := Dial(patient(t), server.URL, ClientConfig{})
	check(t, err)
	if note, _ := Get[Note](c, c.Self()); note.Text != "hi" {
		t.Errorf("got %v and %v", note, c.Err())
	}
	check(t, c.Close(patient(t)))
}

func TestDocumentedCatalog(t *testing.T) {
	const documented = `
{"step": 0.05, "maxInputBytes": 4096,
 "components": [{"name": "Member", "schema": ["struct", "ID", "string", "Here", "bool"]},
                {"name": "Heard", "schema": ["struct", "Number", "uint32"], "kind": "event"}],
 "inputs": [{"name": "Add", "schema": ["struct", "N", "uint32"]}]}
`
	config := engineConfig()
	config.Clock.Rate = 20
	p := newSite(t, Config{}, Local(config, func(e *atoll.Engine) error {
		return errors.Join(ShareEvent[Heard](e), OnInput(e, func(*ecs.Tick, *ecs.World, ecs.Entity, Add) {}))
	})).join("den")
	var want bytes.Buffer
	got, err := json.Marshal(p.catalog)
	if check(t, errors.Join(err, json.Compact(&want, []byte(documented)))); string(got) != want.String() {
		t.Errorf("got %s", got)
	}
}
