//go:build !race

package browsertest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds each call. It is long, as it only has to end a test that has failed.
const patience = time.Minute

// programs are the names that tools/install-chromium.sh looks for too.
var programs = []string{"chromium", "chromium-browser", "google-chrome", "chrome"}

// Browser is a Chromium with an empty profile.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Start starts a browser that closes with the test. It skips the test on a
// machine that has none, unless the variable CI is "true".
func Start(t testing.TB) *Browser {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(find(t)),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to run as root in its sandbox.
	})
	// The test's context ends before its cleanups, which still need the browser.
	ctx, free := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(free)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	return &Browser{t, ctx}
}

// For lends the browser to a subtest, whose pages fail it and close with it.
// Starting a browser takes longer than most tests.
func (b *Browser) For(t testing.TB) *Browser { return &Browser{t, b.ctx} }

func find(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("ATOLL_CHROMIUM"); path != "" {
		return path
	}
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "found no Chromium: run tools/install-chromium.sh, or set ATOLL_CHROMIUM"
	if os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}
