package ecs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/actors"
)

// A task is work to be done on every range, by whichever shard has it.
type task interface {
	runOn(sh *shard, r *entityRange) error
}

// crew is the shards of a world. Shard 0 is the goroutine that ticks; each
// other is an actor, spawned when it is first needed.
type crew struct {
	world  *World
	shards []*shard
	listed atomic.Pointer[[]*shard] // shards, for other goroutines
	// private is the world's own actor system, if its config gave none.
	private *actors.System

	failing  sync.Mutex
	failure  error
	failedAt int

	task    task
	forked  bool
	polling bool // shards wait for each other without sleeping
	working atomic.Int32
	done    chan struct{}
	cores   atomic.Int32 // when shards were last hired
	// straggler waits for the work that a failed tick has left running, if any,
	// and reports whether it ended. The world stays sealed until it has.
	straggler func(context.Context) bool

	balance
	probes probes
	loop   looping
}

// shard owns whole ranges.
type shard struct {
	crew   *crew
	index  int
	ranges []*entityRange // ascending
	actor  *actors.Ref[*shard]
	link   *actors.Link[struct{}]
	// offered is set while the shard's part of a task waits to be taken.
	offered atomic.Bool
	// lingering is set while it watches offered, and so needs no call.
	lingering atomic.Bool
	next      atomic.Int64 // the first of its ranges or blocks that nobody has begun
	tasks     uint64

	running atomic.Pointer[system]
	at      *entityRange
	spent   time.Duration

	timeline timeline

	_ [64]byte // keeps the next shard off this one's cache lines
}

// ShardStats describes one shard.
type ShardStats struct {
	// Ranges is how many it owns.
	Ranges int
	// Tasks counts the stages and syncs in which it took part.
	Tasks uint64
}

// Shards describes the shards. There are never more of them than ranges.
func (w *World) Shards() []ShardStats {
	w.readable()
	stats := make([]ShardStats, len(w.crew.shards))
	for i, sh := range w.crew.shards {
		stats[i] = ShardStats{len(sh.ranges), sh.tasks}
	}
	return stats
}

func (c *crew) caller() *shard { return c.shards[0] }

// adopt gives a new range to a shard.
func (c *crew) adopt(r *entityRange) {
	i := r.index % c.world.config.Shards
	if i == len(c.shards) {
		c.shards = append(c.shards, &shard{crew: c, index: i})
		c.listed.Store(new(c.shards))
	}
	c.shards[i].ranges = append(c.shards[i].ranges, r)
}

// run does a task that is expected to cost so much, and returns what it did
// cost. Of several failures it returns that of the lowest range, which is the
// one that a single shard would have met.
func (c *crew) run(t task, cost time.Duration) (time.Duration, error) {
	c.task, c.forked = t, len(c.shards) > 1 && cost >= c.world.config.Inline
	caller := c.caller()
	if !c.forked {
		caller.work()
		return caller.spent, c.failure
	}
	if err := c.hire(); err != nil {
		return 0, err
	}
	c.fork()
	cost = 0
	for _, sh := range c.shards {
		cost += sh.spent
	}
	return cost, c.failure
}

func (c *crew) fork() {
	for _, sh := range c.shards {
		sh.next.Store(0)
		sh.spent = 0
	}
	c.working.Store(int32(len(c.shards)))
	c.polling = c.loop.Loop != nil && c.lending() && len(c.shards) <= int(c.cores.Load())
	refused := false
	for _, sh := range c.shards[1:] {
		if sh.offered.Store(true); sh.lingering.Load() {
			continue
		}
		// A full link already holds a call that the shard has yet to answer.
		err := sh.link.Send(context.Background(), struct{}{})
		refused = refused || err != nil && !errors.Is(err, actors.CodeLinkFull)
	}
	// Deferred, so that a system's runtime.Goexit leaves no shard at work.
	defer func() {
		for _, sh := range c.shards[1:] {
			if refused {
				sh.answer()
			} else if c.lending() && sh.offered.CompareAndSwap(true, false) {
				c.working.Add(-1) // Its ranges are done, and it is not awake yet.
			}
		}
		if c.polling {
			poll(func() bool { return c.working.Load() == 1 })
		}
		if c.working.Add(-1) > 0 {
			<-c.done
		}
	}()
	c.caller().work()
}

// lending reports whether a shard that has done its own ranges borrows those
// that others have not begun. Cores differ in speed, and shards wake late.
func (c *crew) lending() bool { return c.world.config.Inline >= 0 }

func (sh *shard) wake(*actors.Context, struct{}) {
	for sh.answer() {
		sh.linger()
	}
}

// answer does the shard's part if one is on offer, and reports whether to linger.
func (sh *shard) answer() (linger bool) {
	if !sh.offered.CompareAndSwap(true, false) {
		return false
	}
	defer func() {
		if sh.crew.working.Add(-1) == 0 {
			sh.crew.done <- struct{}{}
		}
	}()
	sh.work()
	return sh.crew.polling
}

// work does the shard's part of the task.
func (sh *shard) work() {
	c := sh.crew
	sh.tasks++
	if c.loop.Loop != nil {
		sh.workLoop()
		return
	}
	// A lone shard has no use for costs, and its ticks may be shorter than a
	// few readings of the clock.
	if len(c.shards) == 1 {
		sh.visit(c.world.ranges, nil)
		return
	}
	start := time.Since(epoch)
	if !c.forked {
		sh.visit(c.world.ranges, nil)
	}
	for i := 0; c.forked && i < len(c.shards) && (i == 0 || c.lending()); i++ {
		owner := c.shards[(sh.index+i)%len(c.shards)]
		sh.visit(owner.ranges, &owner.next)
	}
	sh.spent = time.Since(epoch) - start
}

// visit does the task on ranges in order, up to the first that fails. If others
// share the list, next says how far they have come together.
func (sh *shard) visit(ranges []*entityRange, next *atomic.Int64) {
	c, err := sh.crew, errExited
	var r *entityRange
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		}
		if err = sh.blame(err); err != nil {
			c.fail(r, err)
		}
	}()
	if c.probes.timing && c.task == (applying{}) {
		sh.lap(syncing)
		defer sh.lap(nil)
	}
	measuring := c.measuring()
	for i := 0; ; i++ {
		if next != nil {
			i = int(next.Add(1)) - 1
		}
		if i >= len(ranges) {
			break
		}
		if r = ranges[i]; measuring {
			r.cost[0] -= time.Since(epoch)
		}
		if failure := c.task.runOn(sh, r); failure != nil {
			err = failure
			return
		}
		if measuring {
			r.cost[0] += time.Since(epoch)
		}
	}
	err = nil
}

func (c *crew) fail(r *entityRange, err error) {
	c.failing.Lock()
	defer c.failing.Unlock()
	if c.failure == nil || r.index < c.failedAt {
		c.failure, c.failedAt = err, r.index
	}
}

var epoch = time.Now()

// enter notes which system the shard runs, and in which range, if in any one.
func (sh *shard) enter(s *system, r *entityRange) {
	sh.at = r
	if sh.running.Load() != s {
		sh.switchTo(s)
	}
}

func (sh *shard) switchTo(s *system) {
	sh.running.Store(s)
	if sh.crew.probes.active {
		sh.probe(s)
	}
}

// blame leaves the running system, and names it in err unless that is nil.
func (sh *shard) blame(err error) error {
	s := sh.running.Load()
	if s == nil {
		return err
	}
	sh.switchTo(nil)
	if err == nil {
		return nil
	}
	return systemFailed(s, sh.at).CausedBy(err)
}

// hire spawns the actors of the shards that have none yet.
func (c *crew) hire() (err error) {
	if c.shards[len(c.shards)-1].link != nil {
		return nil
	}
	system := c.world.config.Actors
	if system == nil {
		if c.private == nil {
			if c.private, err = actors.NewSystem(actors.Config{}); err != nil {
				return err
			}
		}
		system = c.private
	}
	c.done = make(chan struct{}, 1)
	c.cores.Store(usableCores())
	for _, sh := range c.shards[1:] {
		if sh.link != nil {
			continue
		}
		sh.actor, err = actors.Spawn(system, fmt.Sprint("shard ", sh.index), func() *shard { return sh })
		if err != nil {
			return err
		}
		sh.link, err = actors.Connect(sh.actor, (*shard).wake, actors.LinkConfig{Name: "work", Capacity: 64, WhenFull: actors.Reject, Fork: true})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *crew) awaitStraggler(ctx context.Context) error {
	if c.straggler == nil {
		return nil
	}
	if !c.straggler(ctx) {
		return problem(CodeHalted, "a system of the failed tick is still running").CausedBy(c.world.failure)
	}
	c.straggler, c.world.busy = nil, c.world.busy&lent
	return nil
}

func (c *crew) close(ctx context.Context) error {
	var errs []error
	for _, sh := range c.shards {
		if sh.actor != nil {
			errs = append(errs, sh.actor.Close(ctx))
		}
	}
	if c.private != nil {
		errs = append(errs, c.private.Close(ctx))
	}
	return errors.Join(errs...)
}
