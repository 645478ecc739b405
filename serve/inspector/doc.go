// Package inspector shows a running engine on a web page: its schedule with the
// time per system and shard, its entities and their positions, actors, links,
// pipelines, and diagnostics as trees of causes. It also serves Prometheus
// metrics, a trace for Perfetto and a CPU profile labelled by system.
//
//	view, err := inspector.New(engine, inspector.Config{})
//	defer view.Close(ctx)
//	mux.Handle("/debug/atoll/", view)
//
// A [Group] does the same for engines that come and go, such as rooms.
//
// An inspector has no goroutine and times no tick until somebody asks, and
// looking does not change a world. It shows every component and has no login:
// serve it on loopback, or behind the service's own authentication.
//
// Any goroutine may call the methods of either.
package inspector
