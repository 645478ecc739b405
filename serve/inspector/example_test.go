package inspector_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/inspector"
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
