package inspector_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/inspector"
	"github.com/atoll/atoll/serve/replica"
)

func Example() {
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{Name: "fleet"})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)
	type Fuel float64
	if _, err := ecs.Spawn(engine.World(), Fuel(0.75)); err != nil {
		log.Fatal(err)
	}

	view, err := inspector.New(engine, inspector.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer view.Close(ctx)
	mux := http.NewServeMux()
	mux.Handle("/debug/atoll/", view) // The page is at this path.

	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost/debug/atoll/entity?id=0v1", nil))
	fmt.Println(answer.Body)
	// Output: {"id":"0v1","alive":true,"components":[{"name":"inspector_test.Fuel","leaves":[{"path":"","text":"0.75"}]}]}
}

func ExampleNewGroup() {
	ctx := context.Background()
	type Cursor struct{ X, Y float32 }
	rooms, err := replica.NewHandler(replica.Config{Authenticate: replica.Anyone}, replica.Local(atoll.Config{}, replica.Presence[Cursor]))
	if err != nil {
		log.Fatal(err)
	}
	defer rooms.Close(ctx)
	mux := http.NewServeMux()
	mux.Handle("/rooms/", rooms)

	group, err := inspector.NewGroup(rooms.Engines, inspector.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer group.Close(ctx)
	mux.Handle("/debug/rooms/", group)

	server := httptest.NewServer(mux)
	defer server.Close()
	client, err := replica.Dial(ctx, server.URL+"/rooms/lobby", replica.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close(ctx)
	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost/debug/rooms/-/lobby/entity?id=0v1", nil))
	fmt.Println(strings.Contains(answer.Body.String(), "replica.Member"))
	// Output: true
}
