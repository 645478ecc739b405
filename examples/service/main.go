// Service is an ordinary net/http server with an Atoll engine inside. It flies
// drones in straight lines, and a custom system actor watches a fence around
// their base.
//
//	go run ./examples/service
//	curl -d '{"name": "kite", "vx": 40, "vy": 30}' localhost:8080/drones
//	curl localhost:8080/drones
//	curl localhost:8080/fence
//
// The three handlers show the three ways in: an input, a view of the world, and
// a question to an actor. ATOLL_* variables set up the engine, as in
// ATOLL_CLOCK_RATE=20. Ctrl-C shuts it down without losing an accepted launch.
//
// With ATOLL_JOURNAL_DIR=fleet the drones are still there at the next start. A
// launch posted to /drones?wait is answered once even kill -9 cannot lose it.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll"
)

const (
	requestTimeout  = 5 * time.Second
	shutdownTimeout = 10 * time.Second
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	flag.Parse()
	if err := run(*address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	config, err := atoll.LoadConfig("")
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	log.Printf("serving on http://%s", listener.Addr())

	fleet, err := newFleet(ctx, config)
	if err != nil {
		return err
	}
	return serve(ctx, listener, fleet)
}

// serve runs the server and the engine until ctx ends or one of them fails.
// The server stops first, so that the engine is there for its last requests.
func serve(ctx context.Context, listener net.Listener, fleet *fleet) error {
	server := &http.Server{
		Handler:     http.TimeoutHandler(fleet.routes(), requestTimeout, "timed out\n"),
		ReadTimeout: requestTimeout,
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return unless(http.ErrServerClosed, server.Serve(listener))
	})
	group.Go(func() error {
		return unless(atoll.CodeClosed, fleet.engine.Run(context.WithoutCancel(ctx)))
	})

	<-ctx.Done()
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	return errors.Join(server.Shutdown(deadline), fleet.engine.Close(deadline), group.Wait())
}

func unless(expected, err error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
