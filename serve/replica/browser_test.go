//go:build !race

package replica

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/browsertest"
)

// Everything has each kind of value.
type Everything struct {
	Spot
	Yes     bool
	Small   int8
	Count   int
	Huge    uint64
	Owner   ecs.Entity
	Text    string
	Pair    [2]float64
	Complex complex64
	Scores  map[string]uint16
	Kids    []Everything
}

func TestBrowserClient(t *testing.T) {
	t.Parallel()
	engine := newEngine(t, engineConfig())
	check(t, Presence[Everything](engine))
	check(t, cheering(engine))
	run(t, engine)
	s := newSite(t, Config{Origins: []string{"127.0.0.1:*"}, MessageRate: 10_000}, only(engine))
	signpost := newSite(t, Config{}, sourceFunc(func() (*atoll.Engine, error) { return nil, &Moved{s.url + "den"} }))
	mux := http.NewServeMux()
	mux.Handle("/rooms/", signpost.handler)
	mux.HandleFunc("/later", serveLater)
	mux.HandleFunc("/manual", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, manual) })
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><title>room</title>") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	browser := browsertest.Start(t)
	t.Run("pages", func(t *testing.T) { testPages(t, browser) })
	page := browser.Open(server.URL)
	want := func(expression, want string) {
		t.Helper()
		if got := browsertest.Eval[string](page, "(async () => String("+expression+"))().catch(e => e.code + ': ' + e.message)"); got != want {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
	page.Run(`(async () => {
		window.join = (await import("/rooms/replica.js")).join;
		window.WebSocket = class extends WebSocket { constructor(...a) { super(...a); window.socket = this; } };
		window.room = await join("/rooms/den?id=ann");
		window.self0 = room.self;
		window.sum = () => room.get("Tally", room.self).Sum;
		window.guess = () => room.predict("Tally", "Add", (t, a) => ({ Sum: t.Sum + a.N })).Sum;
	})()`)
	want(`room.get("Member", room.self).ID`, "ann")
	want(`room.get("Member", BigInt(room.self)).ID`, "ann")
	self := ecs.Entity(browsertest.Eval[uint64](page, "room.self"))

	// Values, to Go and back.
	page.Run(`room.submit("Everything", { X: 1.5, Yes: true, Small: -3, Count: -70000, Huge: 2n ** 64n - 1n, Owner: room.self, Text: "\ufeffé😀",
		Pair: [0.1, -2], Complex: [1, 2], Scores: new Map([["bb", 2], ["c", 3], ["a", 1]]), Kids: [{ Text: "kid" }] })`)
	s.view(func(w *ecs.World) error {
		got, _ := ecs.Get[Everything](w, self)
		sent := Everything{Spot{1.5}, true, -3, -70000, math.MaxUint64, self, "\ufeffé😀", [2]float64{0.1, -2}, 1 + 2i,
			map[string]uint16{"a": 1, "bb": 2, "c": 3}, []Everything{{Text: "kid"}}}
		if fmt.Sprint(got) != fmt.Sprint(sent) {
			return fmt.Errorf("got %+v, want %+v", got, sent)
		}
		return nil
	})
	want(`(e => [e.X, e.Yes, e.Small, e.Count + 1, e.Huge, e.Owner === room.self, e.Text, e.Pair, e.Complex, [...e.Scores], e.Kids[0].Text])(room.get("Everything", room.self))`,
		"1.5,true,-3,-69999,18446744073709551615,true,\ufeffé😀,0.1,-2,1,2,a,1,c,3,bb,2,kid")
	want(`room.send("Add", { n: 1 })`, "replica.model: Add.n must be one of the fields N")
	want(`room.send("Add", { N: -1 })`, "replica.model: Add.N must be a number that fits uint32")
	want(`room.send("Status", { Mood: "x".repeat(5000) })`, "replica.limit: a Status of 5002 bytes is past the room's limit of 4096")

	// Resources and events.
	want(`room.getResource("Board")`, "undefined")
	pause(t, engine) // A browser that fell behind would miss events.
	cheer := func(times int) {
		page.Wait(fmt.Sprint("room.tick === ", engine.SafeTick()))
		page.Run(fmt.Sprintf(`room.send("Cheer", { Times: %d })`, times))
		eventually(t, "the input waits", func() bool { return engine.World().Monitor().Waiting() > 0 })
		check(t, errors.Join(engine.Clock().Step(1), engine.Clock().Settle(t.Context())))
		page.Wait(`room.pending === 0`)
	}
	cheer(2)
	want(`[room.getResource("Board").Cheers.get("ann"), room.drain("Heard").map(h => h.Number), room.drain("Heard").length]`, "2,1,2,0")
	cheer(4100)
	want(`(all => [all.length, all[0].Number])(room.drain("Heard"))`, "4096,7")
	want(`room.all("Board")`, "replica.model: Board is among the room's resources, not its components")

	// Prediction, and its correction.
	want(`[room.send("Add", { N: 2 }), sum(), guess()]`, ",0,2")
	s.view(func(w *ecs.World) error { return ecs.Set(w, self, Tally{Sum: 100}) })
	page.Wait(`sum() === 100 && guess() === 102`)
	engine.Clock().Resume()
	page.Wait(`sum() === 102 && guess() === 102`)

	// More inputs than a window, over a connection that breaks.
	page.Run(`for (let i = 0; i < 300; i++) room.send("Add", { N: 1 }); socket.close()`)
	want(`[await room.submit("Add", {}) <= room.tick, sum(), room.self === self0]`, "true,402,true")

	// Interpolation on a clock that the test holds, and a slot that is reused.
	pause(t, engine)
	var spot ecs.Entity
	change := func(x int, change func(*ecs.World) error) {
		s.view(change)
		page.Wait(fmt.Sprintf(`[...room.all("Spot").values()][0]?.X === %d`, x))
	}
	page.Run(`window.now = performance.now(); performance.now = () => now += frozen ? 0 : 300; window.frozen = false`)
	change(10, func(w *ecs.World) (err error) { spot, err = ecs.Spawn(w, Spot{10}); return err })
	check(t, engine.Add(ecs.Each1("jump", func(_ *ecs.Tick, spots ecs.Write[Spot]) { spots[0].X = 20 })))
	change(20, func(*ecs.World) error { return engine.Clock().Step(1) })
	want(`(() => {
		frozen = true;
		const seen = new Set(), start = now;
		for (now -= 1000; now < start + 1000; now++) seen.add([...room.interpolate("Spot").values()][0].X);
		[now, frozen] = [start, false];
		return [...seen].map(Math.round);
	})()`, "10,12,14,16,18,20")
	change(30, func(w *ecs.World) error {
		w.Despawn(spot)
		reused, err := ecs.Spawn(w, Spot{30})
		if reused.Index() != spot.Index() {
			return errors.New("the slot was not reused")
		}
		return err
	})
	want(fmt.Sprintf(`[room.get("Spot", %d), [...room.interpolate("Spot").values()].map(s => s.X)]`, uint64(spot)), ",30")
	engine.Clock().Resume()

	want(`[await room.close(), room.error.code]`, ",replica.closed")
	eventually(t, "the member has left", func() (gone bool) {
		s.view(func(w *ecs.World) error { gone = !w.Alive(self); return nil })
		return gone
	})
	// It skips what a later server adds.
	want(`await join("/later").then(async later => [later.get("Note", later.self).Text, await later.close()])`, "hi,")
	page.Allow("403")
	page.Allow("404")
	want(`await join("/rooms/den?id=banned")`, "replica.refused: you may not join this room")
	want(`await join("/rooms/a.b")`, "replica.unavailable: a room's name is 1 to 64 letters, digits, - and _")

	// A page from another origin is told too, and its cookie is not left out.
	joinAt := func(s *site, path string) string { return fmt.Sprintf("await join(%q)", s.url+path) }
	want(joinAt(s, "den?id=banned"), "replica.refused: you may not join this room")
	want(joinAt(signpost, "den"), "replica.refused: pages from this origin may not join until the server lists it in Config.Origins")
	var asked atomic.Int32
	fickle := newSite(t, Config{Origins: []string{"127.0.0.1:*"}, Authenticate: func(r *http.Request, _ string) (string, error) {
		if asked.Add(1) == 1 {
			return "", errors.New("not this time")
		}
		_, err := r.Cookie("id")
		return "", err
	}}, nil)
	page.Run(`document.cookie = "id=ann"`)
	want(joinAt(fickle, "den"), "replica.unavailable: the connection failed")

	// A page that is loaded again is the same member, and no input is lost or doubled.
	load := func(options string) {
		page.Navigate(server.URL)
		page.Run(`import("/rooms/replica.js").then(async ({ join }) => { window.room = await join("/rooms/den?id=bob", ` + options + `) })`)
	}
	load("{}")
	bob := browsertest.Eval[string](page, "String(room.self)")
	page.Run(`room.submit("Add", { N: 1 }).then(() => {
		for (let i = 0; i < 200; i++) room.send("Add", { N: 2 });
		addEventListener("pagehide", () => room.send("Add", { N: 50 }));
	})`)
	load("{}")
	want(`[await room.submit("Add", {}) > 0, room.self, room.get("Tally", room.self).Sum]`, "true,"+bob+",451")
	load("{ resume: false }")
	want(`room.get("Tally", room.self).Sum`, "0")
	page.Run(`sessionStorage.clear()`)
	load("{}")
	page.Run(`room.submit("Add", { N: 1 }).then(() => addEventListener("pagehide", () => room.close()))`)
	load("{}")
	want(`room.get("Tally", room.self).Sum`, "0")

	type (
		Height struct{ Steps int8 }
		Climb  struct{ Steps int8 }
	)
	tower := newSite(t, Config{}, Local(engineConfig(), func(e *atoll.Engine) error {
		return errors.Join(Share[Height](e), OnInput(e, func(*ecs.Tick, *ecs.World, ecs.Entity, Climb) {}),
			OnJoin(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity) { t.Check(ecs.Set(w, member, Height{1})) }))
	}))
	mux.Handle("/rooms/tower", tower.handler)
	page.Navigate(server.URL + "/manual")
	page.Wait(`window.result`)
	want(`result`, "4,1")
}

// manual has the lines of docs/replica.md.
const manual = `<!doctype html><script type="module">
import { join } from "/rooms/replica.js";

const climb = (height, input) => ({ Steps: height.Steps + input.Steps });
const room = await join("/rooms/tower");
room.send("Climb", { Steps: 3 });
const mine = room.predict("Height", "Climb", climb);
const everyone = room.interpolate("Height");
window.result = [mine.Steps, everyone.size];
</script>`
