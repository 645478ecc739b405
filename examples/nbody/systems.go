package nbody

import "github.com/atoll/atoll/ecs"

// Systems returns one velocity Verlet step. The scheduler sees that gravity looks
// up what drift writes, so it puts a sync there and fuses the systems on each side.
func Systems() []ecs.System { return SystemsAround(ecs.Each("gravity", gravity)) }

// SystemsAround is [Systems] with another system for gravity, such as a kernel.
func SystemsAround(gravity ecs.System) []ecs.System {
	return []ecs.System{
		ecs.Each2("first kick", halfKick),
		ecs.Each2("drift", drift),
		gravity,
		ecs.Each2("second kick", halfKick),
	}
}

func halfKick(t *ecs.Tick, velocities ecs.Write[Velocity], fields ecs.Read[Field]) {
	for i := range velocities {
		velocities[i].AddScaled(fields[i].Acceleration, t.Step/2)
	}
}

func drift(t *ecs.Tick, bodies ecs.Write[Body], velocities ecs.Read[Velocity]) {
	for i := range bodies {
		bodies[i].Position.AddScaled(velocities[i].DVec3, t.Step)
	}
}

// pairs is some of the bodies, and all that attract them.
type pairs struct {
	Fields  ecs.Write[Field]
	Targets ecs.Read[Body]
	Sources ecs.All[Body]
}

func gravity(_ *ecs.Tick, q *pairs) {
	attract(q.Fields, q.Targets, q.Sources.Values)
}
