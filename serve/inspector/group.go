package inspector

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
)

// marker precedes an engine's name in a path, so the prefix does not matter.
const marker = "-"

// refreshInterval is how long a group may keep an engine that has gone.
const refreshInterval = time.Second

// A Group inspects engines that come and go, such as the rooms of a server. It is
// an [http.Handler], to be mounted at a path that ends in a slash. That lists the
// engines, and "-/NAME/" below it is the [Inspector] of one.
type Group struct {
	engines func() map[string]*atoll.Engine
	config  Config

	mu      sync.Mutex
	viewed  map[string]*Inspector // nil once closed
	due     *time.Timer           // refreshes while any is viewed; nil until one has been
	closing sync.WaitGroup
}

// NewGroup returns a group of the engines that a function lists by name, as a
// replica.Handler's Engines does. Each request calls it, and so does a timer,
// each second, while the group holds an engine. The config is that of every
// engine's inspector, but Title heads the list, and Metrics, Clock and Labels
// must be unset.
func NewGroup(engines func() map[string]*atoll.Engine, config Config) (*Group, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	switch {
	case engines == nil:
		return nil, diagnostics.BadSetting("engines", "must be a function that lists them")
	case config.Metrics != nil || config.Clock != nil || config.Labels:
		return nil, diagnostics.BadSetting("Metrics, Clock and labels", "are for one engine; leave them unset in a group")
	}
	config.Hosts, config.Pipelines = slices.Clone(config.Hosts), slices.Clone(config.Pipelines)
	return &Group{engines: engines, config: config, viewed: map[string]*Inspector{}}, nil
}

// ServeHTTP implements [http.Handler].
func (g *Group) ServeHTTP(w http.ResponseWriter, r *http.Request) { answer(w, r, g.route) }

func (g *Group) route(w http.ResponseWriter, r *http.Request) error {
	if err := g.config.checkHost(r.Host); err != nil {
		return err
	}
	engines, err := g.refresh()
	if err != nil {
		return err
	}
	parts := strings.Split(r.URL.EscapedPath(), "/")
	last := len(parts) - 1
	switch {
	case last >= 2 && parts[last-2] == marker:
		name, _ := url.PathUnescape(parts[last-1]) // EscapedPath is valid.
		in, err := g.inspector(name, engines[name])
		if err != nil {
			return err
		}
		return in.route(w, r)
	case parts[last] != "":
		return servePage(w, r, parts[last])
	case !addSlash(w, r):
		g.serveList(w, slices.Sorted(maps.Keys(engines)))
	}
	return nil
}

// refresh lists the engines, and closes the inspectors of those that have gone.
func (g *Group) refresh() (map[string]*atoll.Engine, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.viewed == nil {
		return nil, errClosed
	}
	engines := g.engines()
	g.keepOnly(engines)
	g.planRefresh()
	return engines, nil
}

func (g *Group) planRefresh() {
	if g.due != nil {
		g.due.Stop()
	}
	if len(g.viewed) > 0 {
		g.due = time.AfterFunc(refreshInterval, func() { _, _ = g.refresh() }) // It fails only once closed.
	}
}

func (g *Group) keepOnly(engines map[string]*atoll.Engine) {
	for name, in := range g.viewed {
		if engines[name] != in.engine {
			delete(g.viewed, name)
			g.closing.Go(func() { _ = in.Close(context.Background()) }) // Only its context fails it.
		}
	}
}

func (g *Group) inspector(name string, engine *atoll.Engine) (*Inspector, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.viewed == nil:
		return nil, errClosed
	case engine == nil:
		return nil, refuse(http.StatusNotFound, "no engine is named %q now", name)
	case g.viewed[name] == nil:
		config := g.config
		config.Title = name
		in, err := New(engine, config)
		if err != nil {
			return nil, err
		}
		g.viewed[name] = in
		g.planRefresh()
	}
	return g.viewed[name], nil
}

const listPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[1]s</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="style.css">
<header><img src="icon.svg" alt="" width="26" height="26"><h1>%[1]s</h1></header>
<main><section>
<div class="head"><h2>Engines</h2><span class="note">%[2]d now</span></div>
<div id="engines">%[3]s</div>
</section></main>
`

func (g *Group) serveList(w http.ResponseWriter, names []string) {
	var links strings.Builder
	for _, name := range names {
		fmt.Fprintf(&links, `<a href="%s/%s/">%s</a> `, marker, html.EscapeString(url.PathEscape(name)), html.EscapeString(name))
	}
	w.Header().Set("Content-Type", contentTypes[".html"])
	_, _ = fmt.Fprintf(w, listPage, html.EscapeString(cmp.Or(g.config.Title, "Atoll")), len(names), &links) // As in servePage.
}

// Close is [Inspector.Close] for all of the group.
func (g *Group) Close(ctx context.Context) error {
	g.mu.Lock()
	g.keepOnly(nil)
	g.viewed = nil
	g.planRefresh()
	g.mu.Unlock()
	return await(ctx, &g.closing)
}
