package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strconv"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit/pipeline"
)

func Example() {
	ctx := context.Background()
	system, err := actors.NewSystem(actors.Config{})
	if err != nil {
		log.Fatal(err)
	}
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
	if err := p.Run(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// stage "parse" failed: strconv.Atoi: parsing "three": invalid syntax
	// [1 2 4]
}
