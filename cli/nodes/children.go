package nodes

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
)

// children are the processes of --nodes.
type children struct {
	stop   context.CancelFunc
	waited sync.WaitGroup
}

// spawn starts all of so many nodes but this one. ended is called for each that ends.
func (c *children) spawn(nodes int, flags joinFlags, parent string, ended func(error)) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("--nodes: %w", err)
	}
	var ctx context.Context
	ctx, c.stop = context.WithCancel(context.Background())
	for range nodes - 1 {
		child := exec.CommandContext(ctx, self, "node", "--attached",
			"--peers="+parent, "--cluster="+flags.Cluster, "--node-timeout="+flags.NodeTimeout.String())
		// Of two values the later counts, so the user's own wins.
		child.Env = append([]string{"GOMAXPROCS=" + strconv.Itoa((runtime.GOMAXPROCS(0)+nodes-1)/nodes)}, os.Environ()...)
		child.Stderr = os.Stderr
		_, err := child.StdinPipe() // It stays open until Wait returns, or this process ends.
		if err == nil {
			err = child.Start()
		}
		if err != nil {
			return fmt.Errorf("--nodes: %w", err)
		}
		c.waited.Go(func() {
			_ = child.Wait() // The state says all.
			ended(fmt.Errorf("--nodes: a node has ended (%s)", child.ProcessState))
		})
	}
	return nil
}

// end kills those that are left, which have nothing to save.
func (c *children) end() {
	if c.stop != nil {
		c.stop()
	}
	c.waited.Wait()
}
