//go:build !race

package replica

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/browsertest"
)

// lobby is a page that joins when it is told to. enter adds n, and gives the sum:
// a member who has resumed goes on from the last.
const lobby = `<!doctype html><link rel=icon href="data:,"><script type="module">
import { join } from "/rooms/replica.js";
window.add = async n => (await room.submit("Add", { N: n }), room.get("Tally", room.self).Sum);
window.enter = async (path, n, options) => (window.room = await join("/rooms/" + path, { timeoutMs: 60000, ...options }), add(n));
</script>`

// A tab is a page of a site whose rooms may be chosen by query, and may be down.
type tab struct {
	*browsertest.Page
	*site
	address string
	down    atomic.Bool
}

func newTab(t *testing.T, browser *browsertest.Browser) *tab {
	tab := &tab{site: newSite(t, Config{Timeout: time.Hour, Grace: time.Hour}, nil)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.HasPrefix(r.URL.Path, "/rooms/"):
			fmt.Fprint(w, lobby)
		case tab.down.Load():
			http.Error(w, "busy", http.StatusServiceUnavailable)
		default:
			r = r.Clone(r.Context())
			r.URL.Path = cmp.Or(r.URL.Query().Get("room"), r.URL.Path)
			tab.handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	tab.address, tab.Page = server.URL, browser.For(t).Open(server.URL)
	tab.Allow("WebSocket connection")
	tab.join("den?id=keeper")
	return tab
}

func (tab *tab) want(expression, want string) {
	tab.t.Helper()
	if got := browsertest.Eval[string](tab.Page, "(async () => String("+expression+"))().catch(e => e.code ?? e.message)"); got != want {
		tab.t.Errorf("%s: got %q, want %q", expression, got, want)
	}
}

func (tab *tab) reload() { tab.Navigate(tab.address) }

// awaitMembers counts those besides the keeper.
func (tab *tab) awaitMembers(here, away int) {
	tab.t.Helper()
	eventually(tab.t, fmt.Sprint(here, " are here and ", away, " away"), func() bool {
		counts := map[bool]int{true: -1}
		tab.view(func(w *ecs.World) error {
			for _, member := range ecs.EntitiesWith[Member](w) {
				counts[member.Here]++
			}
			return nil
		})
		return counts[true] == here && counts[false] == away
	})
}

// The events of a page that the browser keeps. A real one is kept only by chance.
const (
	hide = `dispatchEvent(new PageTransitionEvent("pagehide", { persisted: true })); document.dispatchEvent(new Event("freeze"));`
	show = `dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));`
)

func testPages(t *testing.T, browser *browsertest.Browser) {
	tab := newTab(t, browser)
	tab.Allow("503")
	tab.Allow("403")
	tab.want(`await enter("den?pass=1", 1)`, "1")

	// A session outlasts joins that fail, and a change of query.
	tab.reload()
	tab.down.Store(true)
	tab.want(`await enter("den?pass=2", 1)`, "replica.unavailable")
	tab.down.Store(false)
	tab.want(`await enter("den?id=banned", 1)`, "replica.refused")
	tab.want(`await enter("den?pass=3", 1)`, "2")

	// It also outlasts a visit to a room that the query chooses, which gets none of its inputs.
	tab.Run(`addEventListener("pagehide", () => room.send("Add", { N: 10 }))`)
	tab.reload()
	tab.want(`await enter("den?room=hall", 5)`, "5")
	tab.reload()
	tab.want(`await enter("den?pass=3", 1)`, "13")

	// A page that is kept hangs up, and goes on from where the next one stopped.
	tab.Run(`window.last = room.submit("Add", { N: 1 });` + hide)
	tab.awaitMembers(0, 1)
	tab.Run(show)
	tab.want(`[await last > 0, await add(1)]`, "true,15")
	tab.Run(hide + `window.frame = document.body.appendChild(document.createElement("iframe")); frame.src = "/next"`)
	tab.Wait(`frame.contentWindow.enter`)
	tab.want(`await frame.contentWindow.enter("den?pass=3", 100)`, "115")
	tab.Run(show + `window.last = add(1); frame.remove()`) // Chromium shows the one before it hides the other.
	tab.want(`await last`, "116")
	tab.awaitMembers(1, 0)

	// A copy of the tab is a new member.
	tab.reload()
	tab.Run(`window.copy = { ...sessionStorage }`)
	tab.want(`await enter("den?pass=3", 1)`, "117")
	tab.Run(`window.first = room; void Object.assign(sessionStorage, copy)`)
	tab.want(`[await enter("den?pass=3", 1), await first.submit("Add", {}) > 0, await room.close()]`, "1,true,")
	tab.awaitMembers(1, 0)
	// If it cannot know that it is one, the first stops, and neither takes the other's receipts.
	tab.Run(`localStorage.clear(); void Object.assign(sessionStorage, copy)`)
	tab.want(`await enter("den?pass=3", 1)`, "1")
	tab.Wait(`first.error?.code === "replica.refused"`)
	tab.Run(`room.close()`)
	tab.awaitMembers(0, 1)

	// A page leaves although an input is unacknowledged, whichever listener is first.
	const leave = `addEventListener("pagehide", () => { room.send("Add", {}); room.close() }, { once: true });`
	for _, script := range []string{`enter("den", 1).then(() => {` + leave + `})`, leave + `enter("den", 1, { resume: false })`} {
		for _, goAway := range []func(){func() {}, func() { tab.Run(hide) }} {
			tab.reload()
			tab.Run(`sessionStorage.clear();` + script)
			tab.awaitMembers(1, 1)
			goAway()
			tab.reload()
			tab.awaitMembers(0, 1)
		}
	}
}
