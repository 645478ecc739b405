package cloth

// Each substep projects every constraint once, with compliance: Macklin and others,
// "Small Steps in Physics Simulation" (2019).

import (
	"cmp"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
)

// Config tunes all cloth of a world. The zero value works.
type Config struct {
	// Substeps is the number of parts of a tick. Twice as many make a stiff constraint
	// stretch a quarter as much. The default is 20.
	Substeps int `toml:"substeps"`
}

// Validate returns an error that names the first setting out of range.
func (c Config) Validate() error {
	if c.Substeps < 0 || c.Substeps > 1024 {
		return diagnostics.BadSetting("substeps", fmt.Sprintf("must be from 1 to 1024, or 0 for the default, not %d", c.Substeps))
	}
	return nil
}

// Add gives a world the system "cloth". Shards share the cloths, not the points
// of one.
func Add(w *ecs.World, config Config) (err error) {
	if err := config.Validate(); err != nil {
		return err
	}
	s := &system{substeps: cmp.Or(config.Substeps, 20), owners: map[*linalg.Vec3]ecs.Entity{}}
	if err := s.solids.Open(w); err != nil {
		return err
	}
	if s.query, err = ecs.NewQuery[columns](w); err != nil {
		return err
	}
	s.moving.Body = func(i, _ int) { s.move(&s.cloths[i]) }
	return w.Add(ecs.Serial("cloth", s.tick))
}

type columns struct{ Cloths ecs.Write[Cloth] }

type system struct {
	substeps int
	step     float32
	solids   solid.Set
	query    *ecs.Query[columns]
	cloths   []Cloth                     // during a tick; they share their points with the components
	owners   map[*linalg.Vec3]ecs.Entity // during a tick, by the first of some positions or velocities
	moving   ecs.Loop
}

func (s *system) tick(t *ecs.Tick, w *ecs.World) {
	s.cloths, s.step = s.cloths[:0], float32(t.Step)
	defer clear(s.owners)
	for span, q := range s.query.Spans() {
		for i := range q.Cloths {
			if fault := q.Cloths[i].fault(); fault != "" {
				t.Check(solid.BadValue(span.Entity(i), "is a cloth that "+fault))
			}
			t.Check(s.claim(q.Cloths[i].Positions, span.Entity(i)))
			t.Check(s.claim(q.Cloths[i].Velocities, span.Entity(i)))
		}
		s.cloths = append(s.cloths, q.Cloths...)
	}
	if len(s.cloths) > 0 && s.step > 0 {
		t.Check(s.solids.Update(w, s.step))
		w.Team().Run(&s.moving, len(s.cloths))
	}
	clear(s.cloths)
}

// claim refuses points that another cloth has too. Shards would race to move them.
func (s *system) claim(points []linalg.Vec3, e ecs.Entity) error {
	if len(points) == 0 {
		return nil
	}
	if other, taken := s.owners[&points[0]]; taken {
		return solid.BadValue(e, fmt.Sprintf("is a cloth that shares its points with entity %v; spawn a Clone of it", other))
	}
	s.owners[&points[0]] = e
	return nil
}

// move keeps each point's displacement in a substep in the place of its
// velocity. The difference of two positions would lose most of its digits.
func (s *system) move(c *Cloth) {
	h, moves := s.step/float32(s.substeps), c.Velocities
	kept := 1 / (1 + float32(c.Drag*h))
	pull := s.solids.Gravity.PlusScaled(c.Wind, c.Drag*kept).Times(h * h)
	for i := range moves {
		moves[i].Scale(h)
	}
	for left := s.substeps - 1; left >= 0; left-- {
		for i, pinned := range c.Pinned {
			if !pinned {
				moves[i] = pull.PlusScaled(moves[i], kept)
			}
		}
		c.tighten(1 / (h * h))
		for i, pinned := range c.Pinned {
			if !pinned {
				moves[i] = s.collide(c.Positions[i], moves[i], c.Thickness, h, float32(left)*h)
			}
			c.Positions[i].Add(moves[i])
		}
	}
	for i := range moves {
		moves[i] = moves[i].Over(h)
	}
}

func (c *Cloth) tighten(rateSquared float32) {
	positions := c.Positions
	moves, pinned := c.Velocities[:len(positions)], c.Pinned[:len(positions)]
	for _, l := range c.Constraints {
		freeA, freeB := float32(1), float32(1)
		if pinned[l.A] {
			freeA = 0
		}
		if pinned[l.B] {
			freeB = 0
		}
		a, b := &moves[l.A], &moves[l.B]
		between := positions[l.B].Minus(positions[l.A]).Plus(b.Minus(*a))
		length := between.Length()
		if divisor := length * (freeA + freeB + float32(l.Compliance*rateSquared)); divisor > 1e-20 {
			share := (length - l.Length) / divisor
			a.AddScaled(between, share*freeA)
			b.AddScaled(between, -share*freeB)
		}
	}
}

// collide returns a point's displacement, as the shapes allow it.
func (s *system) collide(from, move linalg.Vec3, thickness, h, ago float32) linalg.Vec3 {
	var touch solid.Touch
	for one := range s.solids.Near(from.Plus(move), thickness) {
		if one.Touch(from.Plus(move), thickness, ago, &touch) {
			// A point that starts deep inside comes out at a walk, not as a shot.
			carried := touch.Velocity.Times(h)
			relative := move.Minus(carried)
			pushed := max(min(thickness-touch.Distance, float32(escapeSpeed*h)-relative.Dot(touch.Normal)), 0)
			move = touch.Slide(relative.PlusScaled(touch.Normal, pushed), pushed).Plus(carried)
		}
	}
	return move
}

// escapeSpeed is the most at which a shape pushes a point out of itself.
const escapeSpeed = 1
