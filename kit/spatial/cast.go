package spatial

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// maxLaps is how many periods a ray is followed along a periodic axis.
const maxLaps = 64

// Cast takes each point as a sphere of that radius, and returns the first that
// the ray meets, at t from 0 up to limit, which may be infinite. A ray that
// starts inside a sphere meets it at 0. Of several at one t, it returns the
// lowest index. Unless accept is nil, only the points that it accepts count.
//
// On a periodic axis the radius must be under a third of the period.
func (g *Grid[F]) Cast(ray linalg.RayOf[F], radius, limit F, accept func(index int) bool) (index int, t F, ok bool) {
	if g.Len() == 0 || !isLength(radius) || !isLength(limit) || notFinite(ray.Origin) || notFinite(ray.Direction) {
		return 0, 0, false
	}
	origin, direction := linalg.Convert3[float64](ray.Origin), linalg.Convert3[float64](ray.Direction)
	reach := float64(radius) + float64(16*slack*(origin.Length()+float64(radius)+g.cell))
	from, to, stride := g.clip(array(origin), array(direction), reach, float64(limit))
	corner, best := linalg.DVec3{X: reach, Y: reach, Z: reach}, float64(limit)
	// A sphere that is met within a stride has its centre in the box around it.
	for from <= to {
		end := min(max(from+stride, math.Nextafter(from, to)), to)
		a, b := origin.PlusScaled(direction, from), origin.PlusScaled(direction, end)
		middle := a.Lerp(b, 0.5)
		g.runs(a.Min(b).Minus(corner), a.Max(b).Plus(corner), func(first, last int) bool {
			for place := first; place < last; place++ {
				p := linalg.Convert3[float64](g.sorted.At(place))
				p = linalg.DVec3{X: g.axes[0].near(p.X, middle.X), Y: g.axes[1].near(p.Y, middle.Y), Z: g.axes[2].near(p.Z, middle.Z)}
				at, met := linalg.DRay{Origin: origin, Direction: direction}.IntersectSphere(linalg.DSphere{Center: p, Radius: float64(radius)})
				i := int(g.sorted.Index[place])
				if met && (at < best || at == best && (!ok || i < index)) && (accept == nil || accept(i)) {
					index, best, ok = i, at, true
				}
			}
			return true
		})
		if end == to || ok && best < end {
			break
		}
		from = end
	}
	if !ok {
		return 0, 0, false
	}
	return index, F(best), true
}

// clip returns the part of a ray that comes within reach of the points, and how
// far to go along it at a time.
func (g *Grid[F]) clip(origin, direction [3]float64, reach, limit float64) (from, to, stride float64) {
	low, high := array(g.extent.Min), array(g.extent.Max)
	to, longest, fastest, cells := limit, math.Inf(1), 0.0, 0
	for i, a := range g.axes {
		speed := math.Abs(direction[i])
		fastest, cells = max(fastest, speed), cells+a.cells
		enter, leave := float64(low[i])-reach-origin[i], float64(high[i])+reach-origin[i]
		switch {
		case a.period > 0:
			to, longest = min(to, maxLaps*a.period/speed), min(longest, a.period/4/speed)
		case speed > 0:
			enter, leave = enter/direction[i], leave/direction[i]
			from, to = max(from, min(enter, leave)), min(to, max(enter, leave))
		case enter > 0 || leave < 0:
			return 1, 0, 0
		}
	}
	if fastest == 0 || math.IsInf(to, 1) {
		return 0, 0, 0
	}
	if stride = max(g.cell, reach) / fastest; g.config.Periodic == 0 {
		// Points far outside the bounds must not make the walk long.
		return from, to, max(stride, (to-from)/float64(4*cells))
	}
	return from, to, min(max(stride, (to-from)/float64(maxLaps*cells)), longest)
}

// near returns the image of x that is nearest to target.
func (a *axis) near(x, target float64) float64 {
	if a.period == 0 {
		return x
	}
	return x + float64(math.Round((target-x)/a.period)*a.period)
}
