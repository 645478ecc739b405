//go:build !race

package inspector_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/browsertest"
	"github.com/atoll/atoll/serve/inspector"
)

const markup = `<script>window.ran=1</script><img src=x>`

// serve mounts a handler under a prefix, and returns the address of the page.
func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/debug/atoll/", handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/debug/atoll/"
}

func says(selector, text string) string {
	return fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text)
}

func TestPage(t *testing.T) {
	browser := browsertest.Start(t)
	t.Run("keeps names as text and controls the clock", func(t *testing.T) { namesAndControls(t, browser.For(t)) })
	t.Run("shows the causal chain of a halt", func(t *testing.T) { chainOfAHalt(t, browser.For(t)) })
	t.Run("of another origin cannot pause", func(t *testing.T) { otherOrigin(t, browser.For(t)) })
}

func namesAndControls(t *testing.T, browser *browsertest.Browser) {
	engine := newEngine(t, sharded, 40, move(markup))
	check(t, ecs.Declare(engine.World(), ecs.Component[Name]{Name: markup}))
	check(t, ecs.Set(engine.World(), 1<<32|20, Name(markup)))
	clog(t, engine.Actors(), markup, 3)
	p := pipeline.New(engine.Actors(), markup, pipeline.Config{})
	pipeline.To(pipeline.FromSeq(p, "read", slices.Values([]int{1})), markup, func(context.Context, int) error { return errors.New(markup) })
	check(t, p.Run(t.Context()))
	address := serve(t, inspect(t, engine, inspector.Config{
		Title: markup, Control: true, Pipelines: []*pipeline.Pipeline{p},
		Metrics: func(context.Context) (map[string]float64, error) { return map[string]float64{markup: 1}, nil },
	}))
	run(t, engine)
	page := browser.Open(address)
	page.Resize(1280, 2000)

	page.Wait(says("#plot-note", "40 entities") + " && " + says("#timeline", "shard 2") + " && " + says("#entities", "14v1"))
	page.Click("#next")
	page.Click(`[data-entity="20v1"] button`)
	for _, selector := range []string{"h1", "#tiles", "#schedule", "#pipelines h2", "#pipelines .graph", "#causes", "#actors", "#with", "#entities", "#detail h3", "#detail dd"} {
		page.Wait(says(selector, markup))
	}
	equal(t, "markup ran or was parsed", browsertest.Eval[bool](page, `"ran" in window || document.querySelector("main img, body script") != null`), false)

	page.Click("#pause")
	page.Wait(says("#status", "paused"))
	check(t, engine.Clock().Settle(t.Context()))
	paused := engine.Clock().Status().Steps
	page.Click("#step")
	page.Type(".")
	page.Wait(`document.querySelector(".figure").textContent.replaceAll(",", "") === "` + strconv.FormatUint(paused+2, 10) + `"`)

	page.Resize(360, 700)
	page.Wait("document.documentElement.scrollWidth <= innerWidth")
}

func chainOfAHalt(t *testing.T, browser *browsertest.Browser) {
	engine := newEngine(t, atoll.Config{}, 1, ecs.Each1("burn", func(t *ecs.Tick, _ ecs.Read[Position]) { panic(io.ErrUnexpectedEOF) }))
	equal(t, "the tick fails", engine.Step(t.Context()) != nil, true)
	page := browser.Open(serve(t, inspect(t, engine, inspector.Config{})))
	page.Wait(says("#status", "halted") + " && " + says("#schedule", "burn"))
	chain := "#causes > ul > li"
	for _, message := range []string{"unexpected EOF", "panic", `system "burn" in range 0`, "tick 1 failed"} {
		page.Wait(says(chain+" > .record .message", message))
		chain += " > ul > li"
	}
	page.Click("#causes summary")
	page.Wait(says("#causes details[open] pre", "page_test.go"))
	equal(t, "controls are shown", browsertest.Eval[bool](page, `document.querySelector("#pause").checkVisibility()`), false)
}

func otherOrigin(t *testing.T, browser *browsertest.Browser) {
	engine := newEngine(t, atoll.Config{}, 0)
	address := serve(t, inspect(t, engine, inspector.Config{Control: true}))
	page := browser.Open(serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><link rel=icon href="data:,"><form method=post action="`+address+`pause"><button>go</button></form>`)
	})))
	page.Allow("Failed to load resource")
	page.Allow("Content Security Policy") // The browser styles a page of plain text.
	page.Run(`document.forms[0].submit()`)
	page.Wait(says("body", "no request from another origin"))
	equal(t, "paused", engine.Clock().Status().Paused, false)
}
