package main

// One world over nodes. Each node is this binary run again, with GOMAXPROCS=1.
// The baseline is one such process with no cluster.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/life"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/serve/cluster"
	"github.com/atoll/atoll/timing"
)

const (
	// spreadRole holds a spreadPart, as JSON, in a child process.
	spreadRole  = "BENCHMARK_SPREAD_ROLE"
	spreadBytes = "KB/tick, all nodes"
)

// A spreadModel is n-body or, if it has no bodies, Life.
type spreadModel struct {
	Name   string
	Bodies int
	Side   int64
	Ticks  int // in a round
	// Bytes is what a tick may send to each other node: for n-body every position
	// and mass, and for Life 16 bytes for each birth and death, in a quarter of the places.
	Bytes float64
}

// A spreadPart is what a child does: it follows the node at Leader, or else leads.
type spreadPart struct {
	Model  spreadModel
	Nodes  int
	Leader string
}

func init() {
	if role := os.Getenv(spreadRole); role != "" {
		var part spreadPart
		err := json.Unmarshal([]byte(role), &part)
		if err == nil {
			err = part.play()
		}
		if err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
	targets := map[int]measure.Ratio{2: measure.Faster(1.6), 8: measure.Faster(6)}
	for _, model := range []spreadModel{
		{Name: "n-body, 1k bodies", Bodies: 1 << 10, Ticks: 50, Bytes: 33 << 10},
		{Name: "n-body, 4k bodies", Bodies: 1 << 12, Ticks: 8, Bytes: 33 << 12},
		{Name: "n-body, 16k bodies", Bodies: 1 << 14, Ticks: 1, Bytes: 33 << 14},
		{Name: "Life, 512 by 512", Side: 512, Ticks: 8, Bytes: 16 * 512 * 512 / 4},
	} {
		for _, nodes := range []int{2, 4, 8, 16} {
			one := measure.Baseline{Name: "one process", Work: spreadTime(model, 1)}
			if model.Bodies == nbodyCount {
				one.Target = targets[nodes]
			}
			name := fmt.Sprintf("%s, %d nodes", model.Name, nodes)
			measure.Register("cluster",
				measure.Benchmark{Name: name, Item: "tick", Rounds: 5, Ours: spreadTime(model, nodes), Baselines: []measure.Baseline{one}},
				measure.Benchmark{
					Name: name + ", traffic", Rounds: 1, Ours: spreadTraffic(model, nodes),
					Limits: []measure.Limit{measure.AtMost(spreadBytes, float64(int(model.Bytes)*(nodes-1)/1000))},
				})
		}
	}
}

func spreadTime(model spreadModel, nodes int) measure.Work {
	return func(r *measure.Round) {
		if cpus := runtime.NumCPU(); nodes > cpus {
			r.Skip(fmt.Sprintf("this machine has %d CPUs", cpus))
		}
		run, ticks := spreadStart(r, model, nodes), model.Ticks
		// All ticks of n-body cost the same, so a round on many nodes can last as
		// long as one on one. A single short tick would mostly time their waking.
		if model.Bodies > 0 {
			ticks *= nodes
		}
		r.Time(ticks, func() { run(ticks) })
	}
}

// spreadTraffic needs no cores. It leaves out the first ticks, which are not typical of Life.
func spreadTraffic(model spreadModel, nodes int) measure.Work {
	return func(r *measure.Round) {
		if cpus := runtime.NumCPU(); r.Quick() && nodes > 2*cpus {
			r.Skip(fmt.Sprintf("a quick run on %d CPUs", cpus))
		}
		run := spreadStart(r, model, nodes)
		before := run(model.Ticks)
		r.Report(spreadBytes, float64(run(model.Ticks)-before)/float64(model.Ticks)/1000)
	}
}

// spreadStart returns a function that runs ticks, and gives the bytes sent so far.
func spreadStart(r *measure.Round, model spreadModel, nodes int) func(ticks int) (sent uint64) {
	var in io.Writer
	var out io.Reader
	return measure.Keep(r, func() (func(int) uint64, func()) {
		ctx, stop := context.WithCancel(context.Background())
		self, err := os.Executable()
		r.Check(err)
		var children []*exec.Cmd
		for part := (spreadPart{Model: model, Nodes: nodes}); len(children) < nodes; {
			role, err := json.Marshal(part)
			r.Check(err)
			child := exec.CommandContext(ctx, self)
			child.Env, child.Stderr = append(os.Environ(), "GOMAXPROCS=1", spreadRole+"="+string(role)), os.Stderr
			input, noInput := child.StdinPipe() // The child ends with it.
			output, noOutput := child.StdoutPipe()
			r.Check(errors.Join(noInput, noOutput, child.Start()))
			if children = append(children, child); len(children) == 1 {
				in, out = input, output
				_, err = fmt.Fscanln(out, &part.Leader)
				r.Check(err)
			}
		}
		run := func(ticks int) (sent uint64) {
			fmt.Fprintln(in, ticks)
			_, err := fmt.Fscanln(out, &sent)
			r.Check(err)
			return sent
		}
		run(1) // The first tick makes the plan.
		return run, func() {
			stop()
			for _, child := range children {
				_ = child.Wait() // It has been killed.
			}
		}
	})
}

func (m spreadModel) engine() (*atoll.Engine, error) {
	config, systems := atoll.Config{ECS: ecs.Config{Shards: 1}}, life.Systems()
	if m.Bodies > 0 {
		config.Clock, config.ECS.RangeSize, systems = timing.Config{Step: nbodyStep}, 64, nbody.Systems()
	}
	engine, err := atoll.New(config)
	if err != nil {
		return nil, err
	}
	return engine, errors.Join(ecs.Declare(engine.World(), ecs.Component[nbody.ID]{}), engine.Add(systems...))
}

func (m spreadModel) populate(w *ecs.World) error {
	if m.Bodies > 0 {
		return nbody.Populate(w, nbody.Plummer(m.Bodies, random.NumberSeed(42)))
	}
	return life.Populate(w, life.Soup(m.Side, 0.375, random.NumberSeed(42)))
}

func (p spreadPart) play() error {
	ctx, config := context.Background(), cluster.Config{Build: "benchmark", Timeout: 10 * time.Second}
	if p.Nodes == 1 {
		fmt.Println("nowhere")
		return p.lead(ctx, nil)
	}
	if p.Leader != "" {
		config.Peers = []string{p.Leader}
	}
	node, err := cluster.Start(ctx, config)
	if err != nil {
		return err
	}
	if p.Leader == "" {
		fmt.Println(node.Address())
		return p.lead(ctx, node)
	}
	err = cluster.Follow(node, "benchmark", func(_ context.Context, _ []byte, follow func(*atoll.Engine) error) error {
		engine, err := p.Model.engine()
		if err != nil {
			return err
		}
		return errors.Join(follow(engine), engine.Close(ctx))
	})
	if err == nil {
		_, err = io.Copy(io.Discard, os.Stdin)
	}
	return err
}

// lead reads numbers of ticks to run, and answers each with the bytes sent so far.
func (p spreadPart) lead(ctx context.Context, node *cluster.Node) error {
	engine, err := p.Model.engine()
	if err == nil {
		err = p.Model.populate(engine.World())
	}
	var spread *cluster.Spread
	if err == nil && node != nil {
		waiting, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		if err = cluster.AwaitFollowers(waiting, node, "benchmark", p.Nodes-1); err == nil {
			spread, err = cluster.Lead(ctx, node, engine, cluster.SpreadConfig{Name: "benchmark"})
		}
	}
	for ticks := 0; err == nil; {
		if n, _ := fmt.Scanln(&ticks); n == 0 {
			break
		}
		for ; ticks > 0 && err == nil; ticks-- {
			err = engine.Step(ctx)
		}
		var sent uint64
		if err == nil && spread != nil {
			sent, err = p.sent(ctx, spread)
		}
		if err == nil {
			fmt.Println(sent)
		}
	}
	return err
}

func (p spreadPart) sent(ctx context.Context, spread *cluster.Spread) (sent uint64, err error) {
	shares, err := spread.Shares(ctx)
	for _, share := range shares {
		if sent += share.SentBytes; len(shares) != p.Nodes || share.Ticks != shares[0].Ticks {
			return 0, fmt.Errorf("a node was lost: %+v", shares)
		}
	}
	return sent, err
}
