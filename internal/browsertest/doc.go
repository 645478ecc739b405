// Package browsertest drives a headless Chromium from tests, and is for tests
// alone.
//
//	server := httptest.NewServer(handler)
//	t.Cleanup(server.Close) // before Start, so that the browser closes first
//	page := browsertest.Start(t).Open(server.URL)
//	page.Click("#go")
//	page.Wait(`document.title === "done"`)
//
// The browser is the program that ATOLL_CHROMIUM names, or else the first found
// on PATH; tools/install-chromium.sh installs one. It resolves no host but
// localhost and 127.0.0.1. Whatever goes wrong fails the test, and so does an
// error on a page's console, which includes a breach of its content security
// policy and a request that failed. Use everything from the test's goroutine.
//
// The package is empty in a build with -race, which would have to compile
// chromedp's generated code. A file that imports it has the constraint !race.
package browsertest
