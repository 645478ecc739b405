package gpu

import (
	"errors"
	"strings"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/linalg"
)

// queue puts each row behind those before it, and counts the rows.
var queue = Program{
	Name:  "queue",
	Lanes: 1,
	Source: `
		fn publish(row: u32) { lengths[row_number(row)] = u32(speed(row).x); atomicAdd(&count[0], 1u); }
		fn double(i: u32) { lengths[i] *= 2u; }
		fn update(row: u32) { set_place(row, vec3f(f32(lengths[row_number(row)]), f32(atomicLoad(&count[0])), f32(row_count()))); }`,
	Ports:   []Port{Write[Place]("place"), Read[Speed]("speed")},
	Scratch: []Scratch{{Name: "count", Type: "atomic<u32>", Fixed: 1}, {Name: "lengths", Type: "u32", PerRow: 1}},
	Before:  []Prepass{Clear("count"), EachRow("publish"), EachOf("lengths", "double"), PrefixSum("lengths"), EachOf("lengths", "double")},
}

func TestPassesShareScratch(t *testing.T) {
	s := newStage(t, ecs.Config{})
	s.add(queue, ecs.Without[Still]{})
	s.step(1)
	var entities []ecs.Entity
	// With one lane, the last size is past one dispatch.
	for _, more := range []int{1, 5000, 66_000} {
		flyers := make([]flyer, more)
		for i := range flyers {
			flyers[i].Speed.X = 3
		}
		entities = append(entities, must(ecs.SpawnAll(s.World, flyers))...)
		noError(t, ecs.Set(s.World, must(ecs.Spawn(s.World, flyers[0])), Still{}))
		s.step(2)
		n := float32(len(entities))
		for i, e := range entities {
			if got, _ := ecs.Get[Place](s.World, e); got.Vec3 != (linalg.Vec3{X: float32(12 * i), Y: n, Z: n}) {
				t.Fatalf("row %d of %v is at %v", i, n, got)
			}
		}
	}
}

func TestPassesAllocateNothing(t *testing.T) {
	s := newStage(t, ecs.Config{})
	s.add(queue)
	noError(t, ecs.SpawnN(s.World, 1500, flyer{}))
	s.step(100)
	if allocations := testing.AllocsPerRun(50, func() { s.step(1) }); allocations > 0 && !debug.Enabled {
		t.Errorf("a tick makes %v allocations", allocations)
	}
}

func TestBadPassesAreRefused(t *testing.T) {
	s := newStage(t, ecs.Config{})
	for phrase, change := range map[string]func(*Program){
		"name of its own":    func(p *Program) { p.Scratch = []Scratch{{Name: "place", Type: "u32", Fixed: 1}} },
		`of "vec3f"`:         func(p *Program) { p.Scratch = []Scratch{{Name: "a", Type: "vec3f", Fixed: 1}} },
		"Fixed length":       func(p *Program) { p.Scratch = []Scratch{{Name: "a", Type: "f32"}} },
		"name of a function": func(p *Program) { p.Before = []Prepass{{}} },
		"program lacks":      func(p *Program) { p.Before = []Prepass{Clear("nothing")} },
		"not of u32":         func(p *Program) { p.Before = []Prepass{PrefixSum("count")} },
		"missing(":           func(p *Program) { p.Before = []Prepass{EachRow("missing")} },
	} {
		program := queue
		change(&program)
		if _, err := s.systems.Compile(t.Context(), program); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
	vast := fly
	vast.Scratch = []Scratch{{Name: "vast", Type: "vec4f", PerRow: maxScratch}}
	s.add(vast)
	noError(t, ecs.SpawnN(s.World, 100, flyer{}))
	if err := s.Step(t.Context(), 1); !errors.Is(err, CodeLimit) || !strings.Contains(err.Error(), `"vast"`) {
		t.Errorf("got %v", err)
	}
}
