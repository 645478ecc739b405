package nbody

import (
	"errors"
	"iter"
	"math"
	"runtime"
	"sync"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// entity is the components of one body.
type entity struct {
	ecs.Bundle
	ID
	Body
	Velocity
	Field
}

// Populate spawns an entity for each row, in an empty world.
func Populate(w *ecs.World, rows []Row) error {
	if w.Len() != 0 {
		return errors.New("nbody: the world already has entities; give all bodies at once")
	}
	entities := make([]entity, len(rows))
	for i, field := range firstFields(rows) {
		entities[i] = entity{ID: rows[i].ID, Body: rows[i].Body, Velocity: rows[i].Velocity, Field: field}
	}
	_, err := ecs.SpawnAll(w, entities)
	return err
}

// firstFields returns the fields that the first kick needs. They follow from the
// rows alone, which is why a table is enough to continue a run.
func firstFields(rows []Row) []Field {
	bodies, fields := bodiesOf(rows), make([]Field, len(rows))
	var workers sync.WaitGroup
	parts := runtime.GOMAXPROCS(0)
	for part := range parts {
		from, to := len(rows)*part/parts, len(rows)*(part+1)/parts
		workers.Go(func() { attract(fields[from:to], bodies[from:to], bodies) })
	}
	workers.Wait()
	return fields
}

func bodiesOf(rows []Row) []Body {
	bodies := make([]Body, len(rows))
	for i, row := range rows {
		bodies[i] = row.Body
	}
	return bodies
}

// rowsOf returns the bodies of a world, in index order.
func rowsOf(w *ecs.World) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for e := range w.Entities() {
			id, _ := ecs.Get[ID](w, e)
			body, ok := ecs.Get[Body](w, e)
			velocity, _ := ecs.Get[Velocity](w, e)
			if ok && !yield(Row{ID: id, Body: body, Velocity: velocity}) {
				return
			}
		}
	}
}

// Energy returns the kinetic plus the potential energy of a world's bodies. It
// visits no pairs: the gravity kernel has left each body's potential in its Field.
func Energy(w *ecs.World) (float64, error) {
	query, err := ecs.NewQuery[struct {
		Bodies     ecs.Read[Body]
		Velocities ecs.Read[Velocity]
		Fields     ecs.Read[Field]
	}](w)
	if err != nil {
		return 0, err
	}
	shares := make([]float64, 0, w.Len())
	for _, q := range query.Spans() {
		for i, body := range q.Bodies {
			// The potential is halved because two bodies count each pair.
			shares = append(shares, body.Mass*(q.Velocities[i].LengthSquared()-q.Fields[i].Depth)/2)
		}
	}
	energy := linalg.Sum(shares)
	if math.IsNaN(energy) || math.IsInf(energy, 0) {
		return 0, errors.New("nbody: the energy is not finite: two bodies have met, or a distance or speed is too large to square")
	}
	return energy, nil
}
