package fluid

import (
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/kit/physics/internal/sph"
	"github.com/atoll/atoll/linalg"
)

const blockDrops = 64

type columns struct{ Drops ecs.Write[Drop] }

// drop is a Drop during a tick.
type drop struct {
	position linalg.Vec3
	density  float32 // as a multiple of that at rest
	velocity linalg.Vec3
	load     float32 // its compression over the square of its density
}

// system is the working memory of a tick. Nothing in it outlives one.
type system struct {
	Config
	solids solid.Set
	query  *ecs.Query[columns]
	team   ecs.Team
	// These are a substep's seconds, those left after it, and the speed of sound.
	substep, ago, sound float32

	drops, next []drop
	rows        []int32       // by drop: its place in the query
	walls       []linalg.Vec3 // by drop: the way in which shapes lower its density most
	neighbours

	weighing, pushing ecs.Loop
}

func newSystem() *system {
	s := &system{}
	s.listing = ecs.Loop{Block: blockDrops, Body: s.list}
	s.weighing = ecs.Loop{Block: blockDrops, Body: s.weigh}
	s.pushing = ecs.Loop{Block: blockDrops, Body: s.push}
	return s
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (s *system) tick(w *ecs.World, step float32) error {
	if err := s.gather(); err != nil || len(s.drops) == 0 || step == 0 {
		return err
	}
	if saved, _ := ecs.GetResource[Config](w); saved.Spacing != s.Spacing {
		return diagnostics.Error(physics.CodeBadValue, "the world has drops of spacing $saved$, as from a snapshot, but its fluid was added with $spacing$; use the first",
			diagnostics.With("saved", saved.Spacing), diagnostics.With("spacing", s.Spacing))
	}
	if err := s.solids.Update(w, step); err != nil {
		return err
	}
	n := len(s.drops)
	s.team, s.substep, s.next, s.walls = w.Team(), step/float32(s.Substeps), resized(s.next, n), resized(s.walls, n)
	s.sound = sph.Courant * s.Spacing / s.substep
	for left := s.Substeps - 1; left >= 0; left-- {
		if left == s.Substeps-1 || s.stale() {
			if err := s.findNeighbours(); err != nil {
				return err
			}
		}
		s.ago = float32(left) * s.substep
		s.team.Run(&s.weighing, n)
		s.team.Run(&s.pushing, n)
		s.drops, s.next = s.next, s.drops
	}
	s.scatter()
	return nil
}

func (s *system) gather() error {
	s.drops, s.rows = s.drops[:0], s.rows[:0]
	for span, q := range s.query.Spans() {
		for i, d := range q.Drops {
			if err := sph.Check(span.Entity(i), d.Position, d.Velocity); err != nil {
				return err
			}
			s.drops, s.rows = append(s.drops, drop{position: d.Position, velocity: d.Velocity}), append(s.rows, int32(len(s.rows)))
		}
	}
	return nil
}

func (s *system) scatter() {
	for i, row := range s.rows {
		s.next[row] = s.drops[i]
	}
	drops := s.next
	for _, q := range s.query.Spans() {
		for i, d := range drops[:len(q.Drops)] {
			q.Drops[i] = Drop{d.position, d.density * s.Density, d.velocity, max(d.density-1, 0) * s.Density * s.sound * s.sound}
		}
		drops = drops[len(q.Drops):]
	}
}

// weigh finds densities, and lists the pairs that are within reach.
func (s *system) weigh(from, to int) {
	b, drops, reach := &s.blocks[from/blockDrops], s.drops, sph.Reach*s.Spacing
	pairs, scale, kept, first := b.pairs[:len(b.near)], 1/(reach*reach), int32(0), int32(0)
	for i := from; i < to; i++ {
		d, own, end := &drops[i], kept, b.nearEnds[i-from]
		position := d.position
		for _, j := range b.near[first:end] {
			squared := drops[j].position.Minus(position).LengthSquared() * scale
			if pairs[kept] = (pair{j, squared}); squared < 1 {
				kept++
			}
		}
		sum := float32(1)
		for k := own; k < kept; k++ {
			q := solid.Sqrt(pairs[k].q)
			pairs[k].q, sum = q, sum+sph.Weight(q)
		}
		first, b.pairEnds[i-from] = end, kept
		d.density = float32(sum*sph.Volume) + s.weighWalls(i, reach)
		d.load = max(d.density-1, 0) / (d.density * d.density)
	}
}

// weighWalls returns the density that shapes stand in for. Where several meet,
// each takes its share of what the others have left.
func (s *system) weighWalls(i int, reach float32) (total float32) {
	var away linalg.Vec3
	var touch solid.Touch
	for one := range s.solids.Near(s.drops[i].position, reach) {
		if one.Touch(s.drops[i].position, reach, s.ago, &touch) {
			share, slope := sph.Wall(touch.Distance / reach)
			away = away.Times(1-share).PlusScaled(touch.Normal, slope*(1-total))
			total += float32(share * (1 - total))
		}
	}
	s.walls[i] = away
	return total
}

// push moves the drops by pressure, viscosity and gravity.
func (s *system) push(from, to int) {
	b, drops, reach := &s.blocks[from/blockDrops], s.drops, sph.Reach*s.Spacing
	stiffness, viscosity := s.sound*s.sound/reach, s.Viscosity/(s.sound*2*reach)
	first := int32(0)
	for i := from; i < to; i++ {
		d, end := drops[i], b.pairEnds[i-from]
		var force linalg.Vec3
		for _, p := range b.pairs[first:end] {
			other := &drops[p.other]
			away := d.position.Minus(other.position)
			drag := float32(away.Dot(d.velocity.Minus(other.velocity))*viscosity) / (float32(p.q*p.q) + 0.0025)
			force.AddScaled(away, (d.load+other.load-drag)*sph.Slope(p.q))
		}
		first = end
		force = force.Times(sph.Volume/reach).PlusScaled(s.walls[i], d.load)
		d.velocity.AddScaled(s.solids.Gravity.PlusScaled(force, stiffness), s.substep)
		if speed, limit := d.velocity.Length(), sph.Mach*s.sound; speed > limit {
			d.velocity.Scale(limit / speed)
		}
		d.position.AddScaled(d.velocity, s.substep)
		if s.walls[i] != (linalg.Vec3{}) {
			s.keepOut(&d)
		}
		s.next[i] = d
	}
	b.travel = 0
	for i := from; i < to; i++ {
		b.travel = max(b.travel, s.next[i].position.Minus(s.grid.Sorted().At(i)).LengthSquared())
	}
}

// keepOut stops a drop that pressure has not held back, such as a lone one.
func (s *system) keepOut(d *drop) {
	var touch solid.Touch
	clearance := float32(sph.Clearance * s.Spacing)
	for one := range s.solids.Near(d.position, clearance) {
		if one.Touch(d.position, clearance, s.ago, &touch) {
			d.position.AddScaled(touch.Normal, clearance-touch.Distance)
			d.velocity = touch.Rebound(d.velocity, 0)
		}
	}
}
