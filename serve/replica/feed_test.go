package replica

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

type (
	Board struct{ Cheers map[string]uint32 }
	// A Cheer is an input that causes so many Heard events.
	Cheer struct{ Times uint32 }
	Heard struct{ Number uint32 }
)

func cheering(e *atoll.Engine) error {
	return errors.Join(ShareResource[Board](e), ShareEvent[Heard](e),
		OnInput(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity, cheer Cheer) {
			who, _ := ecs.Get[Member](w, member)
			board, ok := ecs.GetResource[Board](w)
			if !ok {
				board.Cheers = map[string]uint32{}
			}
			for range cheer.Times {
				board.Cheers[who.ID]++
				t.Check(ecs.Push(w, Heard{board.Cheers[who.ID]}))
			}
			t.Check(ecs.SetResource(w, board))
		}))
}

func (p player) cheer(t *testing.T, times uint32) []Heard {
	t.Helper()
	_, err := Submit(patient(t), p.Client, Cheer{times})
	check(t, err)
	return Drain[Heard](p.Client)
}

func TestResourcesAndEventsOutliveARestart(t *testing.T) {
	t.Parallel()
	config := engineConfig()
	config.Clock.Rate, config.Journal.Dir = 20, t.TempDir() // No client falls behind.
	s := newSite(t, Config{}, Local(config, cheering))
	ann := s.join("den?id=ann")
	if board, ok := GetResource[Board](ann.Client); ok {
		t.Errorf("got %v before it was set", board)
	}
	if heard := slices.Concat(ann.cheer(t, 2), ann.cheer(t, 0), ann.cheer(t, 1)); !slices.Equal(heard, []Heard{{1}, {2}, {3}}) {
		t.Errorf("heard %v", heard)
	}
	if engines := s.handler.Engines(); !maps.Equal(engines, map[string]*atoll.Engine{"den": s.den()}) {
		t.Errorf("the handler lists %v", engines)
	}
	check(t, s.handler.Close(patient(t)))

	bob := newSite(t, Config{}, Local(config, cheering)).join("den?id=bob")
	if board, _ := GetResource[Board](bob.Client); board.Cheers["ann"] != 3 || Drain[Heard](bob.Client) != nil {
		t.Errorf("a newcomer has %v, or old events", board)
	}
	if heard := bob.cheer(t, maxEvents+5); len(heard) != maxEvents || heard[0].Number != 6 {
		t.Errorf("kept %d events, from %v", len(heard), heard[0])
	}
	Get[Board](bob.Client, solitary)
	wantCode(t, bob.Err(), CodeModel)
}

func TestEventsOfTicksThatAreNotPublishedComeOnceInOrder(t *testing.T) {
	engine := newEngine(t, engineConfig())
	type emitting struct{ Heard ecs.Emitter[Heard] }
	check(t, errors.Join(cheering(engine), engine.Add(ecs.Once("emit", func(t *ecs.Tick, q *emitting) { q.Heard.Push(Heard{uint32(t.Number)}) }))))
	run(t, engine)
	p := newSite(t, Config{}, only(engine)).join("den")
	pause(t, engine)
	paused := uint32(engine.SafeTick())
	p.await(t, func() bool { return p.Tick() == uint64(paused) })
	Drain[Heard](p.Client)
	check(t, engine.View(t.Context(), func(w *ecs.World) error { // No publish gets a turn between these.
		return errors.Join(w.Step(t.Context(), 0.005), w.Step(t.Context(), 0.005), w.Step(t.Context(), 0.005))
	}))
	p.await(t, func() bool { return p.Tick() > uint64(paused) })
	if heard := Drain[Heard](p.Client); !slices.Equal(heard, []Heard{{paused + 1}, {paused + 2}, {paused + 3}}) {
		t.Errorf("heard %v after tick %d", heard, paused)
	}
}

func TestEventsAreDrainedWithoutAHandler(t *testing.T) {
	engine := newEngine(t, engineConfig())
	check(t, errors.Join(cheering(engine), Seat(engine, "bot")))
	for range 3 {
		check(t, errors.Join(SendAs(engine, "bot", Cheer{1}), engine.Step(t.Context())))
	}
	if log := ecs.Peek[Heard](engine.World()); !slices.Equal(log, []Heard{{3}}) {
		t.Errorf("the log holds %v", log)
	}
}

func TestEventsAreDrainedBeforeEverySystem(t *testing.T) {
	type emitting struct{ Heard ecs.Emitter[Heard] }
	emit := func(t *ecs.Tick, q *emitting) { q.Heard.Push(Heard{uint32(t.Number)}) }
	for _, order := range []string{"share emit read", "emit read share", "emit share read", "emit input read share", "read share early", "read input early share"} {
		engine, err := atoll.New(engineConfig())
		check(t, err)
		var seen []Heard
		steps := map[string]func() error{
			"share": func() error { return ShareEvent[Heard](engine) },
			"input": func() error { return Presence[Status](engine) },
			"emit":  func() error { return engine.Add(ecs.Once("emit", emit)) },
			"early": func() error { return engine.Add(ecs.Once("emit", emit, ecs.Before("read"))) },
			"read": func() error {
				return engine.Add(ecs.Serial("read", func(_ *ecs.Tick, w *ecs.World) { seen = append(seen, ecs.Peek[Heard](w)...) }))
			},
		}
		for step := range strings.FieldsSeq(order) {
			check(t, steps[step]())
		}
		check(t, errors.Join(engine.Step(t.Context()), engine.Step(t.Context()), engine.Close(t.Context())))
		if !slices.Equal(seen, []Heard{{1}, {2}}) {
			t.Errorf("%s: saw %v", order, seen)
		}
	}

	engine := newEngine(t, engineConfig())
	check(t, engine.Add(ecs.Once("emit", emit, ecs.After("later"))))
	wantCode(t, ShareEvent[Heard](engine), CodeModel)
	check(t, engine.Add(ecs.Once("later", emit)))
	check(t, ShareEvent[Heard](engine))
}
