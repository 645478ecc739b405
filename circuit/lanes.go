package circuit

// A lane is consecutive chips whose functions have one type. It runs in one
// loop, so a chip costs one indirect call, not two. A lone chip with one or two
// inputs, the usual kind in a mixed circuit, does without the loop.

// wiring is a chip with its cells in one runner.
type wiring struct {
	f        any
	in       []cell
	out      cell
	position int
}

// binder returns the loop of a lane, which keeps the running chip's position in at.
type binder func(lane []wiring, at *int) (run func())

func bind1[A, R any](lane []wiring, at *int) func() {
	type op struct {
		f func(A) R
		a *A
		r *R
	}
	ops, first := make([]op, len(lane)), lane[0].position
	for i, w := range lane {
		ops[i] = op{w.f.(func(A) R), valueOf[A](w.in[0]), valueOf[R](w.out)}
	}
	if len(ops) == 1 {
		f, a, r := ops[0].f, ops[0].a, ops[0].r
		return func() { *at = first; *r = f(*a) }
	}
	return func() {
		for i := range ops {
			*at = first + i
			o := &ops[i]
			*o.r = o.f(*o.a)
		}
	}
}

func bind2[A, B, R any](lane []wiring, at *int) func() {
	type op struct {
		f func(A, B) R
		a *A
		b *B
		r *R
	}
	ops, first := make([]op, len(lane)), lane[0].position
	for i, w := range lane {
		ops[i] = op{w.f.(func(A, B) R), valueOf[A](w.in[0]), valueOf[B](w.in[1]), valueOf[R](w.out)}
	}
	if len(ops) == 1 {
		f, a, b, r := ops[0].f, ops[0].a, ops[0].b, ops[0].r
		return func() { *at = first; *r = f(*a, *b) }
	}
	return func() {
		for i := range ops {
			*at = first + i
			o := &ops[i]
			*o.r = o.f(*o.a, *o.b)
		}
	}
}

func bind3[A, B, C, R any](lane []wiring, at *int) func() {
	type op struct {
		f func(A, B, C) R
		a *A
		b *B
		c *C
		r *R
	}
	ops, first := make([]op, len(lane)), lane[0].position
	for i, w := range lane {
		ops[i] = op{w.f.(func(A, B, C) R), valueOf[A](w.in[0]), valueOf[B](w.in[1]), valueOf[C](w.in[2]), valueOf[R](w.out)}
	}
	return func() {
		for i := range ops {
			*at = first + i
			o := &ops[i]
			*o.r = o.f(*o.a, *o.b, *o.c)
		}
	}
}

func bind4[A, B, C, D, R any](lane []wiring, at *int) func() {
	type op struct {
		f func(A, B, C, D) R
		a *A
		b *B
		c *C
		d *D
		r *R
	}
	ops, first := make([]op, len(lane)), lane[0].position
	for i, w := range lane {
		ops[i] = op{w.f.(func(A, B, C, D) R), valueOf[A](w.in[0]), valueOf[B](w.in[1]), valueOf[C](w.in[2]), valueOf[D](w.in[3]), valueOf[R](w.out)}
	}
	return func() {
		for i := range ops {
			*at = first + i
			o := &ops[i]
			*o.r = o.f(*o.a, *o.b, *o.c, *o.d)
		}
	}
}

// variadic keeps the functions of FuncN out of the lanes of Func1.
type variadic[A, R any] func([]A) R

func bindN[A, R any](lane []wiring, at *int) func() {
	type op struct {
		f  variadic[A, R]
		in []*A
		r  *R
	}
	ops, first, widest := make([]op, len(lane)), lane[0].position, 0
	for i, w := range lane {
		ops[i], widest = op{f: w.f.(variadic[A, R]), r: valueOf[R](w.out)}, max(widest, len(w.in))
		for _, c := range w.in {
			ops[i].in = append(ops[i].in, valueOf[A](c))
		}
	}
	scratch := make([]A, widest)
	return func() {
		for i := range ops {
			*at = first + i
			o := &ops[i]
			arguments := scratch[:len(o.in)]
			for j, source := range o.in {
				arguments[j] = *source
			}
			*o.r = o.f(arguments)
		}
	}
}
