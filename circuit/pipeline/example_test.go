package pipeline_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit/graphfile"
	"github.com/atoll/atoll/circuit/pipeline"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type Order struct {
	Customer string
	Items    int
	Cents    int
	Time     time.Time
}

func parse(line pipeline.Line) (o Order, err error) {
	_, err = fmt.Sscan(line.Text, &o.Customer, &o.Items)
	return o, err
}

func lookUpPrice(_ context.Context, o Order) (Order, error) {
	o.Cents = 250 * o.Items
	return o, nil
}

func encode(buffer []byte, o Order) ([]byte, error) {
	return fmt.Appendln(buffer, o.Customer, o.Cents), nil
}

func Example() {
	ctx, input := context.Background(), strings.NewReader("north 2\nsouth 1\n")
	system, err := actors.NewSystem(actors.Config{})
	must(err)
	defer system.Close(ctx)
	files := fstest.MapFS{"orders.toml": {Data: []byte(`
		[stages.price]
		workers = 8
		retries = 3
		timeout = "2s"
	`)}}

	var config pipeline.Config
	file, err := graphfile.Read(files, "orders.toml")
	if err != nil {
		log.Fatal(err)
	}
	err = graphfile.Decode(file, &config)
	must(err)

	p := pipeline.New(system, "orders", config)
	lines := pipeline.FromLines(p, "read", input)
	orders := pipeline.Map(lines, "parse", parse)
	priced := pipeline.Call(orders, "price", lookUpPrice)
	pipeline.ToWriter(priced, "write", os.Stdout, encode)
	err = p.Run(ctx)
	fmt.Println(err, config.Stages["price"].Timeout)
	// Output:
	// north 500
	// south 250
	// <nil> 2s
}

func ExamplePipeline_OnDeadLetter() {
	ctx := context.Background()
	system, err := actors.NewSystem(actors.Config{})
	must(err)
	defer system.Close(ctx)

	p := pipeline.New(system, "numbers", pipeline.Config{Stages: map[string]pipeline.StageConfig{"parse": {Workers: 4}}})
	p.OnDeadLetter(func(letter pipeline.DeadLetter) error {
		fmt.Println(letter.Cause)
		return nil
	})
	words := pipeline.FromSeq(p, "words", slices.Values([]string{"1", "2", "three", "4"}))
	numbers := pipeline.Map(words, "parse", strconv.Atoi)
	batches := pipeline.Batch(numbers, "gather", 100, 0)
	pipeline.To(batches, "print", func(_ context.Context, batch []int) error {
		fmt.Println(batch)
		return nil
	})
	must(p.Run(ctx))
	// Output:
	// stage "parse" failed: strconv.Atoi: parsing "three": invalid syntax
	// [1 2 4]
}

func ExampleWindow() {
	ctx := context.Background()
	system, err := actors.NewSystem(actors.Config{})
	must(err)
	defer system.Close(ctx)
	p := pipeline.New(system, "orders", pipeline.Config{})
	orders := pipeline.FromSeq(p, "orders", slices.Values([]Order{
		{Customer: "north", Cents: 100, Time: time.Unix(5, 0)},
		{Customer: "north", Cents: 20, Time: time.Unix(65, 0)},
		{Customer: "north", Cents: 3, Time: time.Unix(58, 0)},
	}))

	totals := pipeline.Window(orders, "total", pipeline.WindowConfig{Size: time.Minute, Grace: 10 * time.Second},
		func(o Order) (string, time.Time) { return o.Customer, o.Time },
		func(sum int, o Order) int { return sum + o.Cents })

	panes := pipeline.ToSeq(totals, "print")
	must(p.Start())
	for pane := range panes {
		fmt.Println(pane.Start.Format(time.TimeOnly), pane.Key, pane.Value)
	}
	must(p.Close(ctx))
	// Output:
	// 00:00:00 north 103
	// 00:01:00 north 20
}

// A handler takes lines until the pipeline is full, and says where to go on.
func ExampleInlet() {
	ctx := context.Background()
	system, err := actors.NewSystem(actors.Config{})
	must(err)
	defer system.Close(ctx)
	p := pipeline.New(system, "ingest", pipeline.Config{Stages: map[string]pipeline.StageConfig{"store": {Capacity: 2}}})

	inlet := pipeline.NewInlet[string](p, "http")
	ingest := func(w http.ResponseWriter, r *http.Request) {
		lines := bufio.NewScanner(r.Body)
		for taken := 0; lines.Scan(); taken++ {
			if err := inlet.TrySend(lines.Text()); errors.Is(err, pipeline.CodeFull) {
				http.Error(w, fmt.Sprint("took ", taken), http.StatusTooManyRequests)
				return
			} else if err != nil {
				http.Error(w, fmt.Sprint("took ", taken), http.StatusServiceUnavailable)
				return
			}
		}
		if err := lines.Err(); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}

	post := func(body string) {
		reply := httptest.NewRecorder()
		ingest(reply, httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(body)))
		fmt.Print(reply.Code, " ", reply.Body)
	}
	stored := pipeline.ToSeq(inlet, "store")
	must(p.Start())
	post("a\nb\nc\n")
	inlet.Close()
	post("c\n")
	fmt.Println(slices.Collect(stored), p.Close(ctx))
	// Output:
	// 429 took 2
	// 503 took 0
	// [a b] <nil>
}
