// Arena is a small multiplayer game in a browser, and a load tool for it.
//
//	go run ./examples/arena
//	go run ./examples/arena -load ws://127.0.0.1:8080/rooms/ -rooms 100 -bots 10
//
// The first serves the game, with some bots in the room "lagoon". The second
// fills rooms of a server with bots for a while, and says how it holds up.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/examples/arena/game"
	"github.com/atoll/atoll/serve/replica"
	"github.com/atoll/atoll/timing"
)

const (
	maxPlayers      = 50 // in a room
	shutdownTimeout = 10 * time.Second
)

//go:embed page
var files embed.FS

func main() {
	var l load
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	flag.IntVar(&l.bots, "bots", 6, "the bots in the first room; with -load, in each")
	flag.StringVar(&l.url, "load", "", "serve nothing, and send bots to the rooms under this `URL`")
	flag.IntVar(&l.rooms, "rooms", 10, "with -load, the rooms to fill")
	flag.IntVar(&l.moves, "moves", game.Rate, "with -load, the moves of a bot in a second")
	flag.DurationVar(&l.duration, "for", 30*time.Second, "with -load, how long to play")
	flag.Parse()
	if err := run(*address, l); err != nil {
		log.Fatal(err)
	}
}

func run(address string, l load) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if l.url != "" {
		return l.run(ctx, os.Stdout)
	}
	if l.bots < 0 || l.bots >= maxPlayers {
		return fmt.Errorf("-bots must be from 0 to %d", maxPlayers-1)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	log.Printf("play at http://%s", listener.Addr())
	return serve(ctx, listener, l.bots)
}

// serve runs until ctx ends or the listener fails.
func serve(ctx context.Context, listener net.Listener, bots int) error {
	page, err := fs.Sub(files, "page")
	if err != nil {
		return err
	}
	rooms, err := replica.NewHandler(
		replica.Config{Authenticate: replica.Anyone, MaxMembers: maxPlayers},
		replica.Local(atoll.Config{Clock: timing.Config{Rate: game.Rate}}, game.Setup),
	)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /rooms/", rooms)
	mux.Handle("GET /", http.FileServerFS(page))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	lagoon := "ws://" + listener.Addr().String() + "/rooms/lagoon"
	swarm, err := game.Dial(ctx, game.SwarmConfig{URLs: []string{lagoon}, Bots: bots, Moves: game.Rate})
	if err == nil {
		select {
		case <-ctx.Done():
		case err = <-failed:
		}
	}
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if swarm != nil {
		err = errors.Join(err, swarm.Close(deadline))
	}
	return errors.Join(err, server.Shutdown(deadline), rooms.Close(deadline))
}
