package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/timing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// service is the whole program on a loopback port, at 8 Hz on fake time.
type service struct {
	*fleet
	t      *testing.T
	url    string
	client *http.Client
	fake   timing.Fake
	cancel context.CancelFunc
	wait   func() error
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startService(t *testing.T) *service { return startServiceIn(t, "") }

func startServiceIn(t *testing.T, journal string) *service {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	s := &service{t: t, url: "http://" + listener.Addr().String()}
	s.client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	s.fleet, err = newFleet(t.Context(), atoll.Config{
		Journal: atoll.JournalConfig{Dir: journal},
		Clock:   timing.Config{Rate: 8, Fake: &s.fake},
		Actors:  actors.Config{Logger: new(zerolog.Nop())},
	})
	check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error, 1)
	go func() { result <- serve(ctx, listener, s.fleet) }()
	s.cancel, s.wait = cancel, sync.OnceValue(func() error { return <-result })
	t.Cleanup(func() { _ = s.wait() })
	check(t, s.fake.AwaitClocks(ctx, 1))
	return s
}

// launch returns the status and the body, or 0 and why there were none.
func (s *service) launch(body string) (int, string) { return s.post("/drones", body) }

func (s *service) post(path, body string) (int, string) {
	response, err := s.client.Post(s.url+path, "application/json", strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func get[T any](s *service, path string) (value T) {
	s.t.Helper()
	response, err := s.client.Get(s.url + path)
	check(s.t, err)
	defer response.Body.Close()
	check(s.t, json.NewDecoder(response.Body).Decode(&value))
	return value
}

func TestDronesFlyAndTheFenceSeesThem(t *testing.T) {
	s := startService(t)
	for _, body := range []string{`{"name": "kite", "vx": 40, "vy": 30}`, `{"name": "<moth>", "vy": -1}`} {
		if status, text := s.launch(body); status != http.StatusAccepted {
			t.Fatal(status, text)
		}
	}
	check(t, s.fake.Advance(t.Context(), 2*time.Second))
	if got, want := get[[]Sighting](s, "/drones"), []Sighting{{"kite", 80, 60}, {"<moth>", 0, -2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := get[Report](s, "/fence"); got != (Report{}) {
		t.Errorf("with a drone on the fence: %+v", got)
	}
	check(t, s.fake.Advance(t.Context(), time.Second))
	if got := get[Report](s, "/fence"); got != (Report{Outside: 1, Alarms: 1}) {
		t.Errorf("with a drone past the fence: %+v", got)
	}
	s.cancel()
	check(t, s.wait())
}

func TestAnAcknowledgedLaunchSurvivesACrash(t *testing.T) {
	dir, image := t.TempDir(), t.TempDir()
	s := startServiceIn(t, dir)
	answer := make(chan string)
	go func() {
		_, text := s.post("/drones?wait", `{"name": "kite", "vx": 80}`)
		answer <- text
	}()
	for s.engine.World().Monitor().Waiting() == 0 {
		time.Sleep(time.Millisecond)
	}
	check(t, s.fake.Advance(t.Context(), 2*time.Second))
	if text := <-answer; text != `{"tick":1}`+"\n" {
		t.Fatal(text)
	}
	check(t, s.engine.AwaitSafe(t.Context(), 16))
	check(t, os.CopyFS(image, os.DirFS(dir)))
	s.cancel()
	check(t, s.wait())

	for _, journal := range []string{image, dir} { // from the log, and from the last snapshot
		s = startServiceIn(t, journal)
		drones, report := get[[]Sighting](s, "/drones"), get[Report](s, "/fence")
		if !slices.Equal(drones, []Sighting{{"kite", 160, 0}}) || report != (Report{Outside: 1, Alarms: 1}) {
			t.Errorf("came back with %v and %+v", drones, report)
		}
	}
}

func TestBadLaunchesAreRefused(t *testing.T) {
	s := startService(t)
	for body, cause := range map[string]string{
		`kite`:                        "invalid character",
		`{"vx": 1}`:                   "name is missing",
		`{"name": "a", "vz": 1}`:      `"vz"`,
		`{"name": "a", "vx": 1e308}`:  "speed",
		`{"name": "a"} {"name": "b"}`: "one drone",
		`{"name": "` + strings.Repeat("a", maxBodyBytes) + `"}`: "too large",
	} {
		if status, text := s.launch(body); status != http.StatusBadRequest || !strings.Contains(text, cause) {
			t.Errorf("%.30s: got %d %s", body, status, text)
		}
	}
	s.launches.Store(maxDrones)
	if status, text := s.launch(`{"name": "a"}`); status != http.StatusConflict {
		t.Errorf("into a full fleet: got %d %s", status, text)
	}
	check(t, s.fake.Advance(t.Context(), time.Second))
	if drones := get[[]Sighting](s, "/drones"); len(drones) != 0 {
		t.Errorf("launched %v", drones)
	}
}

// Time stands still, so only the shutdown can apply the launches.
func TestShutdownLosesNoAcceptedLaunch(t *testing.T) {
	s := startService(t)
	var flying int
	check(t, s.engine.Add(ecs.Serial("count", func(_ *ecs.Tick, w *ecs.World) { flying = w.Len() })))

	var accepted atomic.Int64
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 100 {
				if status, _ := s.launch(`{"name": "kite"}`); status != http.StatusAccepted {
					return
				}
				if accepted.Add(1) == 50 {
					s.cancel()
				}
			}
		})
	}
	clients.Wait()
	s.cancel()
	check(t, s.wait())
	if flying < 50 || flying != int(accepted.Load()) {
		t.Errorf("accepted %d launches, and %d drones flew", accepted.Load(), flying)
	}
}

func TestFailedTickEndsTheServiceWithItsCause(t *testing.T) {
	s := startService(t)
	check(t, s.engine.Add(ecs.Serial("crash", func(*ecs.Tick, *ecs.World) { panic("boom") })))
	check(t, s.fake.Advance(t.Context(), time.Second))
	if err := s.wait(); !errors.Is(err, diagnostics.CodePanic) {
		t.Errorf("got %v", err)
	}
}
