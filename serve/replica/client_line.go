package replica

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/atoll/atoll/serve/replica/internal/wire"
)

const (
	firstBackoff, lastBackoff = 50 * time.Millisecond, time.Second
	// maxMoves bounds the servers that may send a client on, one after another.
	maxMoves = 4
	// A client confirms frames after so many, or so long, unless an input does.
	confirmFrames   = wire.FrameWindow / 4
	confirmInterval = 250 * time.Millisecond
)

// A line is the state of a client's current connection.
type line struct {
	welcomed        bool
	written         uint64 // the number of the last input
	seen, confirmed uint64 // frames
	confirmedAt     time.Time
}

// run keeps the client connected, and returns what ends it.
func (c *Client) run(ctx context.Context) error {
	backoff := firstBackoff
	for attempt := 0; ; attempt++ {
		welcomed, err := c.follow(ctx, c.urls[attempt%len(c.urls)])
		c.mu.Lock()
		left, joined := c.leaving && len(c.pending) == 0, c.session != 0
		c.mu.Unlock()
		switch {
		case left || ctx.Err() != nil:
			return errClientClosed()
		case errors.Is(err, CodeRefused) || errors.Is(err, CodeModel):
			return err
		case !joined && attempt == len(c.urls)-1:
			return failure(CodeUnavailable, "the room cannot be joined").CausedBy(err)
		case welcomed:
			backoff = firstBackoff
		case (attempt+1)%len(c.urls) != 0:
			continue
		}
		select {
		case <-time.After(backoff/2 + rand.N(backoff/2)):
			backoff = min(2*backoff, lastBackoff)
		case <-ctx.Done():
		}
	}
}

// follow connects to an address, and on to wherever the room has moved.
func (c *Client) follow(ctx context.Context, address string) (welcomed bool, err error) {
	for range maxMoves + 1 {
		welcomed, err = c.connect(ctx, address)
		moved, ok := errors.AsType[*Moved](err)
		if !ok {
			break
		}
		from, _ := url.Parse(address) // It has been dialled.
		to, parseErr := url.Parse(moved.URL)
		if parseErr != nil {
			return welcomed, parseErr
		}
		if to.RawQuery == "" {
			to.RawQuery = from.RawQuery
		}
		address = to.String()
	}
	return welcomed, err
}

// connect is the life of one connection.
func (c *Client) connect(ctx context.Context, address string) (welcomed bool, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	silence := time.AfterFunc(c.config.Timeout, hangUp)
	defer silence.Stop()

	//nolint:bodyclose // Dial closes it.
	ws, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{
		HTTPClient: c.config.HTTPClient, HTTPHeader: c.config.Header, Subprotocols: []string{wire.Subprotocol},
	})
	if err != nil {
		if response != nil && response.StatusCode >= http.StatusBadRequest {
			return false, refusalOf(response)
		}
		return false, err
	}
	closed, written := make(chan struct{}), make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(closed)
		_ = ws.CloseNow() // It ends the read, and a write that is stuck.
	})
	go func() {
		defer close(written)
		c.write(ctx, ws)
	}()
	err = c.read(ws, silence)
	hangUp()
	<-closed
	<-written

	c.mu.Lock()
	defer c.mu.Unlock()
	welcomed, c.line = c.welcomed, line{}
	c.announce()
	return welcomed, err
}

// refusalOf reads the answer to a handshake, of whose body Dial keeps the start.
func refusalOf(response *http.Response) error {
	code, text := CodeUnavailable, response.Status
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		code = CodeRefused
	}
	if reason, err := io.ReadAll(response.Body); err == nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		text += ": " + strings.TrimSpace(string(reason))
	}
	return failure(code, "the server answered %s", text)
}

func (c *Client) write(ctx context.Context, ws *websocket.Conn) {
	c.mu.Lock()
	request := wire.Request{Kind: wire.Hello, Token: c.token, Acked: c.acked}
	c.mu.Unlock()
	var message []byte
	for {
		if request.Kind != 0 {
			message = request.Append(message[:0])
			if ws.Write(context.Background(), websocket.MessageBinary, message) != nil || request.Kind == wire.Leave {
				return // The reader goes on, as it may yet find a goodbye.
			}
		} else {
			select {
			case <-c.nudges:
			case <-ctx.Done():
				return
			}
		}
		request = c.nextRequest()
	}
}

// nextRequest returns what to write now, or the zero request.
func (c *Client) nextRequest() (request wire.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !c.welcomed:
		return request
	case c.mayWriteInput():
		input := c.pending[c.written-c.acked]
		c.written++
		request = wire.Request{Kind: wire.Input, Sequence: c.written, Type: uint64(find(c.catalog.Inputs, input.name)), Value: input.data}
	case c.mayLeave():
		request.Kind = wire.Leave
	case c.mustConfirm():
		request.Kind = wire.Seen
	default:
		return request
	}
	request.Seen, c.confirmed, c.confirmedAt = c.seen, c.seen, c.arrival
	return request
}

func (c *Client) mayWriteInput() bool {
	return c.written-c.acked < uint64(min(len(c.pending), wire.InputWindow))
}

func (c *Client) mayLeave() bool { return c.leaving && len(c.pending) == 0 }

func (c *Client) mustConfirm() bool {
	return c.seen-c.confirmed >= confirmFrames || c.arrival.Sub(c.confirmedAt) >= confirmInterval
}

func (c *Client) read(ws *websocket.Conn, silence *time.Timer) (err error) {
	var parser wire.Parser
	for in := newInbox(ws, maxMessageBytes); err == nil; {
		var message []byte
		if message, err = in.next(); err != nil {
			break
		}
		silence.Reset(c.config.Timeout)
		// A message that was cut short must not leave half a frame in the copy.
		if err = parser.Parse(message, discard{}); err == nil {
			err = c.receive(&parser, message)
		}
		if err == nil && c.config.OnFrame != nil {
			c.config.OnFrame(c)
		}
	}
	return err
}

func (c *Client) receive(parser *wire.Parser, message []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.announce()
	if c.err != nil {
		return c.err
	}
	c.arrival = time.Now()
	err := parser.Parse(message, receiver{c})
	if c.mayWriteInput() || c.mayLeave() || c.mustConfirm() {
		c.nudge()
	}
	return err
}
