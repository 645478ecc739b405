package cluster

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"runtime"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// The last byte of a message between the nodes of a spread world.
const (
	partKind  byte = iota // the message is a part or an order, and then an effort
	faultKind             // it is a faultReport, from a follower to its leader
)

const effortSize = 16

// An effort is what a node has done since its last part.
type effort struct {
	busy time.Duration
	sent uint64
}

// A mesh is one node's channels to all others of a term, the leader's first.
type mesh struct {
	peers   []*channel // nil for the node itself
	parts   [][]byte
	message []byte
	effort  effort
	resumed time.Time
}

// resume notes that the node has stopped waiting.
func (m *mesh) resume() { m.resumed = time.Now() }

// share is a round. It calls note with the effort of each node.
func (m *mesh) share(ctx context.Context, part []byte, note func(node int, e effort)) ([][]byte, error) {
	m.effort.busy += time.Since(m.resumed)
	defer m.resume()
	if err := m.sendAll(ctx, part); err != nil {
		return nil, err
	}
	own := m.effort
	m.effort, m.parts = effort{}, m.parts[:0]
	for node, peer := range m.peers {
		if peer == nil {
			m.parts = append(m.parts, nil)
			note(node, own)
			continue
		}
		part, e, err := m.receive(ctx, node)
		if err != nil {
			return nil, err
		}
		m.parts = append(m.parts, part)
		note(node, e)
	}
	return m.parts, nil
}

// sendAll sends to the leader first, and to the rest even if one is lost. So the
// leader never waits for a follower that waits for one that has given up.
func (m *mesh) sendAll(ctx context.Context, part []byte) (lost error) {
	if len(m.peers) == 1 {
		return nil
	}
	m.effort.sent += uint64(len(m.peers)-1) * uint64(len(part)+effortSize+1)
	m.message = appendEffort(append(m.message[:0], part...), m.effort)
	for node, peer := range m.peers {
		if peer == nil {
			continue
		}
		if err := peer.send(ctx, m.message); err != nil && lost == nil {
			lost = lostNode(node, err)
		}
	}
	// Other goroutines write to the network. With all cores busy they would wait,
	// and every node with them, until the next system is preempted.
	for range 4 {
		runtime.Gosched()
	}
	return lost
}

func appendEffort(part []byte, e effort) []byte {
	part = binary.LittleEndian.AppendUint64(part, uint64(e.busy))
	return append(binary.LittleEndian.AppendUint64(part, e.sent), partKind)
}

// receive fails with a [*nodeFault].
func (m *mesh) receive(ctx context.Context, node int) (part []byte, e effort, err error) {
	message, err := m.peers[node].receive(ctx)
	if err != nil {
		return nil, e, lostNode(node, err)
	}
	end := len(message) - 1
	if end >= effortSize && message[end] == partKind {
		part, tail := message[:end-effortSize], message[end-effortSize:]
		return part, effort{time.Duration(binary.LittleEndian.Uint64(tail)), binary.LittleEndian.Uint64(tail[8:])}, nil
	}
	var report faultReport
	if err := json.Unmarshal(message[:max(end, 0)], &report); err != nil {
		return nil, e, lostNode(node, err)
	}
	if report.Lost > 0 && report.Lost < len(m.peers) {
		return nil, e, lostNode(report.Lost, report.Causes.err())
	}
	return nil, e, &nodeFault{node: node, cause: report.Causes.err()}
}

// A nodeFault is a node that is lost, or that has failed and said why.
type nodeFault struct {
	node  int
	lost  bool
	cause error
}

func (f *nodeFault) Error() string { return f.cause.Error() }
func (f *nodeFault) Unwrap() error { return f.cause }

// lostNode keeps a want of room apart: it would be the same on fewer nodes.
func lostNode(node int, cause error) error {
	return &nodeFault{node, !errors.Is(cause, CodeLimit), cause}
}

// A faultReport is why a follower cannot go on.
type faultReport struct {
	Lost   int // the other follower that it cannot reach, or 0
	Causes causes
}

// causes is an error as it crosses, from the root on.
type causes []struct{ Code, Text, Stack string }

func causesOf(err error) (chain causes) {
	add := func(code diagnostics.Code, text, stack string) {
		chain = append(chain, causes{{string(code), text, stack}}...)
	}
	records := diagnostics.Trace(err)
	if len(records) == 0 {
		add("", err.Error(), "")
	} else if root := records[0].Unwrap(); root != nil {
		add("", root.Error(), "")
	}
	for _, r := range records {
		add(r.Code, r.Message(), r.Stack)
	}
	return chain
}

func (chain causes) err() error {
	err := errors.New("no cause was given")
	for i, cause := range chain {
		record := failure(diagnostics.Code(cause.Code), "%s", cause.Text)
		if record.Stack = cause.Stack; i > 0 {
			record = record.CausedBy(err)
		}
		err = record
	}
	return err
}
