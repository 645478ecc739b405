//go:build !race

package browsertest

import (
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

const recorder = `<!doctype html><link rel=icon href="data:,"><button>go</button><script>
const seen = [];
for (const type of ["click", "keydown", "keyup"])
	addEventListener(type, e => e.isTrusted && seen.push(type + " " + (e.key ?? e.target.tagName)));
</script>`

func TestPage(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, recorder) }))
	t.Cleanup(server.Close)
	browser := Start(t)
	page, other := browser.Open(server.URL), browser.Open(server.URL)

	page.Click("button")
	release := page.Hold("ArrowLeft")
	page.Type("w")
	release()
	page.Wait("seen.length === 5")
	want := []string{"click BUTTON", "keydown ArrowLeft", "keydown w", "keyup w", "keyup ArrowLeft"}
	if got := Eval[[]string](page, "new Promise(done => requestAnimationFrame(() => done(seen)))"); !slices.Equal(got, want) {
		t.Errorf("the page saw %q, want %q", got, want)
	}
	if got := Eval[int](other, "seen.length"); got != 0 {
		t.Errorf("the other page saw %d events", got)
	}

	path := filepath.Join(t.TempDir(), "page.png")
	page.Resize(300, 200)
	page.Screenshot(path)
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if size, err := png.DecodeConfig(file); err != nil || size.Width != 300 || size.Height != 200 {
		t.Errorf("the screenshot is %+v, %v", size, err)
	}

	page.Run(`console.error("on purpose"); setTimeout(() => { throw new Error("on purpose") })`)
	for deadline := time.Now().Add(patience); len(page.faults()) < 2; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("of two errors, noticed %q", page.faults())
		}
	}
	page.Allow("on purpose")
}
