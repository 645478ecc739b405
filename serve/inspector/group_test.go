package inspector_test

import (
	"maps"
	"net/http"
	"net/url"
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/serve/inspector"
)

type listing struct {
	mu      sync.Mutex
	engines map[string]*atoll.Engine
}

func (l *listing) all() map[string]*atoll.Engine {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.engines)
}

func (l *listing) set(name string, engine *atoll.Engine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.engines[name] = engine; engine == nil {
		delete(l.engines, name)
	}
}

func TestGroupLetsGoOfAnEngineWithoutARequest(t *testing.T) {
	t.Parallel()
	list := &listing{engines: map[string]*atoll.Engine{"den": must(atoll.New(atoll.Config{}))}}
	group := must(inspector.NewGroup(list.all, inspector.Config{}))
	rig{t: t, handler: group}.expect("GET rooms/-/den/metrics", http.StatusOK, "atoll_")
	engine := weak.Make(list.all()["den"])
	check(t, engine.Value().Close(t.Context()))
	list.set("den", nil)
	eventually(t, "the engine is collected", func() bool {
		time.Sleep(50 * time.Millisecond)
		runtime.GC()
		return engine.Value() == nil
	})
	check(t, group.Close(t.Context()))
}

func TestGroupFollowsEnginesThatComeAndGo(t *testing.T) {
	const sly = `"><b>/x`
	engines := map[string]*atoll.Engine{"den": newEngine(t, atoll.Config{}, 1), sly: newEngine(t, atoll.Config{}, 2)}
	list := &listing{engines: maps.Clone(engines)}
	group := must(inspector.NewGroup(list.all, inspector.Config{Control: true}))
	view := rig{t: t, handler: group}
	view.expect("GET rooms/", http.StatusOK, `<a href="-/%22%3E%3Cb%3E%2Fx/">&#34;&gt;&lt;b&gt;/x</a> <a href="-/den/">den</a>`)
	view.expect("GET rooms/", http.StatusForbidden, "does not answer", "Host", "example.org")
	view.expect("GET rooms/style.css", http.StatusOK, "#engines")
	view.expect("GET rooms/-/den/", http.StatusOK, "main.js")
	view.expect("GET rooms/-/"+url.PathEscape(sly)+"/entity?id=1v1", http.StatusOK, `"alive":true`)
	view.expect("GET rooms/-/den/entity?id=1v1", http.StatusOK, `"alive":false`)
	view.expect("POST rooms/-/den/pause", http.StatusForbidden, "another origin", "Sec-Fetch-Site", "cross-site")
	view.expect("POST rooms/-/den/pause", http.StatusNoContent, "")
	equal(t, "paused", [2]bool{engines["den"].Clock().Status().Paused, engines[sly].Clock().Status().Paused}, [2]bool{true})

	// All that a page polls, at once, while the world runs.
	run(t, engines[sly])
	var polls sync.WaitGroup
	for _, name := range []string{"state", "state", "metrics", "entities", "resources", "diagnostics", "trace?ticks=2"} {
		polls.Go(func() {
			if answer := view.ask("GET rooms/-/" + url.PathEscape(sly) + "/" + name); answer.Code != http.StatusOK {
				t.Errorf("%s: %d %s", name, answer.Code, answer.Body)
			}
		})
	}
	polls.Wait()

	check(t, engines["den"].Close(t.Context()))
	list.set("den", newEngine(t, atoll.Config{}, 2))
	view.expect("GET rooms/-/den/entity?id=1v1", http.StatusOK, `"alive":true`)
	list.set("den", nil)
	view.expect("GET rooms/-/den/state", http.StatusNotFound, `no engine is named "den"`)
	check(t, group.Close(t.Context()))
	view.expect("GET rooms/", http.StatusServiceUnavailable, "closed")

	_, err := inspector.NewGroup(nil, inspector.Config{})
	equal(t, "no list is refused", err != nil, true)
}
