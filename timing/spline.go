package timing

// A cubic track is a chain of Bézier curves. They are built and evaluated by
// mixing alone, so any type that can be mixed can be splined.

// handles are the control points on either side of a key.
type handles[T any] struct{ in, out T }

// handlesAt gives a key the slope of the parabola through it and its two
// neighbours, which is right however unevenly the keys are spaced.
func (t *Track[T]) handlesAt(i int) handles[T] {
	mix, last := t.form.mix, len(t.times)-1
	here := t.values[i]
	before, gapBefore := t.neighbour(i, -1)
	after, gapAfter := t.neighbour(i, 1)
	towardsBefore, towardsAfter := mix(here, before, 1.0/3), mix(here, after, 1.0/3)
	if t.config.Wrap == Clamp && (i == 0 || i == last) {
		return handles[T]{towardsBefore, towardsAfter}
	}
	share := gapBefore / (gapBefore + gapAfter)
	return handles[T]{
		in:  mix(towardsBefore, mix(here, towardsAfter, -gapBefore/gapAfter), share),
		out: mix(mix(here, towardsBefore, -gapAfter/gapBefore), towardsAfter, share),
	}
}

// neighbour returns the key next to key i in a direction, and the time between
// them. Past an end, that is the key which the wrap brings.
func (t *Track[T]) neighbour(i, direction int) (value T, gap float64) {
	if j := i + direction; j >= 0 && j < len(t.times) {
		return t.values[j], max(t.times[j]-t.times[i], t.times[i]-t.times[j])
	}
	if t.config.Wrap != Loop {
		return t.neighbour(i, -direction)
	}
	// Carry the other end's first move over: here + (next - other).
	otherEnd := len(t.times) - 1 - i
	here, other := t.values[i], t.values[otherEnd]
	next, gap := t.neighbour(otherEnd, direction)
	if align := t.form.align; align != nil {
		other = align(other, here)
		next = align(next, other)
	}
	return t.form.mix(other, t.form.mix(here, next, 0.5), 2), gap
}

// spline evaluates the curve after key i, by de Casteljau's method.
func (t *Track[T]) spline(i int, progress float64) T {
	mix, out, in := t.form.mix, t.handles[i].out, t.handles[i+1].in
	a, b, c := mix(t.values[i], out, progress), mix(out, in, progress), mix(in, t.values[i+1], progress)
	value := mix(mix(a, b, progress), mix(b, c, progress), progress)
	if t.form.settle != nil {
		return t.form.settle(value)
	}
	return value
}
