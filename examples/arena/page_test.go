//go:build !race

package main

import (
	"flag"
	"fmt"
	"net"
	"net/url"
	"testing"

	"github.com/atoll/atoll/internal/browsertest"
)

var screenshot = flag.String("screenshot", "", "play for a while, and save a picture to this `file`")

func play(browser *browsertest.Browser, address, name string) *browsertest.Page {
	page := browser.Open(address + "/?name=" + url.QueryEscape(name))
	page.Run(`import("/arena.js").then(({ room }) => {
		window.room = room;
		window.named = name => [...room.all("Profile")].find(([, profile]) => profile.Name === name)?.[0];
		window.x = name => room.interpolate("Position").get(named(name)).X;
	})`)
	return page
}

// seesMove holds a key in one page until another has seen that player move.
func seesMove(watcher, mover *browsertest.Page, name string) {
	watcher.Wait(fmt.Sprintf("named(%q)", name))
	from := browsertest.Eval[float64](watcher, fmt.Sprintf("x(%q)", name))
	key := "ArrowRight"
	if from > 600 {
		key = "ArrowLeft"
	}
	defer mover.Hold(key)()
	watcher.Wait(fmt.Sprintf("Math.abs(x(%q) - %v) > 30", name, from))
}

func TestTwoPlayers(t *testing.T) {
	const (
		sly = "<script>x=0//"
		// Without a GPU, painting would take all the time there is.
		slowPaint = `window.requestAnimationFrame = paint => setTimeout(() => paint(performance.now()), 500)`
	)
	address, door := start(t, 0)
	browser := browsertest.Start(t)
	ann := play(browser, address, "Ann")
	ann.Run(slowPaint)
	annsConns := map[any]bool{}
	door.conns.Range(func(conn, _ any) bool { annsConns[conn] = true; return true })
	bob := play(browser, address, sly)
	bob.Run(slowPaint)

	seesMove(ann, bob, sly)
	seesMove(bob, ann, "Ann")
	ann.Wait(fmt.Sprintf(`[...document.querySelectorAll("#board span")].some(span => span.textContent === %q)`, sly))
	if scripts := browsertest.Eval[int](ann, "document.scripts.length"); scripts != 1 {
		t.Errorf("the page has %d scripts", scripts)
	}

	self := browsertest.Eval[uint64](ann, "room.self")
	ann.Allow("WebSocket connection")
	ann.Allow("net::ERR_")
	door.shut.Store(true)
	for conn := range annsConns {
		conn.(net.Conn).Close()
	}
	ann.Wait(`document.getElementById("status").textContent === "reconnecting…"`)
	bob.Wait(`document.querySelector("#board .away span")?.textContent === "Ann"`)
	door.shut.Store(false)
	ann.Wait("room.connected")
	bob.Wait(`!document.querySelector("#board .away")`)
	if now := browsertest.Eval[uint64](ann, "room.self"); now != self {
		t.Errorf("entity %d came back as %d", self, now)
	}
	seesMove(bob, ann, "Ann")
}

func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("needs -screenshot")
	}
	address, _ := start(t, 8)
	page := play(browsertest.Start(t), address, "You")
	page.Resize(1280, 720)
	page.Run(`setInterval(() => {
		const at = room.get("Position", room.self), far = food => Math.hypot(food.X - at.X, food.Y - at.Y) + Math.hypot(food.X - 600, food.Y - 400) / 2;
		const [to] = [...room.all("Pellet").values()].sort((a, b) => far(a) - far(b)), scale = 100 / Math.hypot(to.X - at.X, to.Y - at.Y);
		room.send("Move", { X: Math.round((to.X - at.X) * scale), Y: Math.round((to.Y - at.Y) * scale) });
	}, 50)`)
	page.Wait(`room.tick > 240 && room.all("Gem").size > 0`)
	page.Screenshot(*screenshot)
}
