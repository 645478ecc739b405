package ecs

import (
	"context"
	"time"
)

// Team lends a world's shards to work that is not divided by entity, such as a
// solver's pass over its contacts. It is a param of a [Once] system; a [Serial]
// one gets it from [World.Team]. The zero Team does all on the caller.
type Team struct{ crew *crew }

// Team returns the world's shards, for the goroutine that uses the world.
func (w *World) Team() Team {
	w.readable()
	return Team{&w.crew}
}

func (Team) bind(d *declaration, offset uintptr) {
	c := &d.world.crew
	attach(d, offset, func(*runner) Team { return Team{c} })
	d.enrol = append(d.enrol, func(s *system) {
		// In any other system the shards are busy, and its loops run in line.
		if s.mode != once || s.delegate != nil {
			return
		}
		s.delegate = func(context.Context) error {
			defer c.grant()()
			s.runner(0).run(c.world.ranges[0])
			return nil
		}
	})
}

// Loop is a parallel loop. Make it once and keep it: running it then allocates
// nothing, and it learns whether it is worth waking the shards for.
type Loop struct {
	// Block is the number of items in one call of Body; the default is 1.
	// Choose it so that a call takes some microseconds.
	Block int
	// Body does the items from one multiple of Block up to the next, or to the
	// end. Calls run at the same time and in any order, so each must write only
	// what is its own and read nothing that another writes. For a sum, store a
	// part at from/Block and add up the parts afterwards.
	Body func(from, to int)

	blockCost time.Duration // in the last run, or zero
}

// Run does the items from 0 up to n, and returns when all are done. The calls
// of Body are the same on any number of shards. If several panic, the first in
// order is the one that fails the tick. Body may not use the [World].
//
// Within an [Each] system or another loop, the caller does all the work.
func (t Team) Run(loop *Loop, n int) {
	c, block := t.crew, max(loop.Block, 1)
	if c == nil || c.loop.Loop != nil || c.world.busy&sealed != 0 && !c.loop.granted {
		loop.runAll(n, block)
		return
	}
	if n <= 0 {
		return
	}
	l, w := &c.loop, c.world
	l.Loop, l.items, l.block, l.blocks = loop, n, block, (n-1)/block+1
	before := w.busy & sealed
	w.busy |= sealed
	defer func() { l.Loop, w.busy = nil, w.busy&^sealed|before }()
	switch cost := loop.blockCost * time.Duration(l.blocks); {
	case len(c.shards) == 1 || l.blocks == 1:
		loop.runAll(n, block)
	case cost > 0 && cost < w.config.Inline/loopInlineShare:
		start := time.Since(epoch)
		loop.runAll(n, block)
		loop.blockCost = (time.Since(epoch)-start)/time.Duration(l.blocks) + 1
	default:
		c.forkLoop()
	}
}

// Loops come in bursts that keep the shards awake, so they are shared out from
// this fraction of Config.Inline.
const loopInlineShare = 4

func (l *Loop) runAll(n, block int) {
	for from := 0; from < n; from += block {
		l.Body(from, from+min(block, n-from))
	}
}

// looping is the loop that a crew is running, if any.
type looping struct {
	*Loop
	items, block, blocks int
	granted              bool // the world is sealed, but the shards are idle
	system               *system
	failure              error
	failedAt             int
}

// grant lets the goroutine that ticks run loops within a stage, until revoke.
func (c *crew) grant() (revoke func()) {
	c.loop.granted = true
	return func() { c.loop.granted = false }
}

func (c *crew) forkLoop() {
	l, err := &c.loop, c.hire()
	if err == nil {
		l.system, l.failure = c.caller().running.Load(), nil
		c.fork()
		var spent time.Duration
		for _, sh := range c.shards {
			spent += sh.spent
		}
		l.blockCost, err = spent/time.Duration(l.blocks)+1, l.failure
	}
	if err != nil && c.world.ticking {
		panic(abort{err})
	} else if err != nil {
		panic(err)
	}
}

// workLoop does blocks up to the first that fails. Each shard begins with its own
// run of them, which the last loop may have left in its cache, and then borrows.
// The caller thus goes in ascending order, and passes over no earlier failure.
func (sh *shard) workLoop() {
	c, l := sh.crew, &sh.crew.loop
	if sh.index > 0 {
		sh.enter(l.system, nil)
		defer sh.enter(nil, nil)
	}
	start, i, err := time.Since(epoch), 0, errExited
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		}
		if sh.spent = time.Since(epoch) - start; err == nil {
			return
		}
		c.failing.Lock()
		defer c.failing.Unlock()
		if l.failure == nil || i < l.failedAt {
			l.failure, l.failedAt = err, i
		}
	}()
	for k, n := 0, len(c.shards); k < n && (k == 0 || c.lending()); k++ {
		owner := c.shards[(sh.index+k)%n]
		first, end := (l.blocks*owner.index+n-1)/n, (l.blocks*(owner.index+1)+n-1)/n
		for first+int(owner.next.Load()) < end {
			if i = first + int(owner.next.Add(1)) - 1; i < end {
				from := i * l.block
				l.Body(from, from+min(l.block, l.items-from))
			}
		}
	}
	err = nil
}
