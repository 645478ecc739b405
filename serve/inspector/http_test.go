package inspector_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/inspector"
	"github.com/atoll/atoll/timing"
)

func TestAnyPrefixServes(t *testing.T) {
	view := inspect(t, newEngine(t, atoll.Config{}, 1), inspector.Config{})
	mux := http.NewServeMux()
	mux.Handle("/debug/atoll/", view)
	mux.Handle("/state/", http.StripPrefix("/state", view))
	mux.Handle("/bare", http.StripPrefix("/bare", view))
	mux.Handle("/bare/", http.StripPrefix("/bare/", view))
	server := httptest.NewServer(mux)
	defer server.Close()
	for _, prefix := range []string{"/debug/atoll", "/state", "/bare"} {
		for suffix, want := range map[string]string{"": "<!doctype", "/": "<!doctype", "/main.js": "import", "/state": `"entities"`} {
			answer, err := server.Client().Get(server.URL + prefix + suffix)
			check(t, err)
			body := must(io.ReadAll(answer.Body))
			answer.Body.Close()
			if !strings.Contains(string(body), want) || suffix == "" && answer.Request.URL.Path != prefix+"/" {
				t.Errorf("%s ended at %s with %.100q", prefix+suffix, answer.Request.URL, body)
			}
			if policy := answer.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("%s has the policy %q", prefix+suffix, policy)
			}
		}
	}
}

func TestControlIsOffByDefault(t *testing.T) {
	engine := newEngine(t, atoll.Config{}, 0)
	view := inspect(t, engine, inspector.Config{})
	for _, order := range []string{"pause", "resume", "step", "pace?scale=2"} {
		view.expect("POST "+order, http.StatusForbidden, "only looks")
	}
	equal(t, "clock", engine.Clock().Status(), timing.Status{Scale: 1})
}

func TestOtherOriginsAndHostsAreRefused(t *testing.T) {
	engine := newEngine(t, atoll.Config{}, 0)
	view := inspect(t, engine, inspector.Config{Control: true, Hosts: []string{"Admin.Internal"}})
	for _, headers := range [][]string{
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"},
		{"Origin", "http://127.0.0.1:8081"},
		{"Origin", "null"},
		{"Host", "rebound.example:8080", "Origin", "http://rebound.example:8080", "Sec-Fetch-Site", "same-origin"},
		{"Host", "localhost.rebound.example"},
		{"Host", "127.0.0.1.rebound.example"},
	} {
		view.expect("POST pause", http.StatusForbidden, "inspector", headers...)
		view.expect("GET state", http.StatusForbidden, "inspector", headers...)
	}
	view.expect("GET pause", http.StatusMethodNotAllowed, "POST")
	equal(t, "paused", engine.Clock().Status().Paused, false)

	view.expect("GET ", http.StatusOK, "<!doctype", "Sec-Fetch-Site", "cross-site") // A link to the page works.
	for _, host := range []string{"localhost:1", "[::1]:8080", "10.0.0.7", "admin.internal.:443"} {
		view.expect("POST pause", http.StatusNoContent, "", "Host", host, "Origin", "http://"+host)
	}
}

func TestPauseStepAndPace(t *testing.T) {
	engine := newEngine(t, atoll.Config{Clock: timing.Config{Fake: new(timing.Fake)}}, 0)
	view := inspect(t, engine, inspector.Config{Control: true})
	view.expect("POST step", http.StatusConflict, "not running")
	run(t, engine)
	view.expect("POST step", http.StatusConflict, "pause it first")
	view.expect("POST pause", http.StatusNoContent, "")
	view.expect("POST step?ticks=3", http.StatusNoContent, "")
	view.expect("POST pace?scale=0.5", http.StatusNoContent, "")
	check(t, engine.Clock().Settle(t.Context()))
	equal(t, "clock", engine.Clock().Status(), timing.Status{Running: true, Paused: true, Scale: 0.5, Steps: 3})
	view.expect("POST pace?scale=max", http.StatusNoContent, "")
	view.expect("POST resume", http.StatusNoContent, "")
	view.stateWhen("ticks run though fake time stands still", func(s state) bool { return s.World.Tick > 100 })
}

func TestBadRequestsAreExplained(t *testing.T) {
	view := inspect(t, newEngine(t, atoll.Config{}, 1), inspector.Config{Control: true})
	for line, phrase := range map[string]string{
		"GET entities?limit=101":     "from 1 to 100",
		"GET entities?from=-1":       "from must be",
		"GET entity?id=7":            "7v2",
		"GET entity?id=0v1x":         "7v2",
		"GET trace?ticks=10001":      "from 1 to 10000",
		"GET profile?seconds=61":     "from 1 to 60",
		"GET diagnostics?level=loud": "not a level",
		"POST step?ticks=0":          "ticks must be",
		"POST pace?scale=NaN":        "must be between",
		"POST pace":                  `or "max"`,
	} {
		view.expect(line, http.StatusBadRequest, phrase)
	}
	view.expect("GET entities?with=inspector_test.Positions", http.StatusNotFound, "Position")
	view.expect("GET positions?component=inspector_test.Position&path=Z", http.StatusNotFound, "X and Y")
	view.expect("GET nothing", http.StatusNotFound, "nothing")
}

func TestRequestsAreLimitedAndCloseEndsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		view := inspect(t, newEngine(t, atoll.Config{}, 0), inspector.Config{})
		answers := make(chan int, 32)
		for range cap(answers) {
			go func() { answers <- view.ask("GET trace?seconds=60").Code }()
		}
		synctest.Wait()
		view.expect("GET state", http.StatusTooManyRequests, "32 requests")
		check(t, view.Close(t.Context()))
		synctest.Wait()
		equal(t, "requests ended", len(answers), cap(answers))
		view.expect("GET state", http.StatusServiceUnavailable, "closed")
	})
}

func TestBadConfigs(t *testing.T) {
	system := newEngine(t, atoll.Config{}, 0).Actors()
	twin := pipeline.New(system, "twin", pipeline.Config{})
	for key, config := range map[string]inspector.Config{
		"Actors":    {},
		"control":   {Actors: system, Control: true},
		"hosts":     {Actors: system, Hosts: []string{"admin.internal:80"}},
		"Pipelines": {Actors: system, Pipelines: []*pipeline.Pipeline{twin, twin}},
	} {
		if _, err := inspector.New(nil, config); !errors.Is(err, diagnostics.CodeBadSetting) || !strings.HasPrefix(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
