package actors_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/atoll/atoll/actors"
)

type Counter struct{ total int }

func (c *Counter) Add(_ *actors.Context, n int) { c.total += n }

func (c *Counter) Total(*actors.Context, struct{}) (int, error) { return c.total, nil }

func Example() {
	ctx := context.Background()
	system, err := actors.NewSystem(actors.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer system.Close(ctx)

	counter, err := actors.Spawn(system, "counter", func() *Counter { return new(Counter) })
	if err != nil {
		log.Fatal(err)
	}
	link, err := actors.Connect(counter, (*Counter).Add, actors.LinkConfig{})
	if err != nil {
		log.Fatal(err)
	}
	err = link.Send(ctx, 10)
	if err != nil {
		log.Fatal(err)
	}
	link.Close()
	<-link.Done()

	fmt.Println(actors.Ask(ctx, counter, (*Counter).Total, struct{}{}))
	// Output: 10 <nil>
}

type Countdown struct{ left int }

func (d *Countdown) Start(c *actors.Context) error {
	_, err := c.Every(time.Millisecond, d.beat)
	return err
}

func (d *Countdown) beat(c *actors.Context) {
	fmt.Println(d.left)
	if d.left--; d.left == 0 {
		c.Close()
	}
}

func ExampleContext_Every() {
	system, err := actors.NewSystem(actors.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer system.Close(context.Background())

	countdown, err := actors.Spawn(system, "countdown", func() *Countdown { return &Countdown{left: 3} })
	if err != nil {
		log.Fatal(err)
	}
	<-countdown.Done()
	// Output:
	// 3
	// 2
	// 1
}
