package ai

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// A script decides what leaves return, and notes the order in which they are asked.
type script struct {
	luck  *rand.Rand
	calls []int
}

func (s *script) status(leaf int) Status {
	s.calls = append(s.calls, leaf)
	return Status(s.luck.IntN(3))
}

// A routine is a node as a coroutine, which keeps its place on its own stack: it
// calls pause where the node is Running, and ends early if that returns false.
type routine func(s *script, pause func() bool) Status

// begin returns a function that runs a routine for one tick, and one that abandons it.
func (r routine) begin(s *script) (tick func() Status, abandon func()) {
	return pull(func(yield func(Status) bool) {
		abandoned := false
		if status := r(s, func() bool { abandoned = abandoned || !yield(Running); return !abandoned }); !abandoned {
			yield(status)
		}
	})
}

func pull(statuses iter.Seq[Status]) (func() Status, func()) {
	next, stop := iter.Pull(statuses)
	return func() Status { status, _ := next(); return status }, stop
}

// watched runs a child for as long as before and after each tick allow.
func watched(child routine, before func(*script) bool, after func(ticks int) bool) routine {
	return func(s *script, pause func() bool) Status {
		tick, abandon := child.begin(s)
		defer abandon()
		for ticks := 1; before(s); ticks++ {
			if status := tick(); status != Running {
				return status
			}
			if !after(ticks) || !pause() {
				break
			}
		}
		return Failure
	}
}

func inTurn(children []routine, onward Status) routine {
	return func(s *script, pause func() bool) Status {
		abandoned := false
		for _, child := range children {
			if status := child(s, func() bool { abandoned = !pause(); return !abandoned }); status != onward || abandoned {
				return status
			}
		}
		return onward
	}
}

func byPriority(children []routine) routine {
	return func(s *script, pause func() bool) Status {
		ticks := make([]func() Status, len(children))
		for {
			status := Failure
			for i, child := range children {
				if status == Failure && ticks[i] == nil {
					var abandon func()
					ticks[i], abandon = child.begin(s)
					defer abandon()
				}
				if status == Failure {
					if status = ticks[i](); status == Running {
						continue
					}
				}
				ticks[i] = nil
			}
			if status != Running || !pause() {
				return status
			}
		}
	}
}

func together(children []routine) routine {
	return func(s *script, pause func() bool) Status {
		var ticks []func() Status
		for _, child := range children {
			tick, abandon := child.begin(s)
			defer abandon()
			ticks = append(ticks, tick)
		}
		for failed := false; ; {
			ticks = slices.DeleteFunc(ticks, func(tick func() Status) bool {
				status := Running
				if !failed {
					status = tick()
				}
				failed = failed || status == Failure
				return status == Success
			})
			if len(ticks) == 0 {
				return Success
			}
			if failed || !pause() {
				return Failure
			}
		}
	}
}

func repeated(times int, child routine) routine {
	return func(s *script, pause func() bool) Status {
		for done := 1; child(s, pause) == Success; done++ {
			if done == times {
				return Success
			}
			if !pause() {
				break
			}
		}
		return Failure
	}
}

func growLeaf(luck *rand.Rand) (Node[*script], routine) {
	id, count := luck.Int(), luck.IntN(4)
	if luck.IntN(3) == 0 {
		return Wait[*script](count), func(_ *script, pause func() bool) Status {
			for range count {
				if !pause() {
					break
				}
			}
			return Success
		}
	}
	return Do(func(s *script) Status { return s.status(id) }), func(s *script, pause func() bool) Status {
		for {
			if status := s.status(id); status != Running || !pause() {
				return status
			}
		}
	}
}

// grow returns a random tree, twice.
func grow(luck *rand.Rand, depth int) (Node[*script], routine) {
	if depth == 0 || luck.IntN(6) == 0 {
		return growLeaf(luck)
	}
	id, count, size := luck.Int(), luck.IntN(4), 1+luck.IntN(3)
	holds := func(s *script) bool { return s.status(id) != Failure }
	nodes, routines := make([]Node[*script], size), make([]routine, size)
	for i := range nodes {
		nodes[i], routines[i] = grow(luck, depth-1)
	}
	switch luck.IntN(9) {
	case 0:
		return Sequence(nodes...), inTurn(routines, Success)
	case 1:
		return Selector(nodes...), inTurn(routines, Failure)
	case 2, 3:
		return Priority(nodes...), byPriority(routines)
	case 4:
		return Parallel(nodes...), together(routines)
	case 5:
		return While(holds, nodes[0]), watched(routines[0], holds, func(int) bool { return true })
	case 6:
		return Timeout(count, nodes[0]), watched(routines[0], func(*script) bool { return true }, func(ticks int) bool { return ticks < count })
	case 7:
		return Repeat(count, nodes[0]), repeated(count, routines[0])
	default:
		return Not(nodes[0]), func(s *script, pause func() bool) Status { return Success - routines[0](s, pause)%2 }
	}
}

func TestTreesActAsCoroutines(t *testing.T) {
	seen := map[Status]int{}
	for seed := range uint64(400) {
		root, model := grow(rand.New(rand.NewPCG(seed, 3)), 4)
		tree, err := NewTree(root)
		must(t, err)
		ours, theirs := script{luck: rand.New(rand.NewPCG(seed, 4))}, script{luck: rand.New(rand.NewPCG(seed, 4))}
		var memory Memory
		tick, abandon := model.begin(&theirs)
		for i := range 40 {
			got, want := tree.Tick(&ours, &memory), tick()
			if seen[got]++; got != want || !slices.Equal(ours.calls, theirs.calls) {
				t.Fatalf("seed %d, tick %d: %v after %d calls, want %v after %d", seed, i, got, len(ours.calls), want, len(theirs.calls))
			}
			if got != Running {
				abandon()
				tick, abandon = model.begin(&theirs)
			}
		}
		abandon()
	}
	if min(seen[Failure], seen[Success], seen[Running]) < 1000 {
		t.Errorf("too few of one status: %v", seen)
	}
}

func TestTheMemoryOfAnotherShapeStartsAfresh(t *testing.T) {
	var memory Memory
	for i, c := range []struct {
		root Node[int]
		want Status
	}{
		{Wait[int](1), Running},
		{Sequence(Wait[int](1)), Running},
		{Sequence(Wait[int](1)), Success},
	} {
		tree, err := NewTree(c.root)
		must(t, err)
		if got := tree.Tick(0, &memory); got != c.want {
			t.Errorf("tree %d: got %v, want %v", i, got, c.want)
		}
	}
	if size := unsafe.Sizeof(memory); size != 64 {
		t.Errorf("a Memory takes %d bytes", size)
	}
}

func TestBadTreesAreRefused(t *testing.T) {
	wait := Wait[int](1)
	deep, vast := wait, wait
	for range maxActive - 1 {
		deep = Sequence(deep)
		vast = Selector(vast, vast, vast, vast, vast)
	}
	_, err := NewTree(deep)
	must(t, err)
	for want, root := range map[string]Node[int]{
		"Sequence[1].Not[0].Do has a nil function": Sequence(wait, Not(Do[int](nil))),
		"While has a nil function":                 While(nil, wait),
		"Selector[0].Node is the zero value":       Selector(Node[int]{}),
		"Wait must count from 0":                   Wait[int](-1),
		"has 33 children":                          Parallel(slices.Repeat([]Node[int]{wait}, 33)...),
		"Parallel[14].Wait would run beside":       Parallel(slices.Repeat([]Node[int]{wait}, 15)...),
		"[0].Wait would run beside or under 15":    Sequence(deep),
		"at most 4096 nodes":                       vast,
	} {
		if _, err := NewTree(root); !errors.Is(err, CodeBadTree) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
