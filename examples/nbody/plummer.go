package nbody

import (
	"math"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// plummerRadius is the scale radius at which a sphere of mass 1 has energy -1/4.
const plummerRadius = 3 * math.Pi / 16

// Plummer returns a star cluster in equilibrium: n equal bodies of total mass 1,
// at rest about the origin, with an energy near -1/4. It uses only arithmetic
// and square roots, so a seed gives the same cluster on every CPU.
func Plummer(n int, seed random.Seed) []Row {
	g := random.New(seed.Derive("plummer"))
	rows := make([]Row, n)
	var centre, drift linalg.DVec3
	for i := range rows {
		radius := drawRadius(g)
		escape := math.Sqrt(2 / math.Sqrt(1+float64(radius*radius)) / plummerRadius)
		row := &rows[i]
		row.ID = ID(i)
		row.Body = Body{Position: drawDirection(g).Times(radius * plummerRadius), Mass: 1 / float64(n)}
		row.Velocity = Velocity{drawDirection(g).Times(drawSpeed(g) * escape)}
		centre.AddScaled(row.Body.Position, row.Body.Mass)
		drift.AddScaled(row.Velocity.DVec3, row.Body.Mass)
	}
	for i := range rows {
		rows[i].Body.Position.Sub(centre)
		rows[i].Velocity.Sub(drift)
	}
	return rows
}

// drawRadius returns a distance in scale radii. The mass within r is u³, for
// u = r/√(1+r²), and that is how the largest of three uniform numbers is spread.
func drawRadius(g *random.Generator) float64 {
	for {
		u := max(g.Float64(), g.Float64(), g.Float64())
		if u*u*u < 0.999 { // the rest lies too far out to matter
			return u / math.Sqrt(1-float64(u*u))
		}
	}
}

// drawSpeed returns a share q of the escape speed. Its density is q²(1-q²)^3.5,
// which stays below 0.1.
func drawSpeed(g *random.Generator) float64 {
	for {
		q := g.Float64()
		rest := 1 - float64(q*q)
		if g.Between(0, 0.1) < q*q*rest*rest*rest*math.Sqrt(rest) {
			return q
		}
	}
}

func drawDirection(g *random.Generator) linalg.DVec3 {
	for {
		v := linalg.DVec3{X: g.Between(-1, 1), Y: g.Between(-1, 1), Z: g.Between(-1, 1)}
		if squared := v.LengthSquared(); 0 < squared && squared <= 1 {
			return v.Normalized()
		}
	}
}
