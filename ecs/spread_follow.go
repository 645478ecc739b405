package ecs

import (
	"bytes"
	"context"
	"errors"
)

// Leader is the way from a follower of a spread world to its other nodes.
type Leader interface {
	Peers
	// Hear waits for the next order from [Followers.Tell].
	Hear(ctx context.Context) ([]byte, error)
}

var (
	errFollowerInput = problem(CodeMisuse, "only the leader of a spread world takes inputs; send them from a Once system, which runs there")
	errFollowerWatch = problem(CodeMisuse, "only the leader of a spread world can be watched")
)

// FollowConfig is what [Followers.Enlist] gives a follower.
type FollowConfig struct {
	// State is the leader's.
	State []byte
	// Node is this follower's number, from 1 up. Nodes counts the leader too.
	Node, Nodes int
}

// Follow makes the world one of the nodes of [World.Lead]. It must
// have the leader's systems, and know its types as for [World.Load]. Follow loads
// the state, and obeys orders until that fails. It returns why, and the world is
// then only good to be closed.
func (w *World) Follow(ctx context.Context, leader Leader, config FollowConfig) error {
	if err := w.spreadable("Follow"); err != nil {
		return err
	}
	if config.Node < 1 || config.Node >= config.Nodes {
		return problem(CodeMisuse, "a follower is a node from 1 to $last$", config.Nodes-1)
	}
	own := bytes.TrimSpace(w.systemNames())
	names, state, _ := bytes.Cut(config.State, []byte("\n"))
	if names = bytes.TrimSpace(names); !bytes.Equal(names, own) {
		return problem(CodeSchedule, "the leader has the systems [$leader$], and this node [$own$]", string(names), string(own))
	}
	snapshot, err := ReadSnapshot(bytes.NewReader(state))
	if err == nil {
		err = w.Load(ctx, snapshot, Migration{})
	}
	if err != nil {
		return err
	}
	w.spread = &spread{peers: leader, node: config.Node, nodes: config.Nodes}
	w.inputs.close(errFollowerInput)
	w.observers.close(errFollowerWatch)
	w.inputs.given = true
	for err == nil {
		var order []byte
		if order, err = leader.Hear(ctx); err == nil {
			err = w.obey(ctx, order)
		}
	}
	return err
}

func (w *World) obey(ctx context.Context, order []byte) error {
	kind := at(order, 0)
	if kind == orderGather {
		return w.crossAll(ctx)
	}
	in := crossing{data: order[1:]}
	if in.arrivals(w); in.err != nil {
		return problem(CodeComponent, "the leader's inputs do not fit this node").CausedBy(in.err)
	}
	w.inputs.replaying.Store(kind == orderReplay)
	if err := w.Step(ctx, w.step); w.failure == nil {
		return err
	}
	return errors.Unwrap(w.failure) // The leader says which tick has failed.
}
