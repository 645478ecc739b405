package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// maxFollowed is the most engines that one call of Follow has at a time.
const maxFollowed = 256

// A Builder makes an engine with the leader's seed, range size and systems, and
// without entities or a journal. It calls follow with it, and then closes it.
type Builder func(ctx context.Context, plan []byte, follow func(*atoll.Engine) error) error

// An invitation is the start of a term.
type invitation struct {
	Term    string // the topic on which its followers meet
	Members []Member
	Seed    string
	Plan    []byte
}

func spreadTopic(name string) string { return "atoll.spread/" + name }

// Follow has the node take a share of each world that a member leads under a
// name, until the node closes. build is called whenever the nodes of such a world
// change, on any goroutine.
//
// [Node.Close] waits for each leader to take its share back, which it does at its
// next tick, or for two of [Config.Timeout].
func Follow(node *Node, name string, build Builder) error {
	topic := spreadTopic(name)
	terms := make(chan struct{}, maxFollowed)
	stop, err := node.listen(topic, func(c *channel) {
		f := &follower{node: node, leader: c}
		select {
		case terms <- struct{}{}:
			defer func() { <-terms }()
			f.serve(build)
		default:
			f.giveUp(node.ctx, failure(CodeLimit, "it follows %d worlds already", maxFollowed))
		}
	})
	if err != nil {
		return err
	}
	drain := func(ctx context.Context) error {
		defer stop()
		err := node.setMeta(topic, "")
		ctx, cancel := context.WithTimeout(ctx, 2*node.config.Timeout)
		defer cancel()
		for range maxFollowed {
			select {
			case terms <- struct{}{}:
			case <-ctx.Done():
			}
		}
		return err
	}
	if err := node.beforeLeaving(drain, func() {}); err != nil {
		stop()
		return err
	}
	return node.setMeta(topic, "1")
}

// A follower is a node's part in one term of a spread world.
type follower struct {
	node   *Node
	leader *channel
	mesh
	ready bool
	told  sync.Once
}

// untilDone returns a context that ends with a channel.
func untilDone(c *channel) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.node.ctx)
	go func() {
		defer cancel()
		select {
		case <-c.done:
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

func (f *follower) serve(build Builder) {
	ctx, cancel := untilDone(f.leader)
	defer cancel()
	invite, err := receiveValue[invitation](ctx, f.leader)
	if err == nil {
		err = guard(func() error {
			return build(ctx, invite.Plan, func(engine *atoll.Engine) error {
				f.giveUp(ctx, f.follow(ctx, engine, invite))
				return nil
			})
		})
	}
	f.giveUp(ctx, cmp.Or(err, errors.New("its Builder did not call follow")))
}

// giveUp tells the leader why, and waits for the end of the term. Until then the
// channels stay open, lest another follower report a failure as a loss.
func (f *follower) giveUp(ctx context.Context, cause error) {
	f.told.Do(func() {
		report := faultReport{Causes: causesOf(cause)}
		if fault, ok := errors.AsType[*nodeFault](cause); ok && fault.lost {
			report = faultReport{fault.node, causesOf(fault.cause)}
		}
		message, _ := json.Marshal(report) // It holds only strings and integers.
		err := cmp.Or(ctx.Err(), f.leader.send(ctx, append(message, faultKind)))
		for err == nil { // The leader may have more to send before it listens.
			_, err = f.leader.receive(ctx)
		}
	})
}

func (f *follower) follow(ctx context.Context, engine *atoll.Engine, invite invitation) error {
	if seed := engine.Config().Seed; seed != invite.Seed {
		return failure(CodeModel, "the leader has the seed %q, and this node %q", invite.Seed, seed)
	}
	self := slices.IndexFunc(invite.Members, func(m Member) bool { return m.ID == f.node.id })
	f.peers = make([]*channel, len(invite.Members))
	f.peers[0] = f.leader
	callers := make(chan *channel, len(f.peers))
	stop, err := f.node.listen(invite.Term, func(c *channel) {
		select {
		case callers <- c:
			<-ctx.Done()
		case <-ctx.Done():
		}
	})
	if err != nil {
		return err
	}
	defer stop()
	if err := f.answer(ctx, f.leader); err != nil {
		return err
	}
	state, err := f.leader.receive(ctx)
	if err != nil {
		return err
	}
	if err := f.meet(ctx, invite, self, callers); err != nil {
		return err
	}
	return engine.View(ctx, func(w *ecs.World) error {
		return w.Follow(ctx, f, ecs.FollowConfig{State: state, Node: self, Nodes: len(f.peers)})
	})
}

func (f *follower) answer(ctx context.Context, c *channel) error {
	return c.send(ctx, appendEffort(nil, effort{}))
}

// meet calls the followers before this one, and is called by those after it. A
// caller waits for an answer, so that one of the two notices a broken line.
func (f *follower) meet(ctx context.Context, invite invitation, self int, callers <-chan *channel) error {
	for node := 1; node < self; node++ {
		peer, err := f.call(ctx, invite.Members[node], invite.Term)
		if err != nil {
			return lostNode(node, err)
		}
		f.peers[node] = peer
		context.AfterFunc(ctx, peer.close)
	}
	for range len(f.peers) - self - 1 {
		select {
		case peer := <-callers:
			node := slices.IndexFunc(invite.Members, func(m Member) bool { return m.ID == peer.peer.ID })
			f.peers[node] = peer
			if err := f.answer(ctx, peer); err != nil {
				return lostNode(node, err)
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for node := 1; node < self; node++ {
		if _, _, err := f.receive(ctx, node); err != nil {
			return err
		}
	}
	return nil
}

// call allows for a node that the leader has heard of sooner than this one.
func (f *follower) call(ctx context.Context, to Member, topic string) (*channel, error) {
	ctx, cancel := context.WithTimeout(ctx, f.node.config.Timeout)
	defer cancel()
	for ctx.Err() == nil {
		members, changed := f.node.view()
		if _, known := find(members, to.ID); known {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return f.node.dial(to, topic)
}

// Hear implements [ecs.Leader]. Its first call means that the world has loaded.
func (f *follower) Hear(ctx context.Context) ([]byte, error) {
	if !f.ready {
		if err := f.answer(ctx, f.leader); err != nil {
			return nil, err
		}
		f.ready = true
	}
	defer f.resume()
	order, _, err := f.receive(ctx, 0)
	return order, err
}

// Share implements [ecs.Peers].
func (f *follower) Share(ctx context.Context, part []byte) ([][]byte, error) {
	return f.share(ctx, part, func(int, effort) {})
}
