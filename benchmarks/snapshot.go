package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"math/rand/v2"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
)

// Saving and loading go to and from memory. Package gob is given the two columns
// alone, with no handles, change ticks or checksums, and decodes into slices
// that it has filled before. It has one goroutine, where Save and Load use every
// core. The second baseline gives it the same numbers as bare floats, for which
// it has a faster path.

const snapshotEntities = 1_000_000

func init() {
	measure.Register("snapshot",
		measure.Benchmark{
			Name: sized("capture", snapshotEntities), Item: "entity", Ours: snapshotCapture,
			Baselines: []measure.Baseline{{Name: "copy of the columns", Work: snapshotCopy, Target: measure.CostAtMost(2)}},
		},
		measure.Benchmark{
			Name: sized("save", snapshotEntities), Item: "entity", Ours: snapshotSave,
			Baselines: []measure.Baseline{
				{Name: "encoding/gob", Work: gobSave(snapshotVectors), Target: measure.Faster(10)},
				{Name: "gob of bare floats", Work: gobSave(snapshotFloats)},
			},
		},
		measure.Benchmark{
			Name: sized("load", snapshotEntities), Item: "entity", Ours: snapshotLoad,
			Baselines: []measure.Baseline{
				{Name: "encoding/gob", Work: gobLoad(snapshotVectors), Target: measure.Faster(10)},
				{Name: "gob of bare floats", Work: gobLoad(snapshotFloats)},
			},
		},
		measure.Benchmark{
			Name: sized("roll back 8 ticks", skirmishUnits), Item: "rollback", Ours: rollback(restoreAndTick),
			Baselines: []measure.Baseline{{Name: "the 8 ticks", Work: rollback(tickOnly), Target: measure.CostAtMost(1.5)}},
		},
		measure.Benchmark{
			Name: sized("roll back 8 ticks, capturing each", skirmishUnits), Item: "rollback", Ours: rollback(restoreTickAndCapture),
			Baselines: []measure.Baseline{{Name: "the 8 ticks", Work: rollback(tickOnly)}},
		},
	)
}

// snapshotColumns is what the baselines work on.
type snapshotColumns[T any] struct{ Positions, Velocities []T }

// scattered returns movers all over a field, going every way.
func scattered(n int) []mover {
	r := rand.New(rand.NewPCG(1, 2))
	vector := func(scale float32) linalg.Vec3 {
		return linalg.Vec3{X: r.Float32() - 0.5, Y: r.Float32() - 0.5, Z: r.Float32() - 0.5}.Times(scale)
	}
	movers := make([]mover, n)
	for i := range movers {
		movers[i] = mover{position: position{vector(1000)}, velocity: velocity{vector(10)}}
	}
	return movers
}

func snapshotVectors() (c snapshotColumns[linalg.Vec3]) {
	for _, m := range scattered(snapshotEntities) {
		c.Positions, c.Velocities = append(c.Positions, m.position.Vec3), append(c.Velocities, m.velocity.Vec3)
	}
	return c
}

func snapshotFloats() snapshotColumns[float32] {
	c := snapshotVectors()
	return snapshotColumns[float32]{layout.Float32s(c.Positions), layout.Float32s(c.Velocities)}
}

// A snapshotRig is an engine of one shard, and the memory that is reused for its
// snapshots.
type snapshotRig struct {
	*atoll.Engine
	states [rollbackTicks + 1]ecs.State
	file   bytes.Buffer
}

func keepSnapshotRig(r *measure.Round, fill func(*measure.Round, *snapshotRig)) *snapshotRig {
	return measure.Keep(r, func() (*snapshotRig, func()) {
		engine, err := atoll.New(atoll.Config{ECS: ecs.Config{Shards: 1}})
		r.Check(err)
		rig := &snapshotRig{Engine: engine}
		fill(r, rig)
		return rig, func() { r.Check(engine.Close(context.Background())) }
	})
}

func scatterMovers(r *measure.Round, rig *snapshotRig) {
	_, err := ecs.SpawnAll(rig.World(), scattered(snapshotEntities))
	r.Check(err)
	r.Check(rig.Add(axpy[position, velocity]("move")))
	r.Check(rig.Step(context.Background()))
	r.Check(rig.Save(context.Background(), &rig.file))
}

func snapshotCapture(r *measure.Round) {
	rig := keepSnapshotRig(r, scatterMovers)
	r.Repeat(snapshotEntities, func() { r.Check(rig.Capture(context.Background(), &rig.states[0])) })
}

func snapshotCopy(r *measure.Round) {
	type pair struct{ from, to snapshotColumns[linalg.Vec3] }
	p := measure.Keep(r, func() (pair, func()) { return pair{snapshotVectors(), snapshotVectors()}, nil })
	r.Repeat(snapshotEntities, func() {
		copy(p.to.Positions, p.from.Positions)
		copy(p.to.Velocities, p.from.Velocities)
	})
}

func snapshotSave(r *measure.Round) {
	rig := keepSnapshotRig(r, scatterMovers)
	r.Repeat(snapshotEntities, func() {
		rig.file.Reset()
		r.Check(rig.Save(context.Background(), &rig.file))
	})
	r.Report("bytes/entity", float64(rig.file.Len())/snapshotEntities)
}

func snapshotLoad(r *measure.Round) {
	rig := keepSnapshotRig(r, scatterMovers)
	r.Repeat(snapshotEntities, func() { r.Check(rig.Load(context.Background(), bytes.NewReader(rig.file.Bytes()))) })
}

type gobRig[T any] struct {
	value T
	file  bytes.Buffer
}

func (g *gobRig[T]) save() error {
	g.file.Reset()
	return gob.NewEncoder(&g.file).Encode(&g.value)
}

func keepGobRig[T any](r *measure.Round, value func() T) *gobRig[T] {
	return measure.Keep(r, func() (*gobRig[T], func()) {
		g := &gobRig[T]{value: value()}
		r.Check(g.save())
		return g, nil
	})
}

func gobSave[T any](value func() T) measure.Work {
	return func(r *measure.Round) {
		g := keepGobRig(r, value)
		r.Repeat(snapshotEntities, func() { r.Check(g.save()) })
	}
}

func gobLoad[T any](value func() T) measure.Work {
	return func(r *measure.Round) {
		g := keepGobRig(r, value)
		r.Repeat(snapshotEntities, func() { r.Check(gob.NewDecoder(bytes.NewReader(g.file.Bytes())).Decode(&g.value)) })
	}
}

// A rollbackMode says what is timed besides the ticks.
type rollbackMode int

const (
	tickOnly rollbackMode = iota
	restoreAndTick
	restoreTickAndCapture

	rollbackTicks = 8
)

// rollback runs the same ticks of a skirmish again and again, on every side.
func rollback(mode rollbackMode) measure.Work {
	ctx := context.Background()
	return func(r *measure.Round) {
		rig := keepSnapshotRig(r, func(r *measure.Round, rig *snapshotRig) {
			startSkirmish(r, rig.Engine)
			for i := range rig.states {
				r.Check(rig.Capture(ctx, &rig.states[i]))
			}
		})
		restore := func() { r.Check(rig.Restore(ctx, &rig.states[0])) }
		var first ecs.Checksum
		for pass := range 20 {
			if mode == tickOnly {
				restore()
			}
			r.Time(1, func() {
				if mode != tickOnly {
					restore()
				}
				for i := range rollbackTicks {
					if r.Check(rig.Step(ctx)); mode == restoreTickAndCapture {
						r.Check(rig.Capture(ctx, &rig.states[i+1]))
					}
				}
			})
			sum, err := rig.World().Checksum()
			if r.Check(err); pass == 0 {
				first = sum
			} else if sum != first {
				r.Check(errors.New("the same ticks gave another result after a rollback"))
			}
		}
	}
}
