//go:build unix && !race

package cluster

import (
	"context"
	"flag"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

var kills = flag.Int("kills", 0, "kill a node so many times, with the default timeout; go test -v -run RealProcesses -kills 20")

// A trial is three host processes, and a node in this one that calls them.
type trial struct {
	switchboard
	t        *testing.T
	ctx      context.Context
	settings hostSettings
	fronts   [3]*proxy
	hosts    [3]*process
	caller   *Worlds
	load     *tallyLoad
}

func TestRealProcessesUnderFaults(t *testing.T) {
	slow(t)
	rounds, config := *kills, Config{Build: "test"}
	if rounds == 0 {
		rounds, config.Timeout = 1, 300*time.Millisecond
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(3+rounds)*time.Minute)
	defer cancel()
	x := &trial{t: t, ctx: ctx}
	for i := range x.fronts {
		x.fronts[i] = x.add(t)
		config.Peers = append(config.Peers, x.fronts[i].address())
	}
	x.settings = hostSettings{config, t.TempDir()}
	own := x.add(t)
	config.Advertise = own.address()
	x.caller = Reach(got(startForTest(t, config, func(config Config, to listener) (transport, error) {
		return listenOnFreePort(config, to, func(address string) { x.locked(func() { own.target = address }) })
	})), "tally")

	x.start(0)
	x.start(1)
	x.load = startLoad(ctx, t, 9, x.caller, x.caller)
	x.settle(0)
	t.Log("a join under load")
	x.start(2)

	var waits []time.Duration
	for round := range rounds {
		victim := round % 3
		waits = append(waits, x.fail(victim, func() { succeed(t, x.hosts[victim].Process.Kill()) }))
		x.start(victim)
	}
	slices.Sort(waits)
	t.Logf("%d kills: all of a node's worlds were back in %v in the median, and %v at worst", rounds, waits[rounds/2], waits[rounds-1])

	t.Log("a pause:", x.fail(0, func() { succeed(t, x.hosts[0].Process.Signal(syscall.SIGSTOP)) }))
	succeed(t, x.hosts[0].Process.Signal(syscall.SIGCONT))
	x.settle(0)

	t.Log("a partition:", x.fail(1, func() { x.locked(func() { x.isolated = x.fronts[1] }) }))
	time.Sleep(config.withDefaults().Timeout)
	x.locked(func() { x.isolated = nil })
	x.settle(1)

	t.Log("a drain:", x.fail(2, func() { succeed(t, x.hosts[2].input.Close()) }))
	succeed(t, x.hosts[2].Wait())
	x.load.verify(ctx, x.caller)
}

func (x *trial) start(host int) {
	x.hosts[host] = x.startProcess(x.t, x.settings, x.fronts[host])
}

// worldsOf returns the worlds whose home a host is, of which there is at least one.
func (x *trial) worldsOf(host int) (names []string) {
	for ; len(names) == 0; time.Sleep(10 * time.Millisecond) {
		succeed(x.t, x.ctx.Err())
		if _, known := x.caller.hostWith(x.hosts[host].id); !known {
			continue
		}
		for _, name := range x.load.names {
			if home, _ := x.caller.home(name); home.ID == x.hosts[host].id {
				names = append(names, name)
			}
		}
		if len(names) == 0 { // The ports are random, so it can happen.
			x.load.add(x.ctx, x.caller, x.caller)
		}
	}
	return names
}

// settle waits until a host runs its worlds, and lets the load go on a little.
func (x *trial) settle(host int) []string {
	for {
		names := x.worldsOf(host)
		if !slices.ContainsFunc(names, func(name string) bool { return got(x.caller.Open(x.ctx, name)).ID != x.hosts[host].id }) {
			time.Sleep(50*time.Millisecond + rand.N(100*time.Millisecond))
			return names
		}
	}
}

// fail returns how long it took after a fault until all of a host's worlds ran on others.
func (x *trial) fail(host int, fault func()) time.Duration {
	names := x.settle(host)
	start := time.Now()
	fault()
	var waiting sync.WaitGroup
	for _, name := range names {
		waiting.Go(func() {
			for got(x.caller.Open(x.ctx, name)).ID == x.hosts[host].id {
				time.Sleep(time.Millisecond)
			}
		})
	}
	waiting.Wait()
	return time.Since(start).Round(time.Millisecond)
}
