package boids

import (
	"math"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// scatter returns boids at random places, flying in random directions.
func scatter(p Params, seed random.Seed) []Boid {
	luck, side := random.New(seed.Generation().Derive("boids")), p.side()
	boids := make([]Boid, p.Boids)
	for i := range boids {
		sin, cos := linalg.SinCos(float32(luck.Between(0, 2*math.Pi)))
		boids[i] = Boid{linalg.Vec2{X: luck.Float32(), Y: luck.Float32()}.Times(side), linalg.Vec2{X: cos, Y: sin}.Times(maxSpeed)}
	}
	return boids
}

// metric makes a figure of all boids into one of a run.
func metric(of func(Params, []Boid) (float64, error)) func(*cli.Run[Params]) (float64, error) {
	return func(run *cli.Run[Params]) (float64, error) {
		query, err := ecs.NewQuery[struct{ Boids ecs.Read[Boid] }](run.World)
		if err != nil {
			return 0, err
		}
		boids := make([]Boid, 0, run.World.Len())
		for _, q := range query.Spans() {
			boids = append(boids, q.Boids...)
		}
		return of(run.Params, boids)
	}
}

// polarization is the length of the mean heading: 1 if all fly one way.
func polarization(_ Params, boids []Boid) (float64, error) {
	var sum linalg.DVec2
	for _, b := range boids {
		sum.Add(linalg.Convert2[float64](b.Velocity).Normalized())
	}
	return sum.Length() / float64(len(boids)), nil
}

func speed(_ Params, boids []Boid) (sum float64, _ error) {
	for _, b := range boids {
		sum += float64(b.Velocity.Length())
	}
	return sum / float64(len(boids)), nil
}

// neighbors is the mean number of others within the distance of sight.
func neighbors(p Params, boids []Boid) (float64, error) {
	points := make([]linalg.Vec2, len(boids))
	for i, b := range boids {
		points[i] = b.Position
	}
	var grid spatial.Grid[float32]
	if err := grid.Configure(p.space()); err != nil {
		return 0, err
	}
	if err := grid.Build2(ecs.Team{}, points); err != nil {
		return 0, err
	}
	found := 0
	for place := range points {
		for range grid.Within(grid.Sorted().At(place), sight) {
			found++
		}
	}
	return float64(found-len(points)) / float64(len(points)), nil
}
