package main

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// Name is what a drone was launched as.
type Name string

// Position is in metres from the base.
type Position struct{ linalg.DVec2 }

// Velocity is in metres a second.
type Velocity struct{ linalg.DVec2 }

// Drone is the components that every drone has.
type Drone struct {
	ecs.Bundle
	Name     Name
	Position Position
	Velocity Velocity
}

// Launch is the input that adds a drone.
type Launch struct {
	Name string  `json:"name"`
	VX   float64 `json:"vx"`
	VY   float64 `json:"vy"`
}

// fleet is the engine, and what the handlers need beside it.
type fleet struct {
	engine   *atoll.Engine
	fence    *actors.Ref[*fence]
	launches atomic.Int64
}

func newFleet(ctx context.Context, config atoll.Config) (*fleet, error) {
	config.Model = "fleet"
	engine, err := atoll.New(config)
	if err != nil {
		return nil, err
	}
	f := &fleet{engine: engine}
	if err := f.setUp(ctx); err != nil {
		return nil, errors.Join(err, engine.Close(context.WithoutCancel(ctx)))
	}
	return f, nil
}

// setUp builds the model, and then brings back the last run, if there is a journal.
func (f *fleet) setUp(ctx context.Context) (err error) {
	if f.fence, err = actors.Spawn(f.engine.Actors(), "fence", func() *fence { return new(fence) }); err != nil {
		return err
	}
	world := f.engine.World()
	err = errors.Join(
		ecs.Declare(world, ecs.Component[Name]{}), // A snapshot has it, and no system names it.
		ecs.KeepActor(world, "fence", f.fence, func(f *fence) *Report { return &f.report }),
		f.engine.Add(
			ecs.OnInput("launch", launch),
			ecs.Each2("fly", fly),
			ecs.OnActor("fence", f.fence, (*fence).check),
		),
	)
	if err != nil {
		return err
	}
	_, err = f.engine.Recover(ctx)
	f.launches.Store(int64(world.Len()))
	return err
}

func launch(t *ecs.Tick, w *ecs.World, in Launch) {
	drone := Drone{Name: Name(in.Name), Velocity: Velocity{linalg.DVec2{X: in.VX, Y: in.VY}}}
	_, err := ecs.Spawn(w, drone)
	t.Check(err) // halts the world, and Run returns it
}

func fly(t *ecs.Tick, pos ecs.Write[Position], vel ecs.Read[Velocity]) {
	for i := range pos {
		pos[i].AddScaled(vel[i].DVec2, t.Step)
	}
}

const fenceRadius = 100

// fence is a custom system actor. It takes part in every tick, keeps state of
// its own, and answers questions without holding up the world. Its methods run
// one at a time, so it needs no lock.
type fence struct {
	outside int // so far in this tick
	report  Report
}

// Report is what the fence has seen, as of the last whole tick.
type Report struct {
	Outside int `json:"outside"`
	Alarms  int `json:"alarms"` // ticks in which more drones were outside than before
}

type fenceRows struct{ Positions ecs.Read[Position] }

func (f *fence) BeginTick(*ecs.Tick) { f.outside = 0 }

func (f *fence) check(_ *ecs.Tick, rows *fenceRows) {
	for _, pos := range rows.Positions {
		if pos.Length() > fenceRadius {
			f.outside++
		}
	}
}

func (f *fence) EndTick(*ecs.Tick) {
	if f.outside > f.report.Outside {
		f.report.Alarms++
	}
	f.report.Outside = f.outside
}

func (f *fence) tell(*actors.Context, struct{}) (Report, error) { return f.report, nil }
