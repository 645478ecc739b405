package ecs

// After makes a system run after the named ones, which may be added later.
// Without it, systems act as if run in the order added.
func After(names ...string) Option {
	return optionFunc(func(d *declaration) { d.after = append(d.after, names...) })
}

// Before makes a system run before the named ones, which may be added later.
func Before(names ...string) Option {
	return optionFunc(func(d *declaration) { d.before = append(d.before, names...) })
}

// Every makes a system run only in ticks whose number is a multiple of n. It
// misses no change, removal or message in between.
func Every(n int) Option {
	return optionFunc(func(d *declaration) {
		if n < 1 {
			d.failf("Every needs a period of at least 1 tick, not $period$", n)
		}
		d.period = uint64(max(n, 1))
	})
}

// If makes a system run only when a condition on a resource holds, as the
// systems before it leave that resource.
func If[R any](holds func(resource R) bool) Option {
	return optionFunc(func(d *declaration) {
		s := declareStore[R](d, &d.world.resources, &d.uses)
		d.conditions = append(d.conditions, func() bool { return holds(*(*R)(s.value())) })
	})
}

// timing is when a system runs.
type timing struct {
	before, after []string
	period        uint64
	conditions    []func() bool
	takesInputs   bool
}

func (t *timing) timed() bool {
	return len(t.before)+len(t.after)+len(t.conditions) > 0 || t.period > 0
}

func (t *timing) isDueByPeriod(tick uint64) bool { return t.period <= 1 || tick%t.period == 0 }

func (t *timing) isDue(tick uint64) bool {
	if !t.isDueByPeriod(tick) {
		return false
	}
	for _, holds := range t.conditions {
		if !holds() {
			return false
		}
	}
	return true
}
