package replica

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/coder/websocket"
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
