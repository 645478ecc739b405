package main

import (
	"context"
	"math"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/circles"
	"github.com/atoll/atoll/examples/circles/wgsl"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

const (
	circlesMany, circlesFew = 1_000_000, 125_000
	circlesSteps            = 200
	circlesStepTime         = "ms/step"
	circlesRepeats          = "same checksum twice"
)

func init() {
	measure.Register("spatial",
		measure.Benchmark{
			Name: "circles, 1M agents, one shard", Item: "agent", Rounds: 5,
			Ours: circlesEngine(circlesMany, 1),
			Baselines: []measure.Baseline{
				{Name: "plain Go cell list", Work: circlesPlain, Target: measure.Faster(2)},
				{Name: "125,000 agents", Work: circlesEngine(circlesFew, 1), Target: measure.CostAtMost(1.3)},
			},
		},
		measure.Benchmark{
			Name: "circles, 1M agents, GPU", Item: "step", Rounds: 3,
			Ours:   circlesOnGPU,
			Limits: []measure.Limit{measure.AtMost(circlesStepTime, 2), measure.AtLeast(circlesRepeats, 1)},
		},
		measure.Benchmark{
			Name: "grid, build of 1M points", Item: "point",
			Ours:   spatialBuild,
			Limits: []measure.Limit{measure.AllocationsAtMost(0)},
		},
	)
}

// circlesEngine times one tick in each round, so all sides see the same steps of the model.
func circlesEngine(agents, shards int) measure.Work {
	return func(r *measure.Round) {
		ctx := context.Background()
		engine := measure.Keep(r, func() (*atoll.Engine, func()) {
			engine, err := atoll.New(atoll.Config{ECS: ecs.Config{Shards: shards}})
			r.Check(err)
			r.Check(engine.Add(circles.Systems()...))
			r.Check(circles.Populate(engine.World(), circles.Place(agents, 0)))
			r.Check(engine.Step(ctx))
			return engine, func() { r.Check(engine.Close(ctx)) }
		})
		r.Time(agents, func() { r.Check(engine.Step(ctx)) })
	}
}

// circlesOnGPU times whole runs from the first step, with the upload.
func circlesOnGPU(r *measure.Round) {
	if report := gpu.Doctor(gpu.Config{}); report.Err != nil {
		r.Skip(report.Problem)
	} else if report.Adapters[report.Chosen].Kind == gpu.AdapterSoftware {
		r.Skip("this machine has no GPU")
	}
	ctx := context.Background()
	var sums [2]ecs.Checksum
	var spent time.Duration
	for i := range sums {
		engine, err := atoll.New(atoll.Config{})
		r.Check(err)
		actor, err := gpu.Spawn(ctx, engine.Actors(), gpu.Config{})
		r.Check(err)
		on, err := gpu.NewSystems(ctx, actor, gpu.ClientConfig{})
		r.Check(err)
		systems, err := wgsl.Systems(ctx, on, circlesMany)
		r.Check(err)
		r.Check(engine.Add(systems...))
		r.Check(circles.Populate(engine.World(), circles.Place(circlesMany, 0)))
		r.Time(circlesSteps, func() {
			start := time.Now()
			for range circlesSteps {
				r.Check(engine.Step(ctx))
			}
			r.Check(on.Wait(ctx))
			spent += time.Since(start)
		})
		sums[i], err = engine.World().Checksum()
		r.Check(err)
		r.Check(engine.Close(ctx))
	}
	r.Report(circlesStepTime, spent.Seconds()*1000/circlesSteps/float64(len(sums)))
	r.Report(circlesRepeats, map[bool]float64{true: 1}[sums[0] == sums[1]])
}

func spatialBuild(r *measure.Round) {
	points := make([]linalg.Vec3, circlesMany)
	for i, p := range circles.Place(circlesMany, 0) {
		points[i] = p.Vec3
	}
	var grid spatial.Grid[float32]
	r.Check(grid.Configure(spatial.Config[float32]{Cell: circles.Radius}))
	r.Repeat(len(points), func() { r.Check(grid.Build(ecs.Team{}, points)) })
}

// cellList is the model as a careful Go programmer would write it with no
// framework. The agents stay sorted by cell from step to step, and each reads
// its 27 cells as nine stretches.
type cellList struct {
	agents, sorted []cellAgent
	cells, starts  []int32
	side           int
	half           float32
}

type cellAgent struct {
	x, y, z float32
	id      int32
}

func circlesPlain(r *measure.Round) {
	list := measure.Keep(r, func() (*cellList, func()) {
		width := circles.Width(circlesMany)
		l := &cellList{sorted: make([]cellAgent, circlesMany), cells: make([]int32, circlesMany), side: int(width / circles.Radius), half: width / 2}
		l.starts = make([]int32, l.side*l.side*l.side+2)
		for i, p := range circles.Place(circlesMany, 0) {
			l.agents = append(l.agents, cellAgent{p.X, p.Y, p.Z, int32(i)})
		}
		l.step()
		return l, nil
	})
	r.Time(circlesMany, list.step)
}

func (l *cellList) cell(x float32) int { return min(max(int((x+l.half)/circles.Radius), 0), l.side-1) }

func (l *cellList) step() {
	clear(l.starts)
	for i, a := range l.agents {
		l.cells[i] = int32((l.cell(a.z)*l.side+l.cell(a.y))*l.side + l.cell(a.x))
		l.starts[l.cells[i]+2]++
	}
	for i := 1; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	for i, a := range l.agents {
		l.sorted[l.starts[l.cells[i]+1]] = a
		l.starts[l.cells[i]+1]++
	}
	for i, a := range l.sorted {
		l.agents[i] = l.moved(a)
	}
}

func (l *cellList) moved(a cellAgent) cellAgent {
	var fx, fy, fz, count float32
	cx, cy, cz := l.cell(a.x), l.cell(a.y), l.cell(a.z)
	for z := max(cz-1, 0); z <= min(cz+1, l.side-1); z++ {
		for y := max(cy-1, 0); y <= min(cy+1, l.side-1); y++ {
			row := l.starts[(z*l.side+y)*l.side:]
			for _, b := range l.sorted[row[max(cx-1, 0)]:row[min(cx+2, l.side)]] {
				dx, dy, dz := b.x-a.x, b.y-a.y, b.z-a.z
				if squared := dx*dx + dy*dy + dz*dz; squared < circles.Radius*circles.Radius && squared > 0 {
					d := float32(math.Sqrt(float64(squared)))
					pull := 0.05 * float32(math.Sin(float64(-2*3.141/circles.Radius*d))) / d
					fx, fy, fz, count = fx+dx*pull, fy+dy*pull, fz+dz*pull, count+1
				}
			}
		}
	}
	count = max(count, 1)
	return cellAgent{a.x + fx/count, a.y + fy/count, a.z + fz/count, a.id}
}
