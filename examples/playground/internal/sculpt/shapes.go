package main

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// island is flat at a height of 0, and slopes into the sea. film/sea.wgsl has its
// outline too, for the surf.
func island() *mesh {
	outline := func(p point) point {
		angle := math.Atan2(p.Z, p.X)
		bulge := 1 + 0.045*math.Sin(3*angle+1) + 0.03*math.Sin(5*angle) - 0.04*math.Cos(4*angle)
		return point{X: 8.2 * bulge * p.X, Y: p.Y, Z: 4.6 * bulge * p.Z}
	}
	return new(mesh).turn(56, outline, level{1.24, -0.6, wetSand}, level{1.11, -0.22, sand}, level{1.04, -0.06, sand}, level{0.97, 0, sand}, level{})
}

// lighthouse leaves room for a lamp at a height of 5.6.
func lighthouse() *mesh {
	m := new(mesh).turn(20, nil,
		level{1.25, 0, stone}, level{1.2, 0.45, stone}, level{1, 0.5, cream}, level{0.92, 1.4, coral}, level{0.84, 2.25, cream},
		level{0.77, 3.1, coral}, level{0.7, 3.95, cream}, level{0.64, 4.75, slate}, level{0.95, 5, slate}, level{0.95, 5.1, slate},
		level{0.5, 5.1, cream}, level{0.5, 5.25, cream}, level{0, 5.25, cream})
	m.turn(20, nil, level{0.93, 5.42, slate}, level{0.93, 5.47, slate}, level{0.88, 5.47, slate}, level{0.88, 5.42, slate})
	m.turn(20, nil, level{0, 6, slate}, level{0.7, 6, coral}, level{0.68, 6.08, coral}, level{0.08, 6.6, slate}, level{0, 7, slate})
	post := func(angle, out, radius, from, to float64) {
		aside := func(p point) point { return p.Plus(point{X: out * math.Sin(angle), Z: out * math.Cos(angle)}) }
		m.turn(6, aside, level{radius, from, slate}, level{radius, to, slate}, level{0, to + radius/2, slate})
	}
	for i := range 10 {
		post(float64(i)*math.Pi/5, 0.9, 0.02, 5.1, 5.45)
	}
	for i := range 6 {
		post(float64(i)*math.Pi/3, 0.47, 0.03, 5.25, 6)
	}
	post(-0.5, 0.76, 0.28, 0.5, 1.15) // a door, and two windows
	post(-0.5, 0.68, 0.16, 2.5, 2.8)
	post(-0.5, 0.55, 0.15, 4.18, 4.45)
	return m
}

// palm is 4 high, and leans towards +X.
func palm() *mesh {
	lean := func(p point) point { return p.Plus(point{X: 0.06 * p.Y * p.Y}) }
	var trunk []level
	for i := range 9 {
		radius, y := 0.17-0.009*float64(i), float64(i)*4/9
		trunk = append(trunk, level{radius, y, bark + paint(i%2)}, level{radius + 0.025, y + 4.0/9, darkBark})
	}
	m, crown := new(mesh).turn(7, lean, trunk...), lean(point{Y: 4})
	for i := range 13 {
		turn, rise := linalg.AxisAngle(point{Y: 1}, 2.4*float64(i)), 0.5+0.13*float64(i)
		var frond []row
		for j := range 8 {
			t := float64(j) / 7
			spine, width := point{Y: rise*t - 1.5*t*t, Z: (2.1 - 0.25*rise) * t}, 0.3*math.Sin(math.Pi*math.Pow(t, 0.75))
			r := row{paint: darkLeaf - paint(i/5%2|i/10)}
			for _, side := range []float64{1, 0, -1} {
				r.points = append(r.points, crown.Plus(turn.Rotated(spine.Plus(point{X: side * width, Y: -0.5 * side * side * width}))))
			}
			frond = append(frond, r)
		}
		m.skin(frond...)
	}
	return m
}

func rock() *mesh {
	rough := func(p point) point {
		return p.Plus(point{X: math.Sin(9*p.Z + 5*p.Y), Y: math.Sin(7*p.X + 4*p.Z), Z: math.Sin(8*p.X + 11*p.Y)}.Times(0.12))
	}
	return new(mesh).turn(7, rough, level{0.9, -0.6, stone}, level{1, 0.1, stone}, level{0.8, 0.6, stone}, level{0.4, 0.95, stone}, level{0, 1, stone})
}

// block is a cube from −1 to 1 whose edges are cut off, so that they catch the light.
func block() *mesh {
	ring := func(y, far, near float64) row {
		r := row{paint: cream}
		for _, p := range [][2]float64{{-near, far}, {near, far}, {far, near}, {far, -near}, {near, -far}, {-near, -far}, {-far, -near}, {-far, near}, {-near, far}} {
			r.points = append(r.points, point{X: p[0], Y: y, Z: p[1]})
		}
		return r
	}
	const cut = 0.88
	return new(mesh).skin(ring(-1, 0, 0), ring(-1, cut, cut), ring(-cut, 1, cut), ring(cut, 1, cut), ring(1, cut, cut), ring(1, 0, 0))
}
