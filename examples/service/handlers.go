package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

const (
	maxDrones    = 10_000
	maxSpeed     = 1000
	maxBodyBytes = 1024
)

func (f *fleet) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /drones", f.postDrone)
	mux.HandleFunc("GET /drones", f.getDrones)
	mux.HandleFunc("GET /fence", f.getFence)
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxBodyBytes))
}

// postDrone sends an input, which the next tick applies. If asked to, it waits
// until that tick is safe.
func (f *fleet) postDrone(w http.ResponseWriter, r *http.Request) {
	in, err := readLaunch(r)
	if err != nil {
		http.Error(w, "bad launch: "+err.Error(), http.StatusBadRequest)
		return
	}
	if f.launches.Add(1) > maxDrones {
		f.launches.Add(-1)
		http.Error(w, fmt.Sprintf("the fleet is full at %d drones", maxDrones), http.StatusConflict)
		return
	}
	receipt, err := atoll.SubmitAsync(f.engine, in)
	if err != nil {
		f.launches.Add(-1)
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	if !r.URL.Query().Has("wait") {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	tick, err := receipt.Wait(r.Context())
	reply(w, map[string]uint64{"tick": tick}, err)
}

// readLaunch refuses bad input here, where the sender can be told of it.
func readLaunch(r *http.Request) (Launch, error) {
	var in Launch
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&in); {
	case err != nil:
		return in, err
	case decoder.More():
		return in, errors.New("one request launches one drone")
	case in.Name == "":
		return in, errors.New("name is missing")
	case math.Hypot(in.VX, in.VY) > maxSpeed:
		return in, fmt.Errorf("speed is over %d m/s", maxSpeed)
	}
	return in, nil
}

// Sighting is one drone as GET /drones lists it.
type Sighting struct {
	Name Name    `json:"name"`
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
}

// getDrones copies in the View and writes after it, so that a slow client
// cannot delay a tick.
func (f *fleet) getDrones(w http.ResponseWriter, r *http.Request) {
	drones := []Sighting{}
	err := f.engine.View(r.Context(), func(world *ecs.World) error {
		for drone := range world.Entities() {
			name, _ := ecs.Get[Name](world, drone)
			pos, _ := ecs.Get[Position](world, drone)
			drones = append(drones, Sighting{name, pos.X, pos.Y})
		}
		return nil
	})
	reply(w, drones, err)
}

// getFence asks the custom actor.
func (f *fleet) getFence(w http.ResponseWriter, r *http.Request) {
	report, err := actors.Ask(r.Context(), f.fence, (*fence).tell, struct{}{})
	reply(w, report, err)
}

func reply[T any](w http.ResponseWriter, value T, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has gone
}
