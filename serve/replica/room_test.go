package replica

import (
	"context"
	"errors"
	"maps"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

func TestInputsAreAcknowledgedWithTheirTick(t *testing.T) {
	type Stamp struct{}
	var ticks sync.Map
	s := newSite(t, Config{}, Local(engineConfig(), func(e *atoll.Engine) error {
		return errors.Join(setup(e), OnInput(e, func(t *ecs.Tick, _ *ecs.World, member ecs.Entity, _ Stamp) { ticks.Store(member, t.Number) }))
	}))
	p, watcher := s.join("den?id=ann"), s.join("den?id=bob")

	// The acknowledgement is lost with its connection, and comes over the next.
	p.deaf.Store(true)
	var submitted sync.WaitGroup
	submitted.Go(func() {
		tick, err := Submit(patient(t), p.Client, Stamp{})
		if want, _ := ticks.Load(p.Self()); err != nil || tick != want {
			t.Errorf("got tick %d and %v, want tick %d", tick, err, want)
		}
	})
	eventually(t, "the input has applied", func() bool { _, ok := ticks.Load(p.Self()); return ok })
	first, _ := ticks.Load(p.Self())
	watcher.submit(t, 1)
	p.cut()
	p.deaf.Store(false)
	submitted.Wait()
	p.submit(t, 1)
	if last, _ := ticks.Load(p.Self()); last != first {
		t.Errorf("the input applied in tick %d and again in %d", first, last)
	}
}

func TestPresence(t *testing.T) {
	t.Parallel()
	var left atomic.Uint64
	s := newSite(t, Config{}, Local(engineConfig(), func(e *atoll.Engine) error {
		return errors.Join(setup(e), OnLeave(e, func(_ *ecs.Tick, _ *ecs.World, member ecs.Entity) { left.Store(uint64(member)) }))
	}))
	ann, bob := s.join("den?id=ann"), s.join("den?id=bob")
	self := bob.Self()
	sees := func(want Member) {
		t.Helper()
		ann.await(t, func() bool { got, _ := Get[Member](ann.Client, self); return got == want })
	}
	sees(Member{"bob", true})
	check(t, Send(bob.Client, Status{"<b>fine</b>"}))
	ann.await(t, func() bool { got, _ := Get[Status](ann.Client, self); return got.Mood == "<b>fine</b>" })

	bob.down.Store(true)
	bob.cut()
	sees(Member{"bob", false})
	bob.down.Store(false)
	sees(Member{"bob", true})
	bob.submit(t, 1)

	check(t, bob.Close(patient(t)))
	sees(Member{})
	wantCode(t, Send(bob.Client, Add{}), CodeClosed)
	if ecs.Entity(left.Load()) != self {
		t.Errorf("OnLeave got %v, want %v", ecs.Entity(left.Load()), self)
	}
	check(t, ann.Close(patient(t)))
	eventually(t, "the empty room is released", func() bool { return s.handler.Stats() == Stats{} })
	wantCode(t, s.den().Step(patient(t)), atoll.CodeClosed)
}

func TestSessionEndsAfterGrace(t *testing.T) {
	s := newSite(t, Config{Grace: 20 * time.Millisecond}, nil)
	ann, bob := s.join("den"), s.join("den")
	bob.submit(t, 7)
	old := bob.Self()
	bob.down.Store(true)
	bob.cut()
	ann.await(t, func() bool { _, ok := Get[Member](ann.Client, old); return !ok })

	lost := make(chan receipt, 1)
	check(t, enqueue(bob.Client, &Add{5}, lost))
	bob.down.Store(false)
	wantCode(t, (<-lost).err, CodeSessionLost)
	if bob.submit(t, 1); bob.Self() == old || bob.tally().Sum != 1 {
		t.Errorf("came back as %v with %v, having been %v", bob.Self(), bob.tally(), old)
	}
}

func TestTokenResumesOnlyItsOwnID(t *testing.T) {
	s := newSite(t, Config{}, nil)
	watcher := s.join("den?id=watcher")
	first := s.connect("den?id=ann").hello(1)
	s.connect("den?id=bob").hello(1)
	s.connect("den?id=ann").hello(1)
	if goodbye := first.farewell(); goodbye.Advice != wire.Stop || !strings.Contains(goodbye.Text, "resumed") {
		t.Errorf("the replaced connection got %v", goodbye)
	}
	watcher.submit(t, 0)
	if members := maps.Collect(All[Member](watcher.Client)); len(members) != 3 {
		t.Errorf("got %v, want watcher, ann and bob", members)
	}
}

func TestLateHelloDoesNotDisplaceALaterConnection(t *testing.T) {
	s := newSite(t, Config{Timeout: time.Minute}, nil)
	abandoned := s.connect("den")
	live := s.connect("den").hello(1)
	if goodbye := abandoned.hello(1).farewell(); !strings.Contains(goodbye.Text, "resumed") {
		t.Errorf("the late connection got %v", goodbye)
	}
	live.write(wire.Request{Kind: wire.Input, Sequence: 1, Type: 1, Value: []byte{1, 0, 0, 0}})
	for live.frame.Applied == 0 {
		if live.read(); live.goodbye.Advice != 0 {
			t.Fatal(live.goodbye)
		}
		live.write(wire.Request{Kind: wire.Seen, Seen: live.seen})
	}
}

func TestDespawnPutsAClientOut(t *testing.T) {
	s := newSite(t, Config{}, Local(engineConfig(), func(e *atoll.Engine) error {
		return errors.Join(setup(e), OnJoin(e, func(_ *ecs.Tick, w *ecs.World, e ecs.Entity) {
			if member, _ := ecs.Get[Member](w, e); member.ID == "late" {
				w.Despawn(e)
			}
		}))
	}))
	_, err := Dial(patient(t), s.url+"den?id=late", ClientConfig{})
	wantCode(t, err, CodeRefused)
	p := s.join("den")
	s.view(func(w *ecs.World) error { w.Despawn(p.Self()); return nil })
	wantCode(t, p.Await(patient(t), func() bool { return false }), CodeRefused)
}

func TestReusedSlotIsANewEntity(t *testing.T) {
	s := newSite(t, Config{}, nil)
	p := s.join("den")
	var old, reused ecs.Entity
	spawn := func(w *ecs.World, e *ecs.Entity, x float32) (err error) {
		*e, err = ecs.Spawn(w, Spot{x})
		return errors.Join(err, ecs.Set(w, *e, Secret{}))
	}
	s.view(func(w *ecs.World) error { return errors.Join(spawn(w, &old, 1), ecs.Set(w, old, Note{"old"})) })
	eventually(t, "the first has arrived", func() bool { return s.agrees(p) })
	s.view(func(w *ecs.World) error { w.Despawn(old); return spawn(w, &reused, 100) })
	if old.Index() != reused.Index() {
		t.Fatalf("%v does not reuse %v", reused, old)
	}
	p.await(t, func() bool { _, ok := Get[Spot](p.Client, reused); return ok })
	spots := maps.Collect(Interpolate(p.Client, func(_, _ Spot, _ float64) Spot { return Spot{-1} }))
	if !maps.Equal(spots, map[ecs.Entity]Spot{reused: {100}}) || !s.agrees(p) {
		t.Errorf("the copy has %v, or traces of %v", spots, old)
	}
}

func TestRollbackResyncsClients(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t, Config{}, nil), patient(t)
	ann := s.join("den?id=ann")
	engine, self := s.den(), ann.Self()
	ann.submit(t, 1)
	var state ecs.State
	check(t, engine.Capture(ctx, &state))
	ann.submit(t, 10)
	bob := s.join("den?id=bob")
	bob.submit(t, 5)
	s.view(func(w *ecs.World) error { return ecs.SpawnN(w, 10, Spot{}) })
	eventually(t, "the spots have arrived", func() bool { return s.agrees(ann) })

	check(t, engine.Restore(ctx, &state))
	ann.submit(t, 100)
	bob.await(t, func() bool { return bob.tally() == Tally{} })
	bob.submit(t, 2)
	if ann.Self() != self || ann.tally().Sum != 101 || bob.tally().Sum != 2 {
		t.Errorf("ann is %v with %v, and bob has %v", ann.Self(), ann.tally(), bob.tally())
	}
	eventually(t, "the copies are the world", func() bool { return s.agrees(ann) && s.agrees(bob) })
}

func TestPanicEndsOneRoom(t *testing.T) {
	t.Parallel()
	type Trap struct{}
	s := newSite(t, Config{}, Local(engineConfig(), func(e *atoll.Engine) error {
		return errors.Join(setup(e), ShareIf[Trap](e, func(*ecs.World, ecs.Entity, ecs.Entity) bool { panic("rule") }))
	}))
	p, neighbour := s.join("den"), s.join("hall")
	neighbour.submit(t, 1)
	for _, fail := range []func(){
		func() { check(t, Send(p.Client, Crash{})) },
		func() { s.view(func(w *ecs.World) error { return ecs.SpawnN(w, 1, Trap{}) }) },
	} {
		p.submit(t, 1)
		failed := s.den()
		fail()
		p.await(t, func() bool { return p.tally() == Tally{} })
		wantCode(t, failed.Step(patient(t)), atoll.CodeClosed)
	}
	if neighbour.submit(t, 1); neighbour.tally().Sum != 2 {
		t.Errorf("the other room has %v", neighbour.tally())
	}
}

func TestInputThatFailsAJournalledRoomPutsItsSenderOut(t *testing.T) {
	t.Parallel()
	config := engineConfig()
	config.Journal.Dir = t.TempDir()
	s := newSite(t, Config{MessageRate: 10_000}, Local(config, setup))
	ann, bob := s.join("den"), s.join("den")
	ann.submit(t, 1)
	for range wire.InputWindow {
		check(t, Send(bob.Client, Add{}))
	}
	_, err := Submit(patient(t), bob.Client, Crash{})
	wantCode(t, err, CodeRefused)
	if ann.submit(t, 1); ann.tally().Count != 2 {
		t.Errorf("the other member has %v", ann.tally())
	}
}

// gatedStore holds appends back, and can lose them as a crash would.
type gatedStore struct {
	atoll.Store
	gate    sync.RWMutex
	crashed atomic.Bool
}

func (s *gatedStore) Append(ctx context.Context, name string, data []byte, sync bool) error {
	s.gate.RLock()
	defer s.gate.RUnlock()
	if s.crashed.Load() {
		return errors.New("fenced")
	}
	return s.Store.Append(ctx, name, data, sync)
}

func TestClientsFollowARoomToAnotherServer(t *testing.T) {
	t.Parallel()
	ctx := patient(t)
	dir, err := atoll.OpenDir(t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, dir.Close()) })
	start := func(store atoll.Store) *atoll.Engine {
		config := engineConfig()
		config.Journal = atoll.JournalConfig{Store: store, Durable: true}
		engine := newEngine(t, config)
		_, err := engine.Recover(ctx)
		check(t, err)
		run(t, engine)
		return engine
	}
	store := &gatedStore{Store: dir}
	first := start(store)
	var second atomic.Pointer[atoll.Engine]
	b := newSite(t, Config{}, sourceFunc(func() (*atoll.Engine, error) {
		if second.Load() == nil {
			return nil, errors.New("not yet")
		}
		return second.Load(), nil
	}))
	signpost := newSite(t, Config{}, sourceFunc(func() (*atoll.Engine, error) { return nil, &Moved{b.url + "den"} }))
	p := newSite(t, Config{}, only(first)).join("den?id=ann", signpost.url+"den?id=ann")
	self := p.Self()
	p.submit(t, 1)

	store.gate.Lock()
	check(t, Send(p.Client, Add{10}))
	p.await(t, func() bool { return p.tally().Sum == 11 })
	shown := p.Tick()
	p.await(t, func() bool { return p.Tick() > shown+5 })
	if p.Pending() != 1 {
		t.Error("an input was acknowledged before it was in the store")
	}
	store.crashed.Store(true)
	store.gate.Unlock()
	wantCode(t, first.Close(ctx), atoll.CodeJournal)

	second.Store(start(dir))
	if p.submit(t, 100); p.Self() != self || p.tally() != (Tally{}).plus(Add{1}).plus(Add{10}).plus(Add{100}) {
		t.Errorf("%v became %v with %v", self, p.Self(), p.tally())
	}
}

func TestClientThatDoesNotReadHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	s := newSite(t, Config{Timeout: time.Minute}, nil)
	p := s.join("den")
	s.connect("den").hello(1)
	// More than the sockets between them can hold.
	for i := range 24 {
		s.view(func(w *ecs.World) error { return ecs.Set(w, p.Self(), Note{strings.Repeat("x", 1<<19+i)}) })
		p.submit(t, 1)
	}
	eventually(t, "it misses frames", func() bool { return s.handler.Stats().Resyncs > 0 })
	if !s.agrees(p) || p.tally().Count != 24 {
		t.Errorf("the other client has %v", p.tally())
	}
}

func TestSilentClientsAreDropped(t *testing.T) {
	t.Parallel()
	s := newSite(t, Config{Timeout: 2 * time.Second, Grace: time.Millisecond}, nil)
	s.connect("den") // It never says hello.
	s.connect("den").hello(1)
	eventually(t, "both are dropped", func() bool { stats := s.handler.Stats(); return stats.Connections+stats.Rooms == 0 })
	if stats := s.handler.Stats(); stats.Timeouts != 1 {
		t.Errorf("got %+v", stats)
	}
}

func TestSeatedMemberNeedsNoConnection(t *testing.T) {
	s := newSite(t, Config{Grace: time.Millisecond}, nil)
	p := s.join("den")
	engine := s.den()
	check(t, errors.Join(Seat(engine, "bot"), SendAs(engine, "bot", Add{4}), SendAs(engine, "nobody", Add{5})))
	for range 5 {
		p.submit(t, 0)
	}
	for e, member := range All[Member](p.Client) {
		if tally, _ := Get[Tally](p.Client, e); member == (Member{"bot", true}) && tally == (Tally{1, 4, 4}) {
			return
		}
	}
	t.Errorf("the room has %v", maps.Collect(All[Member](p.Client)))
}

// stepped returns a raw client of an engine that the test steps.
func stepped(t *testing.T, engine *atoll.Engine, wrap func(net.Listener) net.Listener) *raw {
	r := newSiteOn(t, Config{MessageRate: 1 << 20}, only(engine), wrap).connect("den")
	r.write(wire.Request{Kind: wire.Hello})
	eventually(t, "the join waits", func() bool { return engine.World().Monitor().Waiting() > 0 })
	r.step(engine)
	return r
}

func (r *raw) step(engine *atoll.Engine) {
	check(r.t, engine.Step(context.Background()))
	for r.frame.Tick < engine.SafeTick() {
		r.read()
	}
}

func TestDeltaHoldsOnlyWhatChanged(t *testing.T) {
	engine := newEngine(t, engineConfig())
	check(t, ecs.SpawnN(engine.World(), 10_000, Spot{}))
	check(t, engine.Add(ecs.Each1("nudge", func(t *ecs.Tick, spots ecs.Write[Spot]) {
		for i := range spots {
			if t.Entity(i).Index()%100 == 0 {
				spots[i].X++
			}
		}
	})))
	r := stepped(t, engine, bare)
	full := len(r.in)
	if r.step(engine); len(r.in)*100 > 3*full || len(r.in) < 400 {
		t.Errorf("a delta has %d bytes, and the full state %d", len(r.in), full)
	}
}

func TestSteadyRoomDoesNotAllocate(t *testing.T) {
	t.Run("bare", func(t *testing.T) { wantNoAllocations(t, bare) })
	t.Run("wrapped", func(t *testing.T) { wantNoAllocations(t, wrapped) })
}

func wantNoAllocations(t *testing.T, wrap func(net.Listener) net.Listener) {
	engine := newEngine(t, engineConfig())
	check(t, ecs.SpawnN(engine.World(), 100, Secret{}))
	r := stepped(t, engine, wrap)
	input := wire.Request{Kind: wire.Input, Type: 1, Value: []byte{1, 0, 0, 0}}
	tick := func() {
		input.Seen, input.Sequence = r.seen, input.Sequence+1
		for r.write(input); engine.World().Monitor().Waiting() == 0; {
			time.Sleep(10 * time.Microsecond)
		}
		r.step(engine)
	}
	for range 2 * wire.InputWindow {
		tick()
	}
	if allocations := testing.AllocsPerRun(200, tick); allocations != 0 || r.frame.Applied != input.Sequence {
		t.Errorf("%v allocations a tick, and %d of %d inputs applied", allocations, r.frame.Applied, input.Sequence)
	}
}

func TestSetupErrors(t *testing.T) {
	type Pointer struct{ To *int }
	engine := newEngine(t, engineConfig())
	for want, err := range map[string]error{
		"already has a type named Spot": Share[Spot](engine),
		"call ShareResource":            errors.Join(ecs.SetResource(engine.World(), Crash{}), Share[Crash](engine)),
		"needs a name":                  Share[[]int](engine),
		".To":                           Share[Pointer](engine),
		"has no function":               OnInput[Spot](engine, nil),
	} {
		if !errors.Is(err, CodeModel) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	run(t, engine)
	newSite(t, Config{}, only(engine)).join("den")
	wantCode(t, Share[Add](engine), CodeModel)

	for _, broken := range []func(*atoll.Engine) error{
		func(*atoll.Engine) error { return nil },
		func(*atoll.Engine) error { return errors.New("private") },
		func(*atoll.Engine) error { panic("private") },
	} {
		_, err := Dial(patient(t), newSite(t, Config{}, Local(engineConfig(), broken)).url+"den", ClientConfig{})
		if wantCode(t, err, CodeUnavailable); strings.Contains(err.Error(), "private") {
			t.Errorf("the client was told %v", err)
		}
	}
}
