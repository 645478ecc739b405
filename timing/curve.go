package timing

import (
	"math"
)

// A Curve shapes progress: it takes x from 0 to 1 to a result that runs from 0
// to 1 too, and may overshoot on the way. [Easing], [Bezier] and [Staircase] are
// curves, and plain values that any goroutine may use.
type Curve interface {
	At(x float64) float64
}

// A Bezier is a curve as CSS's cubic-bezier() defines it. The zero value is a
// straight line.
type Bezier struct{ x1, y1, x2, y2 float64 }

// NewBezier returns the curve from (0, 0) to (1, 1) with two control points.
// Each x is from 0 to 1, and each y is finite.
func NewBezier(x1, y1, x2, y2 float64) (Bezier, error) {
	if !within(x1, 0, 1) || !within(x2, 0, 1) || !finite(y1) || !finite(y2) {
		return Bezier{}, badAnimation("cubic-bezier(%v, %v, %v, %v): each x must be from 0 to 1, and each y finite", x1, y1, x2, y2)
	}
	return Bezier{x1, y1, x2, y2}, nil
}

// At returns the curve's y at x. Past either end the curve goes on along its
// tangent, or flat if that is vertical.
func (b Bezier) At(x float64) float64 {
	switch {
	case x > 0 && x < 1:
		y, _ := bezierAt(b.y1, b.y2, b.solve(x))
		return y
	case x >= 1:
		return 1 + alongTangent(x-1, 1-b.x2, 1-b.y2, 1-b.x1, 1-b.y1)
	default:
		return alongTangent(x, b.x1, b.y1, b.x2, b.y2)
	}
}

// alongTangent returns the rise over a run from one end, given the two control
// points as seen from there. A point on that end gives no direction.
func alongTangent(run, nearX, nearY, farX, farY float64) float64 {
	if nearX == 0 && nearY == 0 {
		nearX, nearY = farX, farY
	}
	switch {
	case nearX == 0 && nearY == 0:
		return run
	case nearX == 0 || nearY == 0 || run == 0:
		return 0
	}
	return run * nearY / nearX
}

// solve returns the parameter at which the curve reaches x. It takes Newton's
// steps, and halves the bracket where one would leave it.
func (b Bezier) solve(x float64) float64 {
	low, high, t := 0.0, 1.0, x
	for range 64 {
		reached, slope := bezierAt(b.x1, b.x2, t)
		miss := reached - x
		if math.Abs(miss) <= x*0x1p-51 {
			break
		}
		if miss < 0 {
			low = t
		} else {
			high = t
		}
		if t -= miss / slope; !(t > low && t < high) {
			t = float64((low + high) / 2)
		}
	}
	return t
}

// bezierAt evaluates one coordinate of the curve, whose control values are 0, p, q and 1.
func bezierAt(p, q, t float64) (value, slope float64) {
	a, b, c := float64(p*t), lerp(p, q, t), lerp(q, 1, t)
	a, b = lerp(a, b, t), lerp(b, c, t)
	return lerp(a, b, t), 3 * (b - a)
}

// Jump says at which ends a [Staircase] jumps, as in CSS's steps().
type Jump uint8

// The ends at which a staircase can jump.
const (
	JumpEnd Jump = iota
	JumpStart
	JumpNone
	JumpBoth
)

// A Staircase is a curve of equal steps. The zero value jumps once, at the end.
type Staircase struct {
	steps uint32
	jump  Jump
}

const maxStairs = 1 << 24

// NewStaircase returns a curve of n equal steps, as CSS's steps() defines it.
func NewStaircase(n int, jump Jump) (Staircase, error) {
	least := 1
	if jump == JumpNone {
		least = 2
	}
	switch {
	case jump > JumpBoth:
		return Staircase{}, badAnimation("jump %d is none of JumpEnd, JumpStart, JumpNone and JumpBoth", jump)
	case n < least || n > maxStairs:
		return Staircase{}, badAnimation("a staircase with this jump has from %d to %d steps, not %d", least, maxStairs, n)
	}
	return Staircase{uint32(n), jump}, nil
}

// At returns the height of the step at x, which is clamped to [0, 1].
func (s Staircase) At(x float64) float64 {
	jumps := float64(max(s.steps, 1))
	step := math.Floor(clamp01(x) * jumps)
	switch s.jump {
	case JumpStart:
		step++
	case JumpNone:
		jumps--
	case JumpBoth:
		step, jumps = step+1, jumps+1
	}
	return min(step, jumps) / jumps
}

// clamp01 takes NaN to 0.
func clamp01(x float64) float64 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func lerp(a, b, t float64) float64 { return a + float64((b-a)*t) }
