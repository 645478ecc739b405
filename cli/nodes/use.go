package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/internal/remote"
	"github.com/atoll/atoll/serve/cluster"
)

// maxNodes is the size of the largest cluster.
const maxNodes = 64

// useFlags are those of "run" and "sweep".
type useFlags struct {
	Nodes        *int          `group:"Nodes" placeholder:"N" help:"Share the work among N processes on this machine, this one included."`
	Await        int           `group:"Nodes" placeholder:"N" help:"Start once N nodes are there, this one included; with --peers or --etcd the default is 2."`
	AwaitTimeout time.Duration `group:"Nodes" default:"30s" placeholder:"DURATION" help:"How long to wait for that; the default is ${default}."`
	Checkpoint   time.Duration `group:"Nodes" name:"checkpoint-interval" default:"10s" placeholder:"DURATION" help:"How often a run copies its world in memory, to go back to if a node is lost; the default is ${default}."`
	Join         joinFlags     `embed:""`
}

// wanted returns how many nodes to wait for, or 0 if the flags ask for no cluster.
func (f *useFlags) wanted() (int, error) {
	j := f.Join
	joins := len(j.Peers)+len(j.Etcd) > 0
	secured := j.Advertise+j.TLSCert+j.TLSKey+j.TLSCA != "" || j.Insecure
	switch {
	case f.Nodes != nil && (*f.Nodes < 1 || *f.Nodes > maxNodes):
		return 0, fmt.Errorf("--nodes: must be from 1 to %d, not %d", maxNodes, *f.Nodes)
	case f.Await < 0 || f.Await > maxNodes:
		return 0, fmt.Errorf("--await: must be from 1 to %d, not %d", maxNodes, f.Await)
	case f.Checkpoint <= 0 || f.AwaitTimeout <= 0:
		return 0, errors.New("--checkpoint-interval and --await-timeout must be longer than 0s")
	case f.Nodes != nil && (joins || secured):
		return 0, errors.New("--nodes makes a cluster on this machine alone; to use others too, start the command node on each and leave --nodes out")
	case f.Nodes != nil:
		return max(*f.Nodes, f.Await), nil
	case joins:
		return cmp.Or(f.Await, 2), nil
	case j.Listen != "":
		return cmp.Or(f.Await, 1), nil
	case secured || f.Await != 0 || j.Cluster != "" || j.NodeTimeout != 0:
		return 0, errors.New("the flags for nodes need one of --nodes, --peers, --etcd and --listen")
	}
	return 0, nil
}

// A group is the nodes of one run or sweep.
type group struct {
	node     *cluster.Node
	children children
	flags    useFlags
	notify   func(format string, arguments ...any)
	spread   *cluster.Spread
}

func (f *useFlags) join(ctx context.Context, notify func(string, ...any)) (remote.Nodes, error) {
	count, err := f.wanted()
	if err != nil {
		return nil, cli.BadInput(err)
	}
	if count == 0 {
		return nil, nil
	}
	node, err := f.Join.start(ctx)
	if err != nil {
		return nil, err
	}
	g := &group{node: node, flags: *f, notify: notify}
	if err := g.assemble(ctx, count); err != nil {
		return nil, errors.Join(err, g.Close(ctx))
	}
	return g, nil
}

func (g *group) assemble(ctx context.Context, count int) error {
	if g.flags.Join.Listen != "" {
		g.notify("node %s is up", g.node.Address())
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if g.flags.Nodes != nil {
		if err := g.children.spawn(*g.flags.Nodes, g.flags.Join, g.node.Address(), cancel); err != nil {
			return err
		}
	}
	waiting, stop := context.WithTimeout(ctx, g.flags.AwaitTimeout)
	defer stop()
	if err := cluster.AwaitFollowers(waiting, g.node, service, count-1); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// Spread implements [remote.Nodes].
func (g *group) Spread(ctx context.Context, engine *atoll.Engine, job []byte) (err error) {
	g.spread, err = cluster.Lead(ctx, g.node, engine, cluster.SpreadConfig{Name: service, Plan: job, CheckpointInterval: g.flags.Checkpoint})
	return err
}

// Reunite implements [remote.Nodes].
func (g *group) Reunite(ctx context.Context) (all []remote.Share, err error) {
	shares, err := g.spread.Shares(ctx)
	var busy time.Duration
	for _, s := range shares {
		busy += s.Busy
	}
	for _, s := range shares {
		all = append(all, remote.Share{
			Address: s.Address, Work: float64(s.Busy) / float64(max(busy, 1)),
			Entities: s.Entities, Ticks: s.Ticks, BytesPerTick: s.SentBytes / max(s.Ticks, 1),
		})
	}
	return all, errors.Join(err, g.spread.Close(ctx))
}

// Sweep implements [remote.Nodes].
func (g *group) Sweep(ctx context.Context, sweep remote.Sweep) {
	var counting sync.Mutex
	runs := map[string]int{}
	batch := cluster.Batch{
		Name: service, Common: sweep.Job, Jobs: sweep.Settings, Worker: sweep.Work, Slots: sweep.Jobs,
		Done: func(run cluster.Outcome) {
			sweep.Done(run.Job, run.Result, run.Err)
			counting.Lock()
			defer counting.Unlock()
			runs[run.Address]++
		},
	}
	_ = cluster.Distribute(ctx, g.node, batch) // The sweep knows that it was interrupted.
	for _, address := range slices.Sorted(maps.Keys(runs)) {
		g.notify("node %s did %d of %d runs", cli.Printable(address), runs[address], len(batch.Jobs))
	}
}

// Close implements [remote.Nodes].
func (g *group) Close(ctx context.Context) (err error) {
	defer g.children.end()
	if g.spread != nil {
		err = g.spread.Close(ctx)
	}
	return errors.Join(err, leave(ctx, g.node))
}
