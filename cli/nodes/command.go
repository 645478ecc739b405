package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/internal/remote"
	"github.com/atoll/atoll/serve/cluster"
)

// maxJobs is the most runs of one sweep that a node does at once.
const maxJobs = 512

type nodeFlags struct {
	Join joinFlags `embed:""`
	Jobs int       `placeholder:"N" help:"How many runs of a sweep at once; 0 is one for each CPU."`
	// Attached is for the processes of --nodes.
	Attached bool `hidden:""`
}

func nodeCommand(host remote.Host) cli.AnyCommand {
	return cli.Command[nodeFlags]{
		Name: "node",
		Help: "Join a cluster, and take a share of its runs and sweeps until stopped.",
		Run: func(ctx context.Context, flags nodeFlags, stdout io.Writer) error {
			return serve(ctx, host, flags, stdout)
		},
	}
}

func serve(ctx context.Context, host remote.Host, flags nodeFlags, stdout io.Writer) (err error) {
	if flags.Jobs < 0 || flags.Jobs > maxJobs {
		return cli.BadInput(fmt.Errorf("--jobs: must be from 1 to %d, or 0 for one for each CPU, not %d", maxJobs, flags.Jobs))
	}
	signals := []os.Signal{syscall.SIGTERM, os.Interrupt}
	if flags.Attached {
		signal.Ignore(os.Interrupt) // Ctrl-C is for the parent, which has a tick to finish.
		signals = signals[:1]
		go exitWithParent()
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process.

	node, err := flags.Join.start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, leave(ctx, node)) }()
	err = cmp.Or(
		cluster.Work(node, service, cmp.Or(flags.Jobs, min(runtime.GOMAXPROCS(0), maxJobs)), host.Work),
		cluster.Follow(node, service, host.Build))
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "node %s is up\n", node.Address())
	select {
	case <-ctx.Done():
		return nil
	case <-node.Done():
		return node.Err()
	}
}

// exitWithParent waits for the end of a pipe, which comes however the parent ends.
func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}
