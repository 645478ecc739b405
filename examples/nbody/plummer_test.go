package nbody

import (
	"math"
	"slices"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

func TestPlummerMatchesTheory(t *testing.T) {
	rows := Plummer(4096, random.NumberSeed(42))
	bodies, fields := bodiesOf(rows), make([]Field, len(rows))
	attract(fields, bodies, bodies)

	var mass, kinetic, potential, alongX float64
	var centre, momentum linalg.DVec3
	var radii []float64
	for i, row := range rows {
		m := row.Body.Mass
		mass += m
		kinetic += m * row.Velocity.LengthSquared() / 2
		alongX += m * row.Velocity.X * row.Velocity.X / 2
		potential -= m * fields[i].Depth / 2
		centre.AddScaled(row.Body.Position, m)
		momentum.AddScaled(row.Velocity.DVec3, m)
		radii = append(radii, row.Body.Position.Length())
	}
	slices.Sort(radii)
	for _, c := range []struct {
		name              string
		got, want, within float64
	}{
		{"mass", mass, 1, 1e-12},
		{"centre", centre.Length(), 0, 1e-12},
		{"momentum", momentum.Length(), 0, 1e-12},
		{"kinetic energy", kinetic, 0.25, 0.01},
		{"kinetic energy along x", alongX, 0.25 / 3, 0.005},
		{"potential energy", potential, -0.5, 0.02},
		{"half-mass radius", radii[len(radii)/2], plummerRadius / math.Sqrt(math.Cbrt(4)-1), 0.03},
	} {
		if math.IsNaN(c.got) || math.Abs(c.got-c.want) > c.within {
			t.Errorf("%s is %v, want %v ± %v", c.name, c.got, c.want, c.within)
		}
	}
}

func TestPlummerFollowsItsSeed(t *testing.T) {
	one, again, other := Plummer(9, random.NumberSeed(1)), Plummer(9, random.NumberSeed(1)), Plummer(9, random.NumberSeed(2))
	if !slices.Equal(one, again) || slices.Equal(one, other) {
		t.Errorf("seeds 1, 1 and 2 give %v, %v and %v", one[0], again[0], other[0])
	}
}
