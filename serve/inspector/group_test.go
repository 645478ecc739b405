package inspector_test

import (
	"maps"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/serve/inspector"
)

func TestGroupFollowsEnginesThatComeAndGo(t *testing.T) {
	const sly = `"><b>/x`
	engines := map[string]*atoll.Engine{"den": newEngine(t, atoll.Config{}, 1), sly: newEngine(t, atoll.Config{}, 2)}
	group := must(inspector.NewGroup(func() map[string]*atoll.Engine { return maps.Clone(engines) }, inspector.Config{Control: true}))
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
	engines["den"] = newEngine(t, atoll.Config{}, 2)
	view.expect("GET rooms/-/den/entity?id=1v1", http.StatusOK, `"alive":true`)
	delete(engines, "den")
	view.expect("GET rooms/-/den/state", http.StatusNotFound, `no engine is named "den"`)
	check(t, group.Close(t.Context()))
	view.expect("GET rooms/", http.StatusServiceUnavailable, "closed")

	_, err := inspector.NewGroup(nil, inspector.Config{})
	equal(t, "no list is refused", err != nil, true)
}
