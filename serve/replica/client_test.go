package replica

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

func TestPredictionReconciles(t *testing.T) {
	t.Parallel()
	s := newSite(t, Config{}, nil)
	p := s.join("den")
	want := func(sum, predicted uint32) {
		t.Helper()
		p.await(t, func() bool { return p.tally().Sum == sum })
		if got, _ := Predict(p.Client, Tally.plus); got.Sum != predicted {
			t.Errorf("predicted %d, want %d", got.Sum, predicted)
		}
	}
	p.submit(t, 1)
	pause(t, s.den())
	check(t, errors.Join(Send(p.Client, Add{2}), Send(p.Client, Status{"other"}), Send(p.Client, Add{4})))
	want(1, 7)
	s.view(func(w *ecs.World) error { return ecs.Set(w, p.Self(), Tally{Sum: 100}) })
	want(100, 106)
	s.den().Clock().Resume()
	want(106, 106)
}

func TestInterpolation(t *testing.T) {
	// Ticks are 50 ms apart. The value is 0 to tick 2, 10 at tick 3, and 30 at
	// tick 5; tick 4 is never sent, and tick 5 comes 20 ms late.
	var w worldCopy
	w.reset(catalog{Step: 0.05, Components: make([]description, 1)}, 200*time.Millisecond)
	at := func(ms int) time.Time { return time.Unix(1000, 0).Add(time.Duration(ms) * time.Millisecond) }
	for _, frame := range []struct {
		tick  uint64
		ms    int
		value []byte
	}{{1, 50, []byte{0}}, {2, 100, nil}, {3, 150, []byte{10}}, {5, 270, []byte{30}}} {
		w.arrival = at(frame.ms)
		if w.begin(frame.tick, frame.tick == 1); frame.value != nil {
			w.apply(wire.Entry{Generation: 1, Value: frame.value})
		}
	}
	for ms, want := range map[int]float64{275: 0, 300: 0, 325: 5, 350: 10, 400: 20, 450: 30, 5000: 30} {
		before, after, fraction := w.tables[0][0].around(w.shown(at(ms)))
		got := float64(before[0])
		if fraction > 0 {
			got += float64(after[0]-before[0]) * fraction
		}
		if math.Abs(got-want) > 0.25 {
			t.Errorf("at %d ms: got %v, want %v", ms, got, want)
		}
	}
}

func TestClientRefusesWhatTheRoomWould(t *testing.T) {
	s := newSite(t, Config{}, nil)
	p := s.join("den")
	wantCode(t, Send(p.Client, Spot{}), CodeModel)
	wantCode(t, Send(p.Client, Status{strings.Repeat("x", 4096)}), CodeLimit)
	p.submit(t, 1)

	p.mute.Store(true)
	for range maxPending {
		check(t, Send(p.Client, Add{}))
	}
	wantCode(t, Send(p.Client, Add{}), CodeLimit)

	type Tally struct{ Count uint64 }
	if _, ok := Get[Tally](p.Client, p.Self()); ok || !errors.Is(p.Err(), CodeModel) {
		t.Errorf("a type with other fields gives %v", p.Err())
	}
}

func TestCloseReportsInputsThatWereLost(t *testing.T) {
	t.Parallel()
	s := newSite(t, Config{}, nil)
	p := s.join("den")
	pause(t, s.den())
	check(t, Send(p.Client, Add{1}))
	ctx, closed := patient(t), make(chan error, 1)
	go func() { closed <- p.Close(ctx) }()
	eventually(t, "it is closing", func() bool { return errors.Is(Send(p.Client, Spot{}), CodeClosed) })
	s.view(func(w *ecs.World) error { w.Despawn(p.Self()); return nil })
	wantCode(t, <-closed, CodeRefused)
}

func TestClientLeavesASilentServer(t *testing.T) {
	t.Parallel()
	s := newSite(t, Config{}, nil)
	var c *Client
	var err error
	eventually(t, "a dial is quicker than the timeout", func() bool {
		c, err = Dial(patient(t), s.url+"den", ClientConfig{Timeout: time.Second})
		return err == nil
	})
	s.view(func(*ecs.World) error { return c.Await(patient(t), func() bool { return !c.Connected() }) })
	_, err = Submit(patient(t), c, Add{})
	check(t, errors.Join(err, c.Close(patient(t))))
}

// FuzzWire gives any bytes to both ends: as a request with each type of input,
// and as a message to a client.
func FuzzWire(f *testing.F) {
	m := modelOf(newEngine(f, engineConfig()).World())
	tally, err := layout.Encode(nil, &Tally{1, 2, 3})
	check(f, err)
	text := `{"step":1,"components":[{"name":"Tally","schema":` + m.catalog.Components[1].Schema.String() + `}]}`
	section := wire.BeginSection((&wire.Frame{Tick: 9, Receipts: []uint64{8}}).Append(nil), 0)
	section.Set(7, 1, tally)
	section.Set(7, 1, tally)
	section.Remove(2)
	frame, welcome := wire.EndFrame(section.End()), wire.Welcome{Session: 1, Index: 7, Generation: 1, Catalog: []byte(text)}.Append(nil)
	f.Add(frame)
	f.Add(welcome)
	f.Add(wire.Goodbye{Advice: wire.Move, Text: "there"}.Append(nil))
	f.Add((&wire.Request{Kind: wire.Hello, Acked: 300}).Append(nil))
	f.Add((&wire.Request{Kind: wire.Input, Sequence: 1, Value: []byte("\x02ok")}).Append(nil))

	f.Fuzz(func(t *testing.T, message []byte) {
		if request, err := wire.ParseRequest(message); err == nil {
			again, err := wire.ParseRequest(request.Append(nil))
			if err != nil || string(again.Append(nil)) != string(request.Append(nil)) {
				t.Fatalf("%v came back as %v, %v", request, again, err)
			}
			server := &conn{handler: &Handler{config: Config{}.withDefaults()}, room: &room{model: m}}
			server.doors = make([]door, len(m.newDoors))
			if err := server.vet(request); err != nil {
				wantCode(t, err, CodeProtocol)
			}
		}

		var parser wire.Parser
		c := &Client{stop: func() {}}
		check(t, c.receive(&parser, welcome))
		c.pending = []pendingInput{{name: "Add"}}
		if c.catalog.Inputs = m.catalog.Inputs; parser.Parse(message, discard{}) != nil {
			return
		}
		if err := c.receive(&parser, message); errors.Is(err, wire.ErrMalformed) {
			t.Fatalf("a message that passed is malformed: %v", err)
		}
		c.nextRequest()
		Predict(c, Tally.plus)
		for e := range Interpolate(c, func(a, _ Tally, _ float64) Tally { return a }) {
			if _, ok := Get[Tally](c, e); !ok {
				t.Fatalf("%v is listed but not there", e)
			}
		}
	})
}
