package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atoll/atoll/ecs"
)

// wire joins nodes in memory: it has a channel from each to each.
type wire struct {
	node  int
	lines [][]chan []byte
	ended context.Context
}

func (w wire) Tell(_ context.Context, message []byte, _ bool) error {
	for to, line := range w.lines[w.node] {
		if to != w.node {
			line <- slices.Clone(message)
		}
	}
	return nil
}

func (w wire) Hear(context.Context) ([]byte, error) { return w.receive(0) }

func (w wire) receive(from int) ([]byte, error) {
	select {
	case message := <-w.lines[from][w.node]:
		return message, nil
	case <-w.ended.Done():
		return nil, context.Cause(w.ended)
	}
}

func (w wire) Share(ctx context.Context, part []byte) (parts [][]byte, err error) {
	parts, err = make([][]byte, len(w.lines)), w.Tell(ctx, part, false)
	for from := 0; from < len(parts) && err == nil; from++ {
		if from != w.node {
			parts[from], err = w.receive(from)
		}
	}
	return parts, err
}

// troupe is followers on goroutines.
type troupe struct {
	wire
	t       *testing.T
	nodes   int // for the next Enlist
	build   func(node int) *ecs.World
	lose    func() bool // is asked before each round
	dismiss context.CancelCauseFunc
	group   sync.WaitGroup
}

func newTroupe(t *testing.T, nodes int, build func(node int) *ecs.World) *troupe {
	return &troupe{t: t, nodes: nodes, build: build, lose: func() bool { return false }, dismiss: func(error) {}}
}

func (tr *troupe) end() {
	tr.dismiss(nil)
	tr.group.Wait()
}

func (tr *troupe) Changed() bool { return tr.nodes != len(tr.lines) }

func (tr *troupe) Enlist(ctx context.Context, capture func() ([]byte, error)) (int, error) {
	tr.end()
	state, err := capture()
	ended, dismiss := context.WithCancelCause(context.Background())
	lines := make([][]chan []byte, tr.nodes)
	for from := range lines {
		for range lines {
			lines[from] = append(lines[from], make(chan []byte, 4))
		}
	}
	tr.wire, tr.dismiss = wire{0, lines, ended}, dismiss
	for node := 1; node < len(lines); node++ {
		w := tr.build(node)
		tr.group.Go(func() {
			dismiss(w.Follow(ctx, wire{node, lines, ended}, ecs.FollowConfig{State: state, Node: node, Nodes: len(lines)}))
		})
	}
	tr.t.Cleanup(tr.end) // before their worlds are closed
	return len(lines), err
}

func (tr *troupe) Share(ctx context.Context, part []byte) ([][]byte, error) {
	if len(tr.lines) > 1 && tr.lose() {
		return nil, ecs.CodeNodeLost
	}
	return tr.wire.Share(ctx, part)
}

// newHive is the colony with lookups, edits and inputs in place of its serial system.
func newHive(t *testing.T, shards int, rows *atomic.Int64) *ecs.World {
	w := newWorld(t, sharded(shards))
	check(t, ecs.Declare(w, ecs.Component[Hungry]{Sparse: true}))
	check(t, w.Add(
		ecs.Each("smell", smell, ecs.Every(3)),
		ecs.Each("live", live),
		ecs.Each4("pine", func(t *ecs.Tick, hungry ecs.WriteSome[Hungry], parents ecs.Read[ecs.ChildOf], ants ecs.Lookup[Ant], all ecs.All[Ant]) {
			rows.Add(int64(t.Len()))
			for i := range t.Len() {
				if parent, _ := ants.Get(parents[i].Target); parent.Age%2 == 0 {
					hungry.Set(i, Hungry{uint64(len(parent.Trail) + int(all.Values[len(all.Values)/2].Age))})
				}
			}
		}),
		ecs.Each3("count", func(t *ecs.Tick, _ ecs.Changed[Hungry], hungry ecs.Read[Hungry], census ecs.Reduce[Census]) {
			for i := range t.Len() {
				census.Add(Census{Fed: uint64(t.Entity(i)) + hungry[i].Since})
			}
		}, ecs.Every(4)),
		ecs.Once("adopt", func(t *ecs.Tick, q *struct {
			names  ecs.Inputs[string]
			gone   ecs.Removed[Ant]
			spawn  ecs.Spawner[Ant]
			relate ecs.Relater[ecs.ChildOf]
			out    ecs.Emitter[Hatched]
		}) {
			q.out.Push(Hatched{uint64(len(q.gone))})
			for _, name := range q.names {
				q.relate.Relate(q.spawn.Spawn(Ant{Stock: map[string]int{"a": 1}}), q.spawn.Spawn(Ant{Name: name, Stock: map[string]int{"b": 1}}), ecs.ChildOf{})
			}
		})))
	(&colony{World: w}).found(t)
	return w
}

// keepPace steps a spread hive beside a plain one, and compares them now and then.
func keepPace(t *testing.T, leader *ecs.World, spread *ecs.Spread, between func(tick int)) {
	one := newHive(t, 1, new(atomic.Int64))
	for tick := 1; tick <= 35; tick++ {
		for _, w := range []*ecs.World{one, leader} {
			check(t, errors.Join(ecs.Send(w, fmt.Sprint("foundling ", tick)), w.Step(t.Context(), 1)))
			if tick%5 == 0 {
				ecs.Drain[Hatched](w, nil)
			}
			if tick == 18 {
				if w == leader {
					check(t, spread.Reshare(t.Context()))
				}
				must(ecs.Spawn(w, Ant{Name: "stray", Stock: map[string]int{"c": 1}}))
			}
		}
		// One node alone is looked at, and tidied.
		for range must(ecs.NewQuery[ecs.Changed[Ant]](leader)).Spans() {
			break
		}
		check(t, leader.Shrink())
		if between(tick); tick%7 == 0 {
			sameState(t, fmt.Sprint("tick ", tick), leader, one)
		}
	}
	check(t, spread.Close(t.Context()))
	check(t, errors.Join(one.Step(t.Context(), 1), leader.Step(t.Context(), 1)))
	sameState(t, "alone again", leader, one)
}

func TestASpreadWorldGivesTheResultOfOne(t *testing.T) {
	for _, nodes := range []int{1, 2, 3} {
		rows := make([]atomic.Int64, nodes)
		build := func(node int) *ecs.World { return newHive(t, 1+node, &rows[node]) }
		leader := build(0)
		spread := must(leader.Lead(t.Context(), newTroupe(t, nodes, build), ecs.LeadConfig{CheckpointInterval: time.Hour}))
		keepPace(t, leader, spread, func(int) {
			total := 0
			for _, count := range spread.EntitiesByNode() {
				total += count
			}
			equal(t, "entities", total, leader.Len())
		})
		for node := range rows {
			if rows[node].Load() == 0 {
				t.Errorf("node %d of %d did no work", node, nodes)
			}
		}
	}
}

// Nodes are lost in every sort of round, also while the world recovers.
func TestNodesComeAndGo(t *testing.T) {
	for seed := range seeds(4, 2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, losses, due := rand.New(rand.NewPCG(seed, 0)), 0, 0
			build := func(node int) *ecs.World { return newHive(t, 1+node%2, new(atomic.Int64)) }
			leader, followers := build(0), newTroupe(t, 3, build)
			followers.lose = func() bool {
				if due == 0 || random.IntN(4) > 0 {
					return false
				}
				losses, due, followers.nodes = losses+1, due-1, 1+random.IntN(4)
				return true
			}
			spread := must(leader.Lead(t.Context(), followers, ecs.LeadConfig{CheckpointInterval: max(1, time.Duration(seed%2)*time.Hour)}))
			census := ecs.WatchResource[Census](leader)
			keepPace(t, leader, spread, func(tick int) {
				if tick%3 == 1 {
					due, followers.nodes = 2, 2+random.IntN(2)
				}
				if len(census.Updates()) > 0 {
					equal(t, "the tick that a subscriber sees", (<-census.Updates()).Tick, uint64(tick))
				}
			})
			if losses < 5 {
				t.Errorf("only %d nodes were lost", losses)
			}
		})
	}
}

func TestWhatASpreadWorldRefuses(t *testing.T) {
	serial, onDevice := ecs.Serial("alone", func(*ecs.Tick, *ecs.World) {}), ecs.OnKernel("heal", &device{})
	finalized := ecs.Component[Frozen]{Finalize: func(ecs.Entity, Frozen) {}}
	alone := newTroupe(t, 1, nil)
	_, err := newWorld(t, sharded(1), serial).Lead(t.Context(), alone, ecs.LeadConfig{CheckpointInterval: time.Hour})
	refused(t, err, ecs.CodeSchedule, `"alone"`, "serial")
	refused(t, newWorld(t, sharded(1)).Follow(t.Context(), wire{}, ecs.FollowConfig{Node: 2, Nodes: 2}), ecs.CodeMisuse, "1 to 1")
	refused(t, newWorld(t, sharded(1)).Follow(t.Context(), wire{}, ecs.FollowConfig{State: []byte(`"walk"`), Node: 1, Nodes: 2}), ecs.CodeSchedule, `["walk"]`)

	w := newWorld(t, sharded(1))
	must(w.Lead(t.Context(), alone, ecs.LeadConfig{CheckpointInterval: time.Hour}))
	_, err = w.Lead(t.Context(), alone, ecs.LeadConfig{CheckpointInterval: time.Hour})
	refused(t, err, ecs.CodeMisuse, "already")
	refused(t, w.Add(serial), ecs.CodeSchedule, "serial")
	refused(t, w.Add(onDevice), ecs.CodeSchedule, "device")
	refused(t, ecs.Declare(w, finalized), ecs.CodeComponent, "finalizer")
	refused(t, ecs.LoadAsync(w, must(ecs.Spawn(w, Health(1))), func(context.Context) (Score, error) { return 0, nil }), ecs.CodeMisuse, "input")
}

func TestNodesThatDifferHalt(t *testing.T) {
	build := func(int) *ecs.World { return newHive(t, 1, new(atomic.Int64)) }
	leader := build(0)
	must(leader.Lead(t.Context(), newTroupe(t, 2, build), ecs.LeadConfig{CheckpointInterval: time.Hour}))
	must(ecs.Spawn(leader, Health(1)))
	refused(t, leader.Step(t.Context(), 1), ecs.CodeHalted, "not in the state of this one")
}

func TestASubscriberSeesTheValuesOfOtherNodes(t *testing.T) {
	var onFollower *ecs.Subscription[int]
	build := func(int) *ecs.World {
		w := newWorld(t, sharded(1), ecs.Each1("heal", func(_ *ecs.Tick, health ecs.Write[Health]) {
			for i := range health {
				health[i]++
			}
		}))
		onFollower = ecs.WatchCount(w)
		return w
	}
	leader, followers, rounds := build(0), newTroupe(t, 2, build), 0
	followers.lose = func() bool { rounds++; return rounds == 4 } // the gather of tick 2
	far := must(ecs.SpawnAll(leader, make([]Health, 8)))[7]
	must(leader.Lead(t.Context(), followers, ecs.LeadConfig{CheckpointInterval: time.Hour}))
	health := ecs.WatchEntity[Health](leader, far)
	for tick := uint64(1); tick <= 4; tick++ {
		check(t, leader.Step(t.Context(), 1))
		equal(t, "the update", <-health.Updates(), ecs.Update[Health]{Tick: tick, Value: Health(tick), Present: true})
	}
	refused(t, onFollower.Err(), ecs.CodeMisuse, "only the leader")

	health.Close()
	before := rounds
	check(t, leader.Step(t.Context(), 1))
	equal(t, "the rounds of a tick that nobody watches", rounds-before, 1)
}

func TestAQueryMissesNoChangeOnAnotherNode(t *testing.T) {
	for _, ranked := range []bool{false, true} {
		build := func(int) *ecs.World {
			w := newWorld(t, sharded(1), ecs.Each1("heal", func(*ecs.Tick, ecs.Write[Health]) {}))
			if ranked {
				check(t, w.Add(ecs.Each1("notice", func(*ecs.Tick, ecs.Changed[Health]) {}, ecs.Every(3))))
			}
			return w
		}
		leader := build(0)
		must(ecs.SpawnAll(leader, make([]Health, 8)))
		spread := must(leader.Lead(t.Context(), newTroupe(t, 2, build), ecs.LeadConfig{CheckpointInterval: time.Hour}))
		changed := must(ecs.NewQuery[ecs.Changed[Health]](leader))
		for tick := 1; tick <= 7; tick++ {
			check(t, errors.Join(leader.Step(t.Context(), 1), spread.Gather(t.Context())))
			rows := 0
			for range changed.Rows() {
				rows++
			}
			equal(t, fmt.Sprint("the changes of tick ", tick), rows, 8)
		}
	}
}
