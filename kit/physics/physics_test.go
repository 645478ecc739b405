package physics_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	f "github.com/atoll/atoll/kit/physics/internal/fixture"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// pile spawns boxes and spheres above a tank, with a paddle that turns in it.
func pile(w *ecs.World, across, bodies int) {
	f.Tank(w, float32(across), float32(across))
	paddle := f.Must(ecs.Spawn(w, physics.Fixed{Pose: physics.At(2, 0.1, 2), Shape: physics.Box(1, 0.1, 0.1)}))
	f.Check(ecs.Set(w, paddle, physics.Motion{Angular: f.V(0, 1, 0)}))
	chance := random.New(random.NumberSeed(1))
	size := func() float32 { return float32(chance.Between(0.35, 0.5)) }
	for i := range bodies {
		b := physics.Body{
			Pose:  physics.At(float32(i%across)+size(), float32(i/across/across)+0.6, float32(i/across%across)+size()),
			Shape: physics.Sphere(size()).With(0.4, 0.3), Mass: physics.Mass(size()),
		}
		if chance.IntN(2) == 0 {
			b.Shape, b.Rotation = physics.Box(size(), size(), size()), linalg.Euler(size(), size(), size())
		}
		f.Must(ecs.Spawn(w, b))
	}
}

func TestOneResult(t *testing.T) {
	f.OneResult(t, 60, "ec4b66e6907ad26fd6fd7fbbbf48215e", func(*ecs.World) {}, func(w *ecs.World) { pile(w, 5, 100) })
}

func TestOneResultInSlabs(t *testing.T) {
	f.OneResult(t, 6, "75dbc3f7c1b33ea917aa67efd629635d", func(*ecs.World) {}, func(w *ecs.World) { pile(w, 20, 1600) })
}

// In a wall two cells thick, balls touch others far off in the grid's order. Those
// contacts fit no slab or seam, and the shards divide each colour.
func TestOneResultWhenColoursAreShared(t *testing.T) {
	f.OneResult(t, 3, "c51819762dccd68e36ec01565b031b69", func(*ecs.World) {}, func(w *ecs.World) {
		for i := range 4 * 20 * 20 {
			at := physics.At(float32(i%20), float32(i/20%20), float32(i/20/20))
			spawn(w, at, physics.Sphere(0.501), physics.Mass(1+i%7), physics.Motion{})
		}
	})
}

func TestAPileSettlesInItsTankAndAllocatesNothing(t *testing.T) {
	w := f.World(t)
	pile(w, 4, 96)
	f.Check(ecs.RemoveAll[physics.Motion](w, ecs.Without[physics.Mass]{}))
	f.Run(w, 400)
	poses, motions := f.All[physics.Pose](w)[6:], f.All[physics.Motion](w)
	for i, a := range poses {
		if !(linalg.AABB{Min: f.V(0.33, 0.33, 0.33), Max: f.V(3.67, 7, 3.67)}).Contains(a.Position) || motions[i].Linear.Length() > 0.3 {
			t.Errorf("body %d is at %v, with the velocity %v", i, a.Position, motions[i].Linear)
		}
		if slices.ContainsFunc(poses[:i], func(b physics.Pose) bool { return a.Position.Distance(b.Position) < 0.68 }) {
			t.Errorf("body %d is inside another", i)
		}
	}
	f.NoGarbage(t, w)
}

func TestABodyCarriesMoreContactsThanThereAreColours(t *testing.T) {
	w := f.World(t)
	ground(w)
	spawn(w, physics.At(0, 0.5, 0), physics.Box(6, 0.5, 6), 100, physics.Motion{})
	for i := range 100 {
		spawn(w, physics.At(float32(i%10)-4.5, 1.25, float32(i/10)-4.5), physics.Box(0.25, 0.25, 0.25), 1, physics.Motion{})
	}
	f.Run(w, 120)
	for _, pose := range f.All[physics.Pose](w)[2:] {
		f.Near(t, "a height", pose.Position.Y, 1.25, 0.005)
	}
}

func TestAPlatformCarriesABox(t *testing.T) {
	w := f.World(t)
	platform := f.Must(ecs.Spawn(w, physics.Fixed{Shape: physics.Box(5, 0.5, 5)}))
	f.Check(ecs.Set(w, platform, physics.Motion{Linear: f.V(1, 0.5, 0)}))
	box := spawn(w, physics.At(0, 1, 0), physics.Box(0.5, 0.5, 0.5), 1000, physics.Motion{})
	f.Run(w, 120)
	f.Near(t, "the platform's error", f.Get[physics.Pose](w, platform).Position.Distance(f.V(2, 1, 0)), 0, 1e-4)
	f.Near(t, "the box's slip", f.Get[physics.Motion](w, box).Linear.Distance(f.V(1, 0.5, 0)), 0, 1e-3)
}

func TestAFastBallStopsAtAThinWall(t *testing.T) {
	w := f.World(t)
	f.Must(ecs.Spawn(w, physics.Fixed{Pose: physics.At(7, 0, 0), Shape: physics.Box(0.01, 5, 5)}))
	ball := spawn(w, physics.Pose{}, physics.Sphere(0.05), 1, physics.Motion{Linear: f.V(300, 0, 0)})
	f.Run(w, 5)
	f.Near(t, "x", f.Get[physics.Pose](w, ball).Position.X, 6.94, 0.01)
}

func TestContactsBeginAndEndOnce(t *testing.T) {
	w := f.World(t)
	floor := ground(w)
	ball := spawn(w, physics.At(1, 2.5, 3), physics.Sphere(0.5), 2, physics.Motion{})
	var events []physics.Contact
	f.Check(w.Add(ecs.Once("listen", func(_ *ecs.Tick, log *ecs.Events[physics.Contact]) { events = append(events, *log...) })))
	f.Run(w, 120)
	w.Despawn(ball)
	f.Run(w, 3)
	if len(events) != 2 || events[0].A != floor || events[0].B != ball || events[1] != (physics.Contact{A: floor, B: ball, Ended: true}) {
		t.Fatalf("got %+v", events)
	}
	speed := math.Sqrt(2 * f.Gravity * 2)
	f.Near(t, "the speed", events[0].Speed, speed, f.Gravity*f.Step)
	f.Near(t, "the impulse", events[0].Impulse, 2*speed, 4*f.Gravity*f.Step)
	f.Near(t, "the point's error", events[0].Point.Distance(f.V(1, 0, 3)), 0, 0.01)
	f.Near(t, "the normal's Y", events[0].Normal.Y, 1, 0)
}

func TestBadValuesNameTheEntity(t *testing.T) {
	nan := float32(math.NaN())
	for text, spoil := range map[string]func(*physics.Body){
		"mass 0":       func(b *physics.Body) { b.Mass = 0 },
		"mass NaN":     func(b *physics.Body) { b.Mass = physics.Mass(nan) },
		"radius -1":    func(b *physics.Body) { b.Shape = physics.Sphere(-1) },
		"size":         func(b *physics.Body) { b.Shape = physics.Box(1, 0, 1) },
		"kind 0":       func(b *physics.Body) { b.Shape = physics.Shape{} },
		"plane with a": func(b *physics.Body) { b.Shape = physics.Plane() },
		"friction":     func(b *physics.Body) { b.Friction = -1 },
		"restitution":  func(b *physics.Body) { b.Restitution = 1.5 },
		"pose {{NaN":   func(b *physics.Body) { b.Position.X = nan },
		"NaN}}":        func(b *physics.Body) { b.Rotation.W = nan },
		"motion":       func(b *physics.Body) { b.Angular.Z = float32(math.Inf(1)) },
	} {
		w, body := f.World(t), physics.Body{Shape: physics.Sphere(1), Mass: 1}
		ground(w)
		spoil(&body)
		f.Fails(t, w, physics.CodeBadValue, "entity "+f.Must(ecs.Spawn(w, body)).String(), text)
	}
	w := f.World(t)
	floor := ground(w)
	f.Check(ecs.Set(w, floor, physics.Mass(1)))
	f.Fails(t, w, physics.CodeBadValue, floor.String(), "no Motion")
	w = f.World(t)
	f.Check(ecs.SetResource(w, physics.Gravity{Vec3: f.V(0, nan, 0)}))
	f.Fails(t, w, physics.CodeBadValue, "gravity")
	for _, config := range []physics.Config{{Substeps: -1}, {BounceSpeed: nan}} {
		if err := physics.Add(w, config); !errors.Is(err, diagnostics.CodeBadSetting) {
			t.Errorf("%+v gave %v", config, err)
		}
	}
}

func TestBodiesInOnePlaceComeApartOrAreRefused(t *testing.T) {
	for _, shape := range []physics.Shape{physics.Sphere(0.5), physics.Box(0.5, 0.5, 0.5)} {
		w := f.World(t)
		f.Check(ecs.SpawnN(w, 2, physics.Body{Shape: shape, Mass: 1}))
		f.Run(w, 60)
		poses := f.All[physics.Pose](w)
		f.Near(t, "the distance", poses[0].Position.Distance(poses[1].Position), 1.25, 0.26)
	}
	w := f.World(t)
	f.Check(ecs.SpawnN(w, 2000, physics.Body{Shape: physics.Sphere(1), Mass: 1}))
	f.Fails(t, w, physics.CodeLimit, "spawn them apart")
}

func TestEveryOverlapIsFoundWhateverTheSizes(t *testing.T) {
	w, chance := f.World(t), random.New(random.NumberSeed(2))
	var balls []physics.Body
	for range 600 {
		at := func() float32 { return float32(chance.Between(-8, 8)) }
		balls = append(balls, physics.Body{Pose: physics.At(at(), at(), at()), Shape: physics.Sphere(float32(0.2 / math.Sqrt(chance.Between(0.003, 1)))), Mass: 1})
	}
	entities, found := f.Must(ecs.SpawnAll(w, balls)), map[[2]ecs.Entity]int{}
	f.Run(w, 1)
	for _, c := range ecs.Peek[physics.Contact](w) {
		found[[2]ecs.Entity{c.A, c.B}]++
	}
	overlaps := 0
	for j, b := range balls {
		for i, a := range balls[:j] {
			if a.Position.Distance(b.Position) < a.Size.X+b.Size.X-1e-4 {
				if overlaps++; found[[2]ecs.Entity{entities[i], entities[j]}] != 1 {
					t.Errorf("%v and %v did not meet once", entities[i], entities[j])
				}
			}
		}
	}
	if overlaps < 100 {
		t.Errorf("only %d pairs overlap", overlaps)
	}
}
