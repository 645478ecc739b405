package ecs_test

// When the systems of the random programs run.

import (
	"slices"

	"github.com/atoll/atoll/ecs"
)

// timing gives a new rule a period, a condition and places before or after
// others. Those follow the order of salts, so they close no cycle.
func (r *rule) timing() []ecs.Option {
	if r.period = max(1, r.random.IntN(6)-2); r.action == onInput {
		r.period = 1
	}
	options := []ecs.Option{ecs.Every(r.period)}
	if r.conditional = r.random.IntN(4) == 0; r.conditional {
		options = append(options, ecs.If(r.holds))
	}
	for _, other := range r.rules {
		switch {
		case r.random.IntN(2*len(r.rules)) > 0:
		case r.salt < other.salt:
			r.followers, options = append(r.followers, other), append(options, ecs.Before(other.name))
		default:
			other.followers, options = append(other.followers, r), append(options, ecs.After(other.name))
		}
	}
	return options
}

func (r *rule) holds(d digest) bool { return (d.hash+r.salt)%3 != 0 }

func (r *rule) due(m *model) bool {
	return r.ticks%r.period == 0 && (!r.conditional || r.holds(m.digest))
}

// turn is the place among those added of the first that is r, or must follow it.
func (r *rule) turn() int {
	turn := slices.Index(r.rules, r)
	for _, follower := range r.followers {
		turn = min(turn, follower.turn())
	}
	return turn
}

// plannedRules returns the rules in the order of the plan, having checked that
// each precedes its followers and has moved up no further than that takes.
func (tr *trial) plannedRules() (planned []*rule) {
	for _, stage := range must(tr.world.Plan()) {
		for _, name := range stage.Systems {
			r := tr.rules[slices.IndexFunc(tr.rules, func(r *rule) bool { return r.name == name })]
			if slices.ContainsFunc(planned, func(earlier *rule) bool {
				return earlier == r || slices.Contains(r.followers, earlier) || earlier.turn() > r.turn()
			}) {
				tr.t.Fatalf("%s is planned too late:\n%v", name, must(tr.world.Plan()))
			}
			planned = append(planned, r)
		}
	}
	equal(tr.t, "systems planned", len(planned), len(tr.rules))
	return planned
}
