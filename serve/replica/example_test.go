package replica_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica"
)

type (
	Height struct{ Steps int32 }
	Climb  struct{ Steps int8 }
	Record struct{ Steps int32 }
	Beaten struct{ By ecs.Entity }
)

func climb(h Height, c Climb) Height { return Height{h.Steps + int32(c.Steps)} }

func stairs(e *atoll.Engine) error {
	return errors.Join(
		replica.Share[Height](e),
		replica.OnJoin(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity) {
			t.Check(ecs.Set(w, member, Height{}))
		}),
		replica.OnInput(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity, c Climb) {
			h, _ := ecs.Get[Height](w, member)
			t.Check(ecs.Set(w, member, climb(h, c)))
		}),
	)
}

// records keeps a resource for a score board, and tells of each change by an event.
func records(e *atoll.Engine) error {
	return errors.Join(
		stairs(e),
		replica.ShareResource[Record](e),
		replica.ShareEvent[Beaten](e),
		e.Add(ecs.Serial("judge", func(t *ecs.Tick, w *ecs.World) {
			for member, h := range ecs.EntitiesWith[Height](w) {
				if record, _ := ecs.GetResource[Record](w); h.Steps > record.Steps {
					t.Check(ecs.SetResource(w, Record(h)))
					t.Check(ecs.Push(w, Beaten{By: member}))
				}
			}
		})),
	)
}

func ExampleShareEvent() {
	ctx := context.Background()
	rooms, err := replica.NewHandler(replica.Config{Authenticate: replica.Anyone}, replica.Local(atoll.Config{}, records))
	if err != nil {
		log.Fatal(err)
	}
	defer rooms.Close(ctx)
	server := httptest.NewServer(rooms)
	defer server.Close()
	client, err := replica.Dial(ctx, server.URL+"/tower", replica.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close(ctx)

	if _, err := replica.Submit(ctx, client, Climb{7}); err != nil {
		log.Fatal(err)
	}
	record, _ := replica.GetResource[Record](client)
	for _, beaten := range replica.Drain[Beaten](client) {
		fmt.Println("record:", record.Steps, "mine:", beaten.By == client.Self())
	}
	// Output: record: 7 mine: true
}

func Example() {
	ctx := context.Background()
	rooms, err := replica.NewHandler(replica.Config{Authenticate: replica.Anyone}, replica.Local(atoll.Config{}, stairs))
	if err != nil {
		log.Fatal(err)
	}
	defer rooms.Close(ctx)
	mux := http.NewServeMux()
	mux.Handle("/rooms/", rooms)
	server := httptest.NewServer(mux)
	defer server.Close()

	client, err := replica.Dial(ctx, server.URL+"/rooms/tower", replica.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close(ctx)

	if err := replica.Send(client, Climb{3}); err != nil {
		log.Fatal(err)
	}
	predicted, _ := replica.Predict(client, climb)
	fmt.Println("at once:", predicted.Steps)

	if _, err := replica.Submit(ctx, client, Climb{2}); err != nil {
		log.Fatal(err)
	}
	height, _ := replica.Get[Height](client, client.Self())
	fmt.Println("acknowledged:", height.Steps)
	// Output:
	// at once: 3
	// acknowledged: 5
}
