package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/atoll/atoll/ecs"
)

// wire joins nodes in memory: it has a channel from each to each.
type wire struct {
	node  int
	lines [][]chan []byte
}

func (w wire) Share(ctx context.Context, part []byte) ([][]byte, error) {
	for _, line := range w.lines[w.node] {
		line <- slices.Clone(part)
	}
	parts := make([][]byte, len(w.lines))
	for node := range parts {
		select {
		case parts[node] = <-w.lines[node][w.node]:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return parts, nil
}

func spreadOver(t *testing.T, worlds []*ecs.World) {
	lines := make([][]chan []byte, len(worlds))
	for node, w := range worlds {
		for range worlds {
			lines[node] = append(lines[node], make(chan []byte, 2))
		}
		check(t, w.Spread(node, len(worlds), wire{node, lines}))
	}
}

func onAll(t *testing.T, worlds []*ecs.World, do func(context.Context, *ecs.World) error) error {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	errs := make([]error, len(worlds))
	var group sync.WaitGroup
	for node, w := range worlds {
		group.Go(func() {
			if errs[node] = do(ctx, w); errs[node] != nil {
				cancel(errors.New("a peer has failed"))
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// newHive is the colony with lookups, edits and inputs in place of its serial system.
func newHive(t *testing.T, shards int, rows *atomic.Int64) *ecs.World {
	w := newWorld(t, sharded(shards))
	check(t, ecs.Declare(w, ecs.Component[Hungry]{Sparse: true}))
	check(t, w.Add(
		ecs.Each("smell", smell, ecs.Every(3)),
		ecs.Each("live", live),
		ecs.Each4("pine", func(t *ecs.Tick, hungry ecs.Edit[Hungry], parents ecs.Read[ecs.ChildOf], ants ecs.Lookup[Ant], all ecs.All[Ant]) {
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

func TestASpreadWorldGivesTheResultOfOne(t *testing.T) {
	for _, nodes := range []int{1, 2, 3} {
		one, worlds, rows := newHive(t, 1, new(atomic.Int64)), []*ecs.World{}, make([]atomic.Int64, nodes)
		for node := range nodes {
			worlds = append(worlds, newHive(t, 1+node, &rows[node]))
		}
		spreadOver(t, worlds)
		advance := func(ctx context.Context, w *ecs.World) error {
			return errors.Join(ecs.Send(w, fmt.Sprint("foundling ", w.Tick())), w.Step(ctx, 1))
		}
		for tick := 1; tick <= 35; tick++ {
			check(t, advance(t.Context(), one))
			check(t, onAll(t, worlds, advance))
			// One node alone is looked at, and tidied.
			for range must(ecs.NewQuery[ecs.Changed[Ant]](worlds[0])).Spans() {
				break
			}
			check(t, worlds[0].Shrink())
			if tick%7 != 0 {
				continue
			}
			_, err := worlds[0].Checksum()
			refused(t, err, ecs.CodeMisuse, "Gather")
			check(t, onAll(t, worlds, func(ctx context.Context, w *ecs.World) error { return w.Gather(ctx) }))
			for node, w := range worlds {
				sameState(t, fmt.Sprintf("tick %d on node %d of %d", tick, node, nodes), w, one)
			}
		}
		for node := range rows {
			if rows[node].Load() == 0 {
				t.Errorf("node %d of %d did no work", node, nodes)
			}
		}
	}
}

func TestWhatASpreadWorldRefuses(t *testing.T) {
	serial, onDevice := ecs.Serial("alone", func(*ecs.Tick, *ecs.World) {}), ecs.OnKernel("heal", &device{})
	finalized := ecs.Component[Frozen]{Finalize: func(ecs.Entity, Frozen) {}}
	refused(t, newWorld(t, sharded(1), serial).Spread(0, 2, wire{}), ecs.CodeSchedule, `"alone"`, "serial")
	refused(t, newWorld(t, sharded(1)).Spread(2, 2, wire{}), ecs.CodeMisuse, "0 to 1")

	w := newWorld(t, sharded(1))
	check(t, w.Spread(0, 2, wire{}))
	refused(t, w.Add(serial), ecs.CodeSchedule, "serial")
	refused(t, w.Add(onDevice), ecs.CodeSchedule, "device")
	refused(t, ecs.Declare(w, finalized), ecs.CodeComponent, "finalizer")
	refused(t, ecs.Load(w, must(ecs.Spawn(w, Health(1))), func(context.Context) (Score, error) { return 0, nil }), ecs.CodeMisuse, "input")
}

func TestNodesThatDifferHalt(t *testing.T) {
	worlds := []*ecs.World{newHive(t, 1, new(atomic.Int64)), newHive(t, 1, new(atomic.Int64))}
	spreadOver(t, worlds)
	must(ecs.Spawn(worlds[1], Health(1)))
	refused(t, onAll(t, worlds, func(ctx context.Context, w *ecs.World) error { return w.Step(ctx, 1) }), ecs.CodeHalted, "not in the state of this one")
}
