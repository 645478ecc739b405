package ecs

import (
	"cmp"
	"slices"
	"time"
)

// balanceTicks is how often the cost of each range is measured.
const balanceTicks = 16

// balance is scratch space for moving ranges between shards.
type balance struct {
	byCost []*entityRange
	owners []int // by range
	loads  []time.Duration
}

// measuring reports whether this tick times each range.
func (c *crew) measuring() bool { return len(c.shards) > 1 && (c.world.tick+1)%balanceTicks == 0 }

// load is what a range costs. The lesser of two measurements is taken, since a
// shard that was preempted makes one too high.
func (r *entityRange) load() time.Duration { return min(r.cost[0], r.cost[1]) }

// rebalance deals the ranges out afresh after a measured tick, dearest first
// and each to the least loaded shard, if that shortens the longest share by a
// tenth.
func (c *crew) rebalance() {
	ranges := c.world.ranges
	if len(c.shards) == 1 || c.world.tick%balanceTicks != 0 {
		return
	}
	var longest time.Duration
	for _, sh := range c.shards {
		var load time.Duration
		for _, r := range sh.ranges {
			load += r.load()
		}
		longest = max(longest, load)
	}
	if longest > max(c.world.config.Inline, 0)/2 && c.deal() < longest-longest/10 {
		for _, sh := range c.shards {
			sh.ranges = sh.ranges[:0]
		}
		for _, r := range ranges {
			sh := c.shards[c.owners[r.index]]
			sh.ranges = append(sh.ranges, r)
		}
	}
	for _, r := range ranges {
		r.cost = [2]time.Duration{0, r.cost[0]}
	}
}

// deal fills owners, and returns the longest share.
func (c *crew) deal() time.Duration {
	c.byCost = append(c.byCost[:0], c.world.ranges...)
	slices.SortFunc(c.byCost, func(a, b *entityRange) int { return cmp.Compare(b.load(), a.load()) })
	c.owners, c.loads = lengthen(c.owners, len(c.byCost)), lengthen(c.loads, len(c.shards))
	clear(c.loads)
	for _, r := range c.byCost {
		least := slices.Index(c.loads, slices.Min(c.loads))
		c.owners[r.index] = least
		c.loads[least] += r.load() + 1
	}
	return slices.Max(c.loads)
}
