//go:build !race

package browsertest

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Page is a window of a [Browser]. All windows count as visible, so each gets
// animation frames.
type Page struct {
	t   testing.TB
	ctx context.Context

	mutex   sync.Mutex
	errors  []string
	allowed []string
}

// Open loads an address in a new window of 1280 by 800 pixels.
func (b *Browser) Open(url string) *Page {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx)
	p := &Page{t: b.t, ctx: ctx}
	var listener sync.WaitGroup
	b.t.Cleanup(func() {
		cancel()
		listener.Wait()
		for _, text := range p.faults() {
			p.t.Errorf("error on the console of %s: %s", url, text)
		}
	})
	console := chromedp.Console(ctx)
	listener.Go(func() {
		for message, err := range console {
			if err == nil && (message.IsException() || message.Type == chromedp.ConsoleError) {
				p.mutex.Lock()
				p.errors = append(p.errors, message.Text+" at "+message.URL)
				p.mutex.Unlock()
			}
		}
	})
	p.Resize(1280, 800)
	p.Navigate(url)
	return p
}

// Allow lets console errors that contain the text pass, earlier ones too.
func (p *Page) Allow(text string) { p.allowed = append(p.allowed, text) }

func (p *Page) faults() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(p.errors), func(fault string) bool {
		return slices.ContainsFunc(p.allowed, func(text string) bool { return strings.Contains(fault, text) })
	})
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Navigate loads an address, and waits for its load event.
func (p *Page) Navigate(url string) {
	p.t.Helper()
	run(p, "load "+url, chromedp.Navigate(url))
}

// Resize sets the size of the viewport, in pixels.
func (p *Page) Resize(width, height int) {
	p.t.Helper()
	run(p, "resize", chromedp.EmulateViewport(int64(width), int64(height)))
}

// PreferScheme sets the user's colour scheme: "light" or "dark".
func (p *Page) PreferScheme(scheme string) {
	p.t.Helper()
	run(p, "set the colour scheme", func(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		return chromedp.Void{}, err
	})
}

// Eval returns the value of a JavaScript expression or of its promise, decoded as JSON.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return run(p, "evaluate "+expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Run is [Eval] for a script whose value does not matter.
func (p *Page) Run(script string) {
	p.t.Helper()
	Eval[chromedp.Void](p, script)
}

// Wait returns once an expression is truthy. One that throws fails the test.
func (p *Page) Wait(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !Eval[bool](p, "Boolean("+condition+")"); {
		if time.Now().After(deadline) {
			p.t.Fatalf("waited %v for %s; the page says:\n%.2000s", patience, condition, Eval[string](p, "document.body.innerText"))
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Click clicks the first element that a CSS selector finds, once it is visible.
func (p *Page) Click(selector string) {
	p.t.Helper()
	run(p, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// ClickAt clicks a point of the viewport.
func (p *Page) ClickAt(x, y float64) {
	p.t.Helper()
	run(p, "click", chromedp.MouseClickXY(x, y))
}

// Type presses and releases the key of each character. Enter is "\r".
func (p *Page) Type(text string) {
	p.t.Helper()
	run(p, "type "+text, chromedp.KeyEvent(text))
}

// Hold presses a key until release is called. The name is that of
// KeyboardEvent.key, such as "w" or "ArrowLeft".
func (p *Page) Hold(name string) (release func()) {
	p.t.Helper()
	for char, key := range kb.Keys {
		if key.Key == name {
			events := kb.Encode(char)
			p.dispatch(events[:len(events)-1])
			return func() { p.dispatch(events[len(events)-1:]) }
		}
	}
	p.t.Fatalf("no key is named %q", name)
	return nil
}

func (p *Page) dispatch(events []*input.DispatchKeyEventParams) {
	p.t.Helper()
	for _, event := range events {
		run(p, "press "+event.Key, func(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
			_, err := chromedp.Call(ctx, input.DispatchKeyEvent, *event)
			return chromedp.Void{}, err
		})
	}
}

// Screenshot writes the viewport to a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	if err := os.WriteFile(path, run(p, "take a screenshot", chromedp.CaptureScreenshot()), 0o644); err != nil {
		p.t.Fatal(err)
	}
}
