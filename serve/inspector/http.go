package inspector

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed page
var page embed.FS

// policy lets the page load its own files and nothing else. With trusted types,
// a browser refuses to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

type endpoint struct {
	method string
	serve  func(*Inspector, http.ResponseWriter, *http.Request) error
}

// endpoints go by the last part of a path, so the prefix does not matter.
var endpoints = map[string]endpoint{
	"state":       {http.MethodGet, (*Inspector).serveState},
	"positions":   {http.MethodGet, (*Inspector).servePositions},
	"entities":    {http.MethodGet, (*Inspector).serveEntities},
	"entity":      {http.MethodGet, (*Inspector).serveEntity},
	"resources":   {http.MethodGet, (*Inspector).serveResources},
	"diagnostics": {http.MethodGet, (*Inspector).serveDiagnostics},
	"metrics":     {http.MethodGet, (*Inspector).serveMetrics},
	"trace":       {http.MethodGet, (*Inspector).serveTrace},
	"profile":     {http.MethodGet, (*Inspector).serveProfile},
	"pause":       {http.MethodPost, control(pause)},
	"resume":      {http.MethodPost, control(resume)},
	"step":        {http.MethodPost, control(step)},
	"pace":        {http.MethodPost, control(pace)},
}

// refusal is an error with an HTTP status. Any other means "not now".
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status int, format string, values ...any) error {
	return refusal{status, fmt.Sprintf(format, values...)}
}

var (
	errNoWorld = refuse(http.StatusNotFound, "this inspector has no engine")
	errClosed  = errors.New("the inspector is closed")
)

// ServeHTTP implements [http.Handler].
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) { answer(w, r, in.route) }

func answer(w http.ResponseWriter, r *http.Request, route func(http.ResponseWriter, *http.Request) error) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if err := route(w, r); err != nil {
		status := http.StatusServiceUnavailable
		if refused, ok := errors.AsType[refusal](err); ok {
			status = refused.status
		}
		http.Error(w, clip(err.Error(), maxText), status)
	}
}

func (in *Inspector) route(w http.ResponseWriter, r *http.Request) error {
	if err := in.config.checkHost(r.Host); err != nil {
		return err
	}
	_, name := path.Split(r.URL.Path)
	found, ok := endpoints[name]
	if !ok {
		return servePage(w, r, name)
	}
	if r.Method != found.method {
		w.Header().Set("Allow", found.method)
		return refuse(http.StatusMethodNotAllowed, "%s takes %s", name, found.method)
	}
	// Another origin cannot read an answer, but it should not cause work either.
	// The check passes any GET, so it is shown a POST.
	if in.origins.Check(&http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}) != nil {
		return refuse(http.StatusForbidden, "the inspector takes no request from another origin")
	}
	select {
	case in.requests <- struct{}{}:
		defer func() { <-in.requests }()
	default:
		return refuse(http.StatusTooManyRequests, "%d requests are under way; try again", maxRequests)
	}
	if !in.enter() {
		return errClosed
	}
	defer in.working.Done()

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(in.lifetime, cancel)()
	// A client that does not read gives up its place. Not every writer has deadlines.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(maxSeconds*time.Second + maxWait))
	return found.serve(in, w, r.WithContext(ctx))
}

// checkHost stops DNS rebinding, in which a site becomes of the same origin as
// this listener by pointing its own name here.
func (c Config) checkHost(host string) error {
	name := strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
	_, notAddress := netip.ParseAddr(name)
	is := func(known string) bool { return strings.EqualFold(strings.TrimSuffix(known, "."), name) }
	if notAddress == nil || is("localhost") || slices.ContainsFunc(c.Hosts, is) {
		return nil
	}
	return refuse(http.StatusForbidden, "the inspector does not answer as %q; use an IP address, or add the name to its hosts", name)
}

var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

func servePage(w http.ResponseWriter, r *http.Request, name string) error {
	if name == "" {
		if addSlash(w, r) {
			return nil
		}
		name = "index.html"
	}
	content, err := fs.ReadFile(page, "page/"+name)
	if err != nil {
		return refuse(http.StatusNotFound, "the inspector has nothing named %q; its page is at a path that ends in a slash", name)
	}
	// Package mime would ask the system, and some Windows machines call scripts plain text.
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content) // A client that has gone needs no answer.
	return nil
}

// addSlash redirects a request for a page whose path lacks the last slash, which
// StripPrefix may hide. The addresses in a page are relative.
func addSlash(w http.ResponseWriter, r *http.Request) (redirected bool) {
	asked, err := url.ParseRequestURI(r.RequestURI)
	if err != nil || asked.Path == "" || strings.HasSuffix(asked.Path, "/") {
		return false
	}
	w.Header().Set("Location", "./"+path.Base(asked.EscapedPath())+"/")
	w.WriteHeader(http.StatusTemporaryRedirect)
	return true
}

func writeJSON[T any](w http.ResponseWriter, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return refuse(http.StatusInternalServerError, "%v", err)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body) // As in servePage.
	return nil
}

// whole reads a number from the query.
func whole(r *http.Request, key string, fallback, least, most int64) (int64, error) {
	text := r.URL.Query().Get(key)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, refuse(http.StatusBadRequest, "%s must be a whole number from %d to %d, not %q", key, least, most, text)
	}
	return n, nil
}

// clip returns valid UTF-8 of about so many bytes at most.
func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
