package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// maxShares bounds the nodes that a Spread remembers.
const maxShares = 1024

// A spreadCrew is a leader's followers. Each Enlist starts a term, with engines
// and channels of its own, so nothing of an earlier one can be taken for news.
type spreadCrew struct {
	node    *Node
	engine  *atoll.Engine
	config  SpreadConfig
	started bool // Lead has returned

	ctx     context.Context // ends with the Spread
	close   context.CancelFunc
	dismiss context.CancelFunc // ends the term

	mesh
	members []Member // of this term, the leader first
	// viewed is closed when the cluster has changed, and review is when a bench ends.
	viewed  <-chan struct{}
	review  time.Time
	benched map[uint64]bench
	shares  []*Share
	tallies []*Share // of members
}

// A bench keeps a node out for a while, longer each time, so that one that is
// only half there cannot stop the world for good.
type bench struct {
	until time.Time
	span  time.Duration
}

func newSpreadCrew(node *Node, engine *atoll.Engine, config SpreadConfig) *spreadCrew {
	c := &spreadCrew{node: node, engine: engine, config: config, dismiss: func() {}, benched: map[uint64]bench{}}
	c.ctx, c.close = context.WithCancel(context.Background())
	return c
}

// candidates returns the members that a term would have now.
func (c *spreadCrew) candidates() []Member {
	var all []Member
	all, c.viewed = c.node.view()
	members, now := []Member{{ID: c.node.id, Address: c.node.Address()}}, time.Now()
	c.review = time.Time{}
	for _, m := range all {
		switch until := c.benched[m.ID].until; {
		case m.ID == c.node.id, m.Meta[spreadTopic(c.config.Name)] == "", c.node.Err() != nil, c.ctx.Err() != nil:
		case !now.Before(until):
			members = append(members, m)
		case c.review.IsZero() || until.Before(c.review):
			c.review = until
		}
	}
	return members
}

// Changed implements [ecs.Followers].
func (c *spreadCrew) Changed() bool {
	select {
	case <-c.viewed:
	default:
		if c.review.IsZero() || time.Now().Before(c.review) {
			return false
		}
	}
	return !slices.EqualFunc(c.candidates(), c.members, func(a, b Member) bool { return a.ID == b.ID })
}

// Enlist implements [ecs.Followers]. It tries fewer nodes until all are ready.
func (c *spreadCrew) Enlist(ctx context.Context, capture func() ([]byte, error)) (nodes int, err error) {
	var state []byte
	for {
		c.dismiss()
		c.members = c.candidates()
		c.mesh = mesh{peers: make([]*channel, len(c.members))}
		if len(c.members) == 1 {
			break
		}
		if state == nil {
			if state, err = capture(); err != nil {
				return 0, err
			}
		}
		if err = c.beginTerm(ctx, state); err == nil {
			break
		}
		fault, ok := errors.AsType[*nodeFault](err)
		if !ok || ctx.Err() != nil || !fault.lost && !c.started {
			c.dismiss()
			return 0, err
		}
		c.bench(fault)
	}
	c.openTallies()
	return len(c.members), nil
}

// beginTerm has every follower build its engine, and then meet the others and load.
func (c *spreadCrew) beginTerm(ctx context.Context, state []byte) error {
	term, dismiss := context.WithCancel(c.ctx)
	c.dismiss = dismiss
	config := c.engine.Config()
	invite := invitation{Term: fmt.Sprintf("atoll.term/%016x", rand.Uint64()), Seed: config.Seed, Plan: c.config.Plan}
	for _, m := range c.members {
		invite.Members = append(invite.Members, Member{ID: m.ID, Address: m.Address})
	}
	err := c.askAll(ctx, func(ctx context.Context, node int) error {
		peer, err := c.node.dial(c.members[node], spreadTopic(c.config.Name))
		if err != nil {
			return err
		}
		c.peers[node] = peer
		context.AfterFunc(term, peer.close)
		return sendValue(ctx, peer, invite)
	})
	if err != nil {
		return err
	}
	return c.askAll(ctx, func(ctx context.Context, node int) error { return c.peers[node].send(ctx, state) })
}

// askAll waits for the followers at once, as one may wait for another that has failed.
func (c *spreadCrew) askAll(ctx context.Context, ask func(ctx context.Context, node int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for node := 1; node < len(c.members); node++ {
		group.Go(func() error {
			if err := ask(ctx, node); err != nil {
				return lostNode(node, err)
			}
			_, _, err := c.receive(ctx, node)
			return err
		})
	}
	err := group.Wait()
	if fault, ok := errors.AsType[*nodeFault](err); ok && !fault.lost {
		return failure(CodeModel, "node %s cannot follow this world", c.members[fault.node].Address).CausedBy(err)
	}
	return err
}

func (c *spreadCrew) bench(fault *nodeFault) {
	timeout, m := c.node.config.Timeout, c.members[fault.node]
	span := min(max(2*c.benched[m.ID].span, 2*timeout), 256*timeout)
	for id, b := range c.benched {
		if time.Since(b.until) > 256*timeout {
			delete(c.benched, id)
		}
	}
	c.benched[m.ID] = bench{time.Now().Add(span), span}
	c.engine.Actors().Report(warning(CodeMember, "the world goes on without node %s", m.Address).CausedBy(fault.cause).From("cluster"))
}

// Tell implements [ecs.Followers].
func (c *spreadCrew) Tell(ctx context.Context, order []byte, tick bool) error {
	c.resume()
	for _, share := range c.tallies {
		if tick {
			share.Ticks++
		}
	}
	return c.judge(ctx, c.sendAll(ctx, order))
}

// Share implements [ecs.Peers].
func (c *spreadCrew) Share(ctx context.Context, part []byte) ([][]byte, error) {
	parts, err := c.share(ctx, part, func(node int, e effort) {
		c.tallies[node].Busy += e.busy
		c.tallies[node].SentBytes += e.sent
	})
	return parts, c.judge(ctx, err)
}

// judge tells a loss, which the world recovers from, from a failure, which halts it.
func (c *spreadCrew) judge(ctx context.Context, err error) error {
	fault, ok := errors.AsType[*nodeFault](err)
	switch {
	case !ok:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case fault.lost:
		c.bench(fault)
		return ecs.CodeNodeLost
	}
	c.dismiss()
	return failure(CodeWorld, "on node %s", c.members[fault.node].Address).CausedBy(fault.cause)
}

func (c *spreadCrew) openTallies() {
	c.tallies = c.tallies[:0]
	for _, m := range c.members {
		i := slices.IndexFunc(c.shares, func(s *Share) bool { return s.Address == m.Address })
		if i < 0 {
			i, c.shares = len(c.shares), append(c.shares, &Share{Address: m.Address})
		}
		c.tallies = append(c.tallies, c.shares[i])
	}
	if len(c.shares) > maxShares {
		c.shares = slices.Clone(c.tallies)
	}
}

func (c *spreadCrew) tally(entities []int) (shares []Share) {
	for _, share := range c.shares {
		shares = append(shares, *share)
		if node := slices.Index(c.tallies, share); node >= 0 && node < len(entities) {
			shares[len(shares)-1].Entities = entities[node]
		}
	}
	return shares
}
