//go:build unix && !race

package cluster

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

var spreadKills = flag.Int("spread-kills", 0, "kill a follower so many times, with the default timeout; go test -v -run SpreadOverProcesses -spread-kills 20")

// A follower process speaks as a host process does.
func init() {
	roles["follower"] = func() {
		var config Config
		got(0, json.Unmarshal([]byte(os.Args[1]), &config))
		node := got(start(context.Background(), config, func(config Config, to listener) (transport, error) {
			return listenOnFreePort(config, to, func(address string) { fmt.Println(address) })
		}))
		got(0, Follow(node, "ring", ringBuilder(unseen)))
		got(io.Copy(io.Discard, os.Stdin))
	}
}

func (s *switchboard) startFollower(t *testing.T, config Config, front *proxy) *os.Process {
	config.Advertise = front.address()
	child := exec.CommandContext(t.Context(), got(os.Executable()), string(got(json.Marshal(config))))
	child.Env = append(os.Environ(), "ATOLL_TEST_ROLE=follower")
	got(child.StdinPipe())
	output := bufio.NewReader(got(child.StdoutPipe()))
	succeed(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() }) // The test's context has killed it.
	var target string
	got(fmt.Fscanln(output, &target))
	s.locked(func() { front.target = target })
	return child.Process
}

// This process leads, and two others follow. The result must be that of the
// acknowledged inputs, each in the tick that was acknowledged.
func TestAWorldSpreadOverProcessesUnderFaults(t *testing.T) {
	slow(t)
	rounds, config := *spreadKills, Config{Build: "test"}
	if rounds == 0 {
		rounds, config.Timeout = 2, 300*time.Millisecond
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(5+rounds)*time.Minute)
	defer cancel()
	var board switchboard
	own, fronts := board.add(t), [2]*proxy{board.add(t), board.add(t)}
	config.Advertise = own.address()
	node := got(startForTest(t, config, func(config Config, to listener) (transport, error) {
		return listenOnFreePort(config, to, func(address string) { board.locked(func() { own.target = address }) })
	}))
	config.Peers = []string{own.address()}
	leader := filledRing(t, atoll.JournalConfig{}, unseen)
	spread := got(Lead(ctx, node, leader, SpreadConfig{Name: "ring", CheckpointInterval: 300 * time.Millisecond}))

	var load sync.WaitGroup
	acknowledged := map[uint64]nudge{}
	loading, stop := context.WithCancel(ctx)
	defer load.Wait()
	defer stop()
	load.Go(func() {
		for ; loading.Err() == nil; time.Sleep(2 * time.Millisecond) {
			if err := leader.Step(context.WithoutCancel(ctx)); err != nil {
				t.Error(err)
				return
			}
		}
	})
	load.Go(func() {
		for n := uint64(100); loading.Err() == nil; n++ {
			receipt, err := atoll.SubmitAsync(leader, nudge{n})
			if err == nil {
				var tick uint64
				tick, err = receipt.Wait(ctx)
				acknowledged[tick] = nudge{n}
			}
			if err != nil {
				t.Error(err)
				return
			}
		}
	})
	// await returns how long it took until a follower had work, or had none.
	await := func(follower int, works bool) time.Duration {
		start := time.Now()
		for works != slices.ContainsFunc(got(spread.Shares(ctx)), func(s Share) bool { return s.Address == fronts[follower].address() && s.Entities > 0 }) {
			time.Sleep(time.Millisecond)
		}
		defer time.Sleep(100 * time.Millisecond)
		return time.Since(start).Round(time.Millisecond)
	}

	var followers [2]*os.Process
	join := func(i int) {
		followers[i] = board.startFollower(t, config, fronts[i])
		await(i, true)
	}
	join(0)
	join(1)
	var waits []time.Duration
	for round := range rounds {
		succeed(t, followers[round%2].Kill())
		waits = append(waits, await(round%2, false))
		join(round % 2)
	}
	slices.Sort(waits)
	t.Logf("%d kills: the world ticked again after %v in the median, and %v at worst", rounds, waits[rounds/2], waits[rounds-1])

	succeed(t, followers[0].Signal(syscall.SIGSTOP))
	t.Log("a pause:", await(0, false))
	succeed(t, followers[0].Signal(syscall.SIGCONT))
	await(0, true)

	board.locked(func() { board.isolated = fronts[1] })
	t.Log("a partition:", await(1, false))
	board.locked(func() { board.isolated = nil })
	await(1, true)

	stop()
	settled := make(chan struct{})
	go func() {
		load.Wait()
		close(settled)
	}()
	for waiting := true; waiting; { // The last input may need another tick.
		select {
		case <-settled:
			waiting = false
		case <-time.After(10 * time.Millisecond):
			if err := leader.Step(ctx); !errors.Is(err, atoll.CodeBusy) {
				succeed(t, err)
			}
		}
	}
	succeed(t, spread.Close(ctx))

	plain := filledRing(t, atoll.JournalConfig{}, unseen)
	for tick := uint64(1); tick <= leader.World().Tick(); tick++ {
		if input, ok := acknowledged[tick]; ok {
			succeed(t, atoll.Send(plain, input))
		}
		succeed(t, plain.Step(ctx))
	}
	t.Logf("%d inputs in %d ticks", len(acknowledged), leader.World().Tick())
	if got, want := sumOf(t, leader), sumOf(t, plain); got != want || len(acknowledged) == 0 {
		t.Errorf("the checksum is %v, and that of the acknowledged inputs %v", got, want)
	}
}

func TestALookupOf50MBCrossesWhole(t *testing.T) {
	slow(t)
	type slab struct{ Words []uint64 }
	build := func() *atoll.Engine {
		e := got(atoll.New(atoll.Config{ECS: ecs.Config{RangeSize: 8, Shards: 1}}))
		got(0, e.Add(
			ecs.Each1("fill", func(t *ecs.Tick, own ecs.Write[slab]) {
				for i := 0; i < len(own) && t.Entity(0).Index() >= 8; i++ { // on the follower
					own[i].Words = make([]uint64, 50e6/8/8)
					for j := range own[i].Words {
						own[i].Words[j] = uint64(t.Entity(i).Index())<<32 | uint64(j)
					}
				}
			}),
			ecs.Each2("check", func(t *ecs.Tick, right ecs.Write[bead], all ecs.All[slab]) {
				for i := range all.Values {
					for j, word := range all.Values[i].Words {
						if word == uint64(all.Entities[i].Index())<<32|uint64(j) {
							right[0].Value += 8
						}
					}
				}
			})))
		return e
	}
	a, b := remotePair(t, Config{})
	succeed(t, Follow(b, "slabs", func(ctx context.Context, _ []byte, follow func(*atoll.Engine) error) error {
		e := build()
		return errors.Join(follow(e), e.Close(context.WithoutCancel(ctx)))
	}))
	succeed(t, AwaitFollowers(t.Context(), a, "slabs", 1))
	e := build()
	defer e.Close(t.Context())
	entities := got(ecs.SpawnAll(e.World(), make([]slab, 16)))
	checkers := []ecs.Entity{entities[0], entities[8]} // one on each node
	for _, checker := range checkers {
		succeed(t, ecs.Set(e.World(), checker, bead{}))
	}
	spread := got(Lead(t.Context(), a, e, SpreadConfig{Name: "slabs", CheckpointInterval: time.Hour}))
	succeed(t, e.Step(t.Context()))
	shares := got(spread.Shares(t.Context()))
	succeed(t, spread.Close(t.Context()))
	for node, checker := range checkers {
		if right, _ := ecs.Get[bead](e.World(), checker); right.Value != 50e6 || shares[1].SentBytes < 50e6 {
			t.Errorf("node %d saw %d right bytes, with the shares %+v", node, right.Value, shares)
		}
	}
}
