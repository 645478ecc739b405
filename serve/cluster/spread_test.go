package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

// A ring is a world in which each value depends on all earlier ones, and on the
// tick in which each input came.
type (
	bead   struct{ Value uint64 }
	shadow struct{ Value uint64 }
	nudge  struct{ By uint64 }
)

const fatalNudge = 13

// newRing calls visit for the rows of each range, and has no beads yet.
func newRing(journal atoll.JournalConfig, visit func(t *ecs.Tick)) *atoll.Engine {
	e := got(atoll.New(atoll.Config{
		Seed: "ring", Journal: journal, ECS: ecs.Config{RangeSize: 8, Shards: 2}, Actors: actors.Config{Logger: new(zerolog.Nop())},
	}))
	got(0, e.Add(
		ecs.Each3("look", func(t *ecs.Tick, own ecs.Write[shadow], all ecs.All[bead], nudges ecs.Inputs[nudge]) {
			visit(t)
			for i := range own {
				own[i].Value = own[i].Value*31 + all.Values[(uint64(t.Entity(i).Index())+t.Number)%uint64(len(all.Values))].Value
				for _, n := range nudges {
					if own[i].Value = own[i].Value*33 + n.By; n.By == fatalNudge && t.Entity(i).Index() == 8 {
						panic("an unlucky number")
					}
				}
			}
		}),
		ecs.Each3("take", func(t *ecs.Tick, beads ecs.Write[bead], own ecs.Read[shadow], spawn ecs.Spawner[bead]) {
			for i := range beads {
				if beads[i].Value ^= own[i].Value >> 3; beads[i].Value%1024 == 0 {
					spawn.Spawn(bead{t.Number})
				}
			}
		})))
	return e
}

func filledRing(t testing.TB, journal atoll.JournalConfig, visit func(*ecs.Tick)) *atoll.Engine {
	e := newRing(journal, visit)
	t.Cleanup(func() { _ = e.Close(context.Background()) }) // A test that cares has closed it.
	for i := range 100 {
		succeed(t, ecs.Set(e.World(), got(ecs.Spawn(e.World(), bead{uint64(i)})), shadow{1}))
	}
	return e
}

func ringBuilder(visit func(*ecs.Tick)) Builder {
	return func(_ context.Context, _ []byte, follow func(*atoll.Engine) error) error {
		e := newRing(atoll.JournalConfig{}, visit)
		return errors.Join(follow(e), e.Close(context.Background()))
	}
}

func unseen(*ecs.Tick) {}

func sumOf(t testing.TB, e *atoll.Engine) (sum ecs.Checksum) {
	t.Helper()
	succeed(t, e.View(t.Context(), func(w *ecs.World) (err error) {
		sum, err = w.Checksum()
		return err
	}))
	return sum
}

// A ringTrial is a spread ring on the first of some nodes, beside a plain one.
type ringTrial struct {
	t             *testing.T
	network       fakeNetwork
	nodes         []*Node
	rows          [4]atomic.Int64
	leader, plain *atoll.Engine
	spread        *Spread
}

func startRing(t *testing.T, journal atoll.JournalConfig) *ringTrial {
	x := &ringTrial{t: t}
	x.nodes = x.network.startAll(t, 3, Config{})
	x.follow(1)
	x.follow(2)
	x.leader, x.plain = filledRing(t, journal, x.counter(0)), filledRing(t, atoll.JournalConfig{}, unseen)
	got(x.leader.Recover(t.Context()))
	x.lead(x.nodes[0], 2)
	return x
}

func (x *ringTrial) counter(node int) func(*ecs.Tick) {
	return func(t *ecs.Tick) { x.rows[node].Add(int64(t.Len())) }
}

func (x *ringTrial) follow(node int) {
	succeed(x.t, Follow(x.nodes[node], "ring", ringBuilder(x.counter(node))))
}

func (x *ringTrial) lead(node *Node, followers int) {
	succeed(x.t, AwaitFollowers(x.t.Context(), node, "ring", followers))
	spread := got(Lead(x.t.Context(), node, x.leader, SpreadConfig{Name: "ring"}))
	x.t.Cleanup(func() { succeed(x.t, spread.Close(context.Background())) })
	x.spread = spread
}

// run has each tick acknowledge an input, and then checks how many nodes have entities.
func (x *ringTrial) run(ticks, nodes int) {
	x.t.Helper()
	ctx := x.t.Context()
	for range ticks {
		input := nudge{100 + x.plain.World().Tick()}
		receipt := got(atoll.SubmitAsync(x.leader, input))
		succeed(x.t, errors.Join(atoll.Send(x.plain, input), x.plain.Step(ctx), x.leader.Step(ctx)))
		if tick := got(receipt.Wait(ctx)); tick != x.plain.World().Tick() {
			x.t.Fatalf("the input of tick %d was acknowledged in tick %d", x.plain.World().Tick(), tick)
		}
	}
	shares := got(x.spread.Shares(ctx))
	if working := slices.DeleteFunc(slices.Clone(shares), func(s Share) bool { return s.Entities == 0 }); len(working) != nodes {
		x.t.Fatalf("want %d nodes at work, got %+v", nodes, shares)
	}
}

func (x *ringTrial) compare() {
	x.t.Helper()
	if got, want := sumOf(x.t, x.leader), sumOf(x.t, x.plain); got != want {
		x.t.Fatalf("the checksum is %v, and that of one engine %v", got, want)
	}
}

func TestASpreadWorldSharesItsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := startRing(t, atoll.JournalConfig{})
		x.run(20, 3)
		var total int64
		for node, share := range got(x.spread.Shares(t.Context())) {
			if total += x.rows[node].Load(); x.rows[node].Load() < 20*32 || share.Ticks != 20 || share.SentBytes < 19*32*8 {
				t.Errorf("node %d did %d rows, and has %+v", node, x.rows[node].Load(), share)
			}
		}
		if total != 20*100 {
			t.Errorf("the nodes did %d rows together", total)
		}
		last := slices.Collect(x.plain.World().Entities())[15]
		want, _ := ecs.Get[shadow](x.plain.World(), last)
		succeed(t, x.leader.View(t.Context(), func(w *ecs.World) error {
			if value, _ := ecs.Get[shadow](w, last); value != want {
				return fmt.Errorf("a view sees %v, want %v", value, want)
			}
			return nil
		}))
		change := func(w *ecs.World) error { return ecs.Set(w, last, shadow{7}) }
		succeed(t, errors.Join(x.leader.Edit(t.Context(), change), change(x.plain.World())))
		x.run(3, 3)
		succeed(t, x.spread.Close(t.Context()))
		x.run(3, 1)
		x.compare()
	})
}

func TestASpreadWorldOutlivesItsFollowers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := startRing(t, atoll.JournalConfig{ChecksumTicks: 4})
		var recording bytes.Buffer
		stop := got(x.leader.Record(t.Context(), &recording))
		x.run(5, 3)

		x.network.isolate(x.nodes[2])
		x.run(5, 2)
		x.network.lose(nil)
		time.Sleep(time.Minute)
		x.run(5, 3)

		x.network.isolate(x.nodes[0]) // It is found out in a gather.
		x.compare()
		x.run(5, 1)

		// The followers hear the leader, but not each other.
		a, b := x.nodes[1].Address(), x.nodes[2].Address()
		x.network.lose(nil)
		time.Sleep(time.Minute)
		x.run(2, 3)
		x.network.lose(func(from, to string, _ frame) bool { return from == a && to == b })
		x.run(5, 2)
		time.Sleep(time.Minute)
		x.run(5, 2)

		x.network.lose(nil)
		x.nodes = append(x.nodes, x.network.start(t, Config{}))
		x.follow(3)
		time.Sleep(time.Minute)
		x.run(5, 4)

		var leaving sync.WaitGroup
		leaving.Go(func() { succeed(t, x.nodes[1].Close(t.Context())) })
		synctest.Wait()
		before := x.rows[0].Load()
		x.run(1, 3)
		if leaving.Wait(); x.rows[0].Load()-before > 40 {
			t.Error("ticks were repeated for a node that left in good order")
		}
		x.compare()

		succeed(t, stop(t.Context()))
		other := filledRing(t, atoll.JournalConfig{}, unseen)
		if replayed := got(other.Replay(t.Context(), got(atoll.OpenRecording(&recording)))); replayed.Checksums < 9 || sumOf(t, other) != sumOf(t, x.plain) {
			t.Errorf("the recording gives %+v", replayed)
		}
	})
}

func TestASystemThatFailsOnAFollowerIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := startRing(t, atoll.JournalConfig{})
		x.run(2, 3)
		succeed(t, atoll.Send(x.leader, nudge{fatalNudge}))
		err := x.leader.Step(t.Context())
		failWith(t, err, ecs.CodeHalted, "tick 3 failed")
		failWith(t, err, diagnostics.CodePanic, "on node "+x.nodes[1].Address()+`: system "look" in range 1`)
		if root := diagnostics.Trace(err)[0]; !strings.Contains(root.Stack, "newRing") {
			t.Errorf("%v has the stack %q", root, root.Stack)
		}
		start := time.Now()
		if succeed(t, x.nodes[2].Close(t.Context())); time.Since(start) > 0 {
			t.Error("the other follower was still waiting")
		}
	})
}

func TestAJournalSetsAsideTheInputThatFailsAFollower(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := startRing(t, atoll.JournalConfig{Dir: t.TempDir(), CheckpointTicks: 4, ChecksumTicks: 3})
		x.run(6, 3)
		receipt := got(atoll.SubmitAsync(x.leader, nudge{fatalNudge}))
		x.run(6, 3)
		_, err := receipt.Wait(t.Context())
		failWith(t, err, atoll.CodeSetAside, "an unlucky number")
		x.compare()
	})
}

func TestWhatCannotBeLed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network fakeNetwork
		nodes := network.startAll(t, 2, Config{})
		lead := func(name string, build Builder, extra ...ecs.System) error {
			succeed(t, Follow(nodes[1], name, build))
			succeed(t, AwaitFollowers(t.Context(), nodes[0], name, 1))
			e := filledRing(t, atoll.JournalConfig{}, unseen)
			succeed(t, e.Add(extra...))
			_, err := Lead(t.Context(), nodes[0], e, SpreadConfig{Name: name})
			succeed(t, e.Step(t.Context())) // It is none the worse.
			return err
		}
		failWith(t, lead("serial", ringBuilder(unseen), ecs.Serial("alone", func(*ecs.Tick, *ecs.World) {})), ecs.CodeSchedule, "serial")
		failWith(t, lead("other", ringBuilder(unseen), ecs.Each1("more", func(*ecs.Tick, ecs.Read[bead]) {})), CodeModel, `"take" "more"`)
		failWith(t, lead("panics", func(context.Context, []byte, func(*atoll.Engine) error) error { panic("no room") }), CodeModel, "no room")
		failWith(t, lead("seed", func(ctx context.Context, _ []byte, follow func(*atoll.Engine) error) error {
			e := got(atoll.New(atoll.Config{Seed: "other"}))
			return errors.Join(follow(e), e.Close(context.WithoutCancel(ctx)))
		}), CodeModel, `seed "ring"`)
	})
}

func TestANewcomerThatCannotFollowIsLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := startRing(t, atoll.JournalConfig{})
		succeed(t, Follow(x.network.start(t, Config{}), "ring", func(context.Context, []byte, func(*atoll.Engine) error) error {
			return errors.New("no room")
		}))
		time.Sleep(time.Second)
		x.run(3, 3)
		x.compare()
	})
}

func TestABatchOutlivesANode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network fakeNetwork
		nodes := network.startAll(t, 2, Config{})
		square := func(_ context.Context, common, job []byte) ([]byte, error) {
			time.Sleep(time.Second)
			n := got(strconv.Atoi(string(job)))
			if n%10 == 9 {
				panic("a nine")
			}
			return fmt.Appendf(nil, "%s%d", common, n*n), nil
		}
		succeed(t, Work(nodes[1], "squares", 2, square))
		var mu sync.Mutex
		ended, by := map[int]int{}, map[string]int{}
		batch := Batch{Name: "squares", Common: []byte("="), Worker: square, Slots: 1, Done: func(o Outcome) {
			mu.Lock()
			defer mu.Unlock()
			ended[o.Job]++
			by[o.Address]++
			if (o.Err != nil) != (o.Job%10 == 9) || o.Err == nil && string(o.Result) != fmt.Sprint("=", o.Job*o.Job) {
				t.Errorf("job %d gave %q, %v", o.Job, o.Result, o.Err)
			}
		}}
		for job := range 40 {
			batch.Jobs = append(batch.Jobs, []byte(strconv.Itoa(job)))
		}
		var meanwhile sync.WaitGroup
		meanwhile.Go(func() {
			time.Sleep(3500 * time.Millisecond)
			succeed(t, Work(network.start(t, Config{}), "squares", 3, square))
			network.isolate(nodes[1])
		})
		succeed(t, Distribute(t.Context(), nodes[0], batch))
		meanwhile.Wait()
		if len(ended) != 40 || len(by) != 3 || by["127.0.0.1:7001"]+by["127.0.0.1:7002"]+by["127.0.0.1:7003"] != 40 {
			t.Errorf("the jobs ended so often: %v, on %v", ended, by)
		}
		time.Sleep(time.Minute)
	})
}

func TestABatchThatNeedsOtherNodesEndsWithItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node := new(fakeNetwork).start(t, Config{})
		time.AfterFunc(time.Second, func() { _ = node.Close(t.Context()) }) // The cleanup waits for it.
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		failWith(t, Distribute(ctx, node, Batch{Name: "squares", Jobs: [][]byte{nil}}), CodeClosed, "")
	})
}
