// Pipeline totals the orders of each customer and minute, in euros. It reads
// JSON lines on standard input, writes JSON lines on standard output, and puts
// each line that it cannot use into a dead-letter file, with the causes.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit/pipeline"
)

type options struct {
	Dead    string        `default:"dead.jsonl" help:"File that dead letters are appended to."`
	Workers int           `default:"8" help:"Orders converted at once."`
	Window  time.Duration `default:"1m" help:"Length of a window."`
	Grace   time.Duration `default:"10s" help:"How far out of order the orders may come."`
}

func main() {
	var opts options
	kong.Parse(&opts, kong.Description("Total the orders on standard input, by customer and window."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts, os.Stdin, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, in io.Reader, out, log io.Writer) (err error) {
	// No log: a failure is returned for main to print, and dead letters have their file.
	system, err := actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())})
	if err != nil {
		return err
	}
	dead := &deadLetterFile{path: opts.Dead}
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		err = errors.Join(err, system.Close(closing), dead.close(log))
	}()

	p := pipeline.New(system, "orders", pipeline.Config{Stages: map[string]pipeline.StageConfig{
		"enrich": {Workers: opts.Workers, Retries: 3, Timeout: time.Second},
	}})
	p.OnDeadLetter(dead.write)

	lines := pipeline.FromLines(p, "read", in)
	filled := pipeline.Filter(lines, "skip blanks", notBlank)
	orders := pipeline.Map(filled, "parse", parse)
	inEuros := pipeline.Call(orders, "enrich", new(exchange).convert)
	totals := pipeline.Window(inEuros, "total", pipeline.WindowConfig{Size: opts.Window, Grace: opts.Grace},
		func(o order) (string, time.Time) { return o.Customer, o.Time },
		func(cents int64, o order) int64 { return cents + o.euroCents })
	pipeline.ToWriter(totals, "write", out, appendTotal)

	return p.Run(ctx)
}
