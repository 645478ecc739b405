package inspector_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/inspector"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	Position struct{ linalg.Vec2 }
	Velocity struct{ linalg.Vec2 }
	Name     string
	mover    struct {
		ecs.Bundle
		Position
		Velocity
	}
)

func move(name string) ecs.System {
	return ecs.Each2(name, func(_ *ecs.Tick, positions ecs.Write[Position], velocities ecs.Read[Velocity]) {
		for i := range positions {
			positions[i].X += velocities[i].X
		}
	})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute until %s", what)
		}
	}
}

// newEngine has so many movers, the ith at (i, -i).
func newEngine(t *testing.T, config atoll.Config, movers int, systems ...ecs.System) *atoll.Engine {
	t.Helper()
	config.Actors.Logger = new(zerolog.Nop())
	engine := must(atoll.New(config))
	t.Cleanup(func() { check(t, engine.Close(context.Background())) })
	check(t, engine.Add(systems...))
	for i := range movers {
		must(ecs.Spawn(engine.World(), mover{Position: Position{linalg.Vec2{X: float32(i), Y: float32(-i)}}, Velocity: Velocity{linalg.Vec2{X: 1}}}))
	}
	return engine
}

// run has the clock run until the test ends.
func run(t *testing.T, engine *atoll.Engine) {
	t.Helper()
	ended := make(chan error)
	go func() { ended <- engine.Run(t.Context()) }()
	t.Cleanup(func() { check(t, <-ended) })
	eventually(t, "the clock runs", func() bool { return engine.Clock().Status().Running })
}

// rig asks an inspector without a network.
type rig struct {
	*inspector.Inspector
	t       *testing.T
	handler http.Handler
}

func inspect(t *testing.T, engine *atoll.Engine, config inspector.Config) rig {
	t.Helper()
	view := must(inspector.New(engine, config))
	t.Cleanup(func() { check(t, view.Close(context.Background())) })
	return rig{view, t, view}
}

// ask takes a request such as "GET state", and headers as names and values.
func (r rig) ask(line string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, "http://127.0.0.1:8080/"+target, nil)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	answer := httptest.NewRecorder()
	r.handler.ServeHTTP(answer, request)
	return answer
}

func (r rig) expect(line string, status int, phrase string, headers ...string) {
	r.t.Helper()
	if answer := r.ask(line, headers...); answer.Code != status || !strings.Contains(answer.Body.String(), phrase) {
		r.t.Fatalf("%s %q: got %d and %.2000q, want %d and %q", line, headers, answer.Code, answer.Body, status, phrase)
	}
}

func get[T any](r rig, target string) (value T) {
	r.t.Helper()
	answer := r.ask("GET " + target)
	if answer.Code != http.StatusOK {
		r.t.Fatalf("%s: %d %s", target, answer.Code, answer.Body)
	}
	check(r.t, json.Unmarshal(answer.Body.Bytes(), &value))
	return value
}

type state struct {
	World struct {
		Tick            uint64
		Entities        int
		Halted, Waiting bool
		Failure         string
		Plots           []struct{ Component, Path string }
		Metrics         []struct{ Name, Error string }
	}
	Running  []string
	Schedule struct {
		Timed  int
		Stages []struct {
			Systems []struct {
				Name   string
				Shards []float64
			}
		}
	}
	Actors struct {
		Count int
		Shown []struct {
			Name  string
			Links []struct{ Depth int }
		}
	}
}

// stateWhen polls as the page does, since an answer may hold an older survey.
func (r rig) stateWhen(what string, done func(state) bool) (s state) {
	r.t.Helper()
	eventually(r.t, what, func() bool { s = get[state](r, "state"); return done(s) })
	return s
}
